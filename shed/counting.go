package shed

import "time"

// With CountOnly nothing is held back, so the limiter cannot try a limit and see.
// It keeps a shadow instead: the number of requests that would be in flight or
// waiting. Each reply makes a place in the shadow, whoever gets it, and a request
// that finds no place is counted as refused.

func (g *gate) enterCounting(now time.Duration) *entry {
	g.reclaim(now)
	g.control.endureSilence(now)
	e := g.spares.get()
	e.charged = 0
	g.start(e, now)

	patience := g.patience()
	room := g.room(patience)
	if now-g.lastServed > patience {
		room = 0
	}
	if e.excess = g.shadow >= g.control.limit+room; e.excess {
		g.stats.Admitted--
		g.stats.Refused++
	} else {
		g.shadow++
	}
	return e
}

func (g *gate) finishCounting(e *entry, outcome Outcome) {
	if !e.excess || outcome == Served {
		g.shadow = max(0, g.shadow-1)
	}
	g.shadow = min(g.shadow, g.stats.InFlight)
}
