package cache

import (
	"math/rand/v2"
	"time"
)

// A millis is a time on a cache's clock, which starts at 1. Zero is a time that
// has not been read yet.
type millis int64

// never is 17 years on: a deadline past that is none.
const never millis = 1<<(leaseBits-1) - 1

const leaseBits = 40

// A lease is an entry's deadline, the first millisecond in which it is expired,
// and a last bit that marks a key remembered as not found.
// The zero lease is that of an entry that is not there.
type lease uint64

func newLease(deadline millis) lease { return lease(min(deadline, never)) << 1 }

func (l lease) deadline() millis { return millis(l >> 1) }
func (l lease) notFound() bool   { return l&1 != 0 }

// serves reports whether Get may return an entry, if that shows without the clock.
func (l lease) serves(now millis) bool {
	return !l.notFound() && now < l.deadline() && (now != 0 || l.deadline() == never)
}

// A clock is the monotonic clock itself. A copy kept fresh by a goroutine would
// be cheaper to read, but would lag just when the process is starved or paused.
type clock struct {
	start  time.Time
	ttl    time.Duration
	jitter float64
	grace  millis // for which an expired entry is kept
}

func newClock(o *Options) clock {
	c := clock{time.Now().Add(-time.Millisecond), o.TTL, o.Jitter, millis(o.StaleFor.Milliseconds())}
	if c.ttl == 0 {
		c.ttl = Forever
	}
	return c
}

func (c *clock) now() millis { return toMillis(time.Since(c.start)) }

// toMillis stops short of never, which must not come.
func toMillis(elapsed time.Duration) millis { return min(millis(elapsed/time.Millisecond), never-1) }

// early reads the clock if entries usually expire. A caller that has just asked
// for memory to be fetched gets it for nothing, while it waits.
func (c *clock) early() millis {
	if c.ttl == Forever {
		return 0
	}
	return c.now()
}

// live reports whether a lease has yet to expire. now may be unread.
func (c *clock) live(l lease, now millis) bool {
	if now == 0 && l != 0 && l.deadline() != never {
		now = c.now()
	}
	return now < l.deadline()
}

// lease starts one, and also returns the time, unless it had no need to read it.
func (c *clock) lease(ttl time.Duration) (lease, millis) {
	if ttl >= time.Duration(never)*time.Millisecond {
		return newLease(never), 0
	}
	if c.jitter > 0 {
		ttl -= time.Duration(c.jitter * rand.Float64() * float64(ttl))
	}
	elapsed := time.Since(c.start)
	return newLease(millis((elapsed + ttl) / time.Millisecond)), toMillis(elapsed)
}

// keptUntil returns when an entry is of no more use, even stale.
func (c *clock) keptUntil(l lease) millis {
	if l.notFound() {
		return l.deadline()
	}
	return min(l.deadline()+c.grace, never)
}
