package journal

import "time"

const (
	catchUpPace = 4
	leastJump   = time.Minute
)

// clock is the expiry clock of the package comment.
type clock struct {
	expiry int64     // Unix nanoseconds
	wall   int64     // the wall clock at the last tick
	ticked time.Time // the monotonic clock then
}

func newClock(expiry int64) clock { return clock{expiry, expiry, time.Now()} }

// tick moves the clock on, and returns the time that ages are measured from.
func (s *store) tick() int64 {
	c, wall, now := &s.clock, s.opts.Now().UnixNano(), time.Now()
	elapsed := now.Sub(c.ticked)
	if jump := time.Duration(wall-c.wall) - elapsed; jump.Abs() > leastJump {
		s.counts.ClockJumps++
		s.opts.Log.Warn("the wall clock has jumped, or the journal was stopped; check the clock, since records age by it",
			"jump", jump.Round(time.Second), "now", time.Unix(0, wall).UTC())
	}
	// Up to the oldest record there is nothing to protect, and a clock that began
	// in 1970 would never get there at its own pace.
	c.expiry = max(c.expiry, s.segments[0].oldest)
	c.expiry = max(c.expiry, min(wall, c.expiry+int64(catchUpPace*elapsed)))
	c.wall, c.ticked = wall, now
	return min(c.expiry, wall)
}
