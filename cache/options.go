package cache

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"
)

// Forever is the TTL of an entry that never expires.
const Forever time.Duration = math.MaxInt64

// Options configure a cache. Only a size is required.
type Options struct {
	// MaxEntries bounds a [Cache].
	MaxEntries int
	// MaxBytes bounds the memory of a [Bytes], its index included, but for about
	// 20 KiB and 0.03%. It can also bound a Cache, in place of MaxEntries or
	// beside it.
	MaxBytes int

	// TTL is how long an entry lives after it is set. Zero is for ever.
	TTL time.Duration
	// Jitter, from 0 to 1, cuts each TTL short by a random share up to this, so
	// that entries set together do not expire together.
	Jitter float64

	// NotFoundTTL is how long Load remembers that a key was not found. Zero is
	// not at all.
	NotFoundTTL time.Duration
	// RefreshBefore has Load renew an entry in the background when it is asked
	// for with less than this time left.
	RefreshBefore time.Duration
	// StaleFor keeps an entry this long after it expires, for Load to return,
	// with [ErrStale], if the loader fails. Get never returns it.
	StaleFor time.Duration
}

// maxMemory is far above any machine's, and far below an overflow.
const maxMemory = min(1<<42, math.MaxInt/2)

func (o *Options) validate() error {
	switch {
	case o.MaxEntries < 0 || o.MaxBytes < 0:
		return errors.New("cache: MaxEntries and MaxBytes must not be negative")
	case o.MaxBytes > maxMemory:
		return fmt.Errorf("cache: MaxBytes is %d; the limit is %d", o.MaxBytes, maxMemory)
	case !(0 <= o.Jitter && o.Jitter <= 1):
		return fmt.Errorf("cache: Jitter is %v; give a share of the TTL from 0 to 1, such as 0.1", o.Jitter)
	case o.TTL > 0 && o.RefreshBefore >= o.TTL:
		return fmt.Errorf("cache: RefreshBefore (%v) is not below TTL (%v), so every Load would refresh", o.RefreshBefore, o.TTL)
	}
	return cmp.Or(checkDuration("TTL", o.TTL), checkDuration("NotFoundTTL", o.NotFoundTTL),
		checkDuration("RefreshBefore", o.RefreshBefore), checkDuration("StaleFor", o.StaleFor))
}

func checkDuration(name string, d time.Duration) error {
	switch {
	case d < 0:
		return fmt.Errorf("cache: %s is negative; leave it zero to turn it off", name)
	case 0 < d && d < time.Millisecond:
		return fmt.Errorf("cache: %s is %v, below the precision of 1ms; give it a unit, as in 15 * time.Minute", name, d)
	}
	return nil
}
