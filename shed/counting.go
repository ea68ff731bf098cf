package shed

import "time"

// With CountOnly nothing is held back, so the limiter cannot try a limit and see.
// It keeps a shadow instead: how many requests would be in flight or waiting. Each
// reply makes a place there, whoever gets it, and a request that finds no place
// is counted as refused.
type shadow struct {
	count int
	moved time.Duration // when a request was last served, or none was in flight
}

func (g *gate) countStart(e *entry, now time.Duration) {
	g.control.endureSilence(now)
	s, room := &g.shadow, g.room()
	if s.count == 0 {
		s.moved = now
	} else if now-s.moved > g.patience() {
		room = 0
	}
	if e.excess = s.count >= g.control.limit+room; e.excess {
		g.stats.Admitted--
		g.stats.Refused++
	} else {
		s.count++
	}
}

func (g *gate) countFinish(e *entry, now time.Duration, outcome Outcome) {
	s := &g.shadow
	if outcome == Served {
		s.moved = now
	}
	if outcome == Served || !e.excess {
		s.count = max(0, s.count-1)
	}
	s.count = min(s.count, g.stats.InFlight)
}
