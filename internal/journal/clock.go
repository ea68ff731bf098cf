package journal

import (
	"cmp"
	"time"
)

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

// startClock goes on from the last header. A stop is told from a jump only by its
// length, so a short one passes in silence.
func (s *store) startClock(last header) {
	wall := s.opts.Now().UnixNano()
	s.clock = clock{expiry: cmp.Or(last.expiryClock, last.newest, wall), wall: wall, ticked: time.Now()}
	if behind := time.Duration(last.newest - wall); behind > leastJump {
		s.noteJump(-behind)
	} else if ahead := time.Duration(wall - s.clock.expiry); s.opts.MaxAge > 0 && ahead > max(s.opts.MaxAge/ageSteps, leastJump) {
		s.noteJump(ahead)
	}
}

func (s *store) noteJump(by time.Duration) {
	s.counts.ClockJumps++
	s.opts.Log.Warn("the wall clock has jumped, or the journal was long stopped: check the clock, since records are dated and expired by it",
		"jump", by.Round(time.Second))
}

// tick moves the clock on, and returns the time that ages are measured from.
func (s *store) tick() int64 {
	c, wall, now := &s.clock, s.opts.Now().UnixNano(), time.Now()
	elapsed := now.Sub(c.ticked)
	if jump := time.Duration(wall-c.wall) - elapsed; jump.Abs() > leastJump {
		s.noteJump(jump)
	}
	// Up to the oldest record there is nothing to protect, and a clock that began
	// in 1970 would never get there at its own pace.
	c.expiry = max(c.expiry, s.segments[0].oldest)
	c.expiry = max(c.expiry, min(wall, c.expiry+int64(catchUpPace*elapsed)))
	c.wall, c.ticked = wall, now
	return min(c.expiry, wall)
}
