package journal

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"time"
)

// Options are a journal's settings. The zero value keeps everything for ever.
type Options struct {
	// MaxBytes bounds the files, give or take a record and the headers of one
	// commit. It is 0 for no bound, or at least 16 KiB.
	MaxBytes int64
	// DropOldest makes room at MaxBytes by deleting the oldest segment. Without it,
	// Append refuses until Release or MaxAge has made room.
	DropOldest bool
	// MaxAge is how long a record is kept, with up to a sixteenth more.
	MaxAge time.Duration
	// MinFreeBytes is the room to leave on the disk for others.
	MinFreeBytes int64
	// SegmentBytes is the size of a file: 64 MiB by default, and at most an eighth
	// of MaxBytes.
	SegmentBytes int64

	// Window is the least time from one commit to the next. A longer one makes
	// larger groups, and costs less CPU. Sync, Close and a filling buffer cut it short.
	Window time.Duration
	// BufferBytes is how much may wait for the next commit: 8 MiB by default. As
	// much again may be in the commit under way.
	BufferBytes int
	// MaxStall is how long a commit may take before Append and Wait refuse: 2 s by
	// default.
	MaxStall time.Duration

	// Log hears of refusals, repairs and jumps of the clock. It may be nil.
	Log *slog.Logger
	// Now is the wall clock: time.Now by default.
	Now func() time.Time
}

const leastMaxBytes = 16 << 10

func (o Options) complete() (Options, error) {
	switch {
	case min(o.MaxBytes, o.MinFreeBytes, o.SegmentBytes, int64(o.BufferBytes)) < 0, min(o.MaxAge, o.Window, o.MaxStall) < 0:
		return o, fmt.Errorf("a journal's sizes and durations cannot be negative: %+v", o)
	case o.MaxBytes > 0 && o.MaxBytes < leastMaxBytes:
		return o, fmt.Errorf("a journal of %d bytes is too small: give it at least %d", o.MaxBytes, leastMaxBytes)
	}
	o.MaxBytes = cmp.Or(o.MaxBytes, math.MaxInt64)
	o.SegmentBytes = min(cmp.Or(o.SegmentBytes, 64<<20), o.MaxBytes/8)
	o.BufferBytes = cmp.Or(o.BufferBytes, 8<<20)
	o.MaxStall = cmp.Or(o.MaxStall, 2*time.Second)
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	if o.Now == nil {
		o.Now = time.Now
	}
	return o, nil
}
