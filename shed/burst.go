package shed

import "time"

// A burst is a few dozen requests that come together, with no more behind them.
// Holding them back protects nothing, and they are gone before the limit can
// learn from them. So unless the back end is known to be full, they go past it.
//
// A storm is told from a burst by its queue, which keeps growing, and a lasting
// trickle by its total, which uses up the allowance.
type burst struct {
	lastJoined time.Duration // when the queue last grew
	passed     int           // how many have gone past the limit since the back end was last quiet
}

const (
	largestBurst = 64
	burstEnds    = 100 * time.Millisecond // after its last request
)

// passBurst starts all who wait, if they are the rest of a burst.
func (g *gate) passBurst(now time.Duration) {
	b, c, rest := &g.burst, &g.control, g.stats.Waiting
	if c.full || rest == 0 || now-b.lastJoined < burstEnds ||
		max(g.slots.len+g.ghosts.len, b.passed)+rest > largestBurst || g.stats.InFlight+rest > g.options.MaxLimit {
		return
	}
	b.passed += rest
	c.callOffProbe()
	for i := range g.lines {
		for l := &g.lines[i]; l.len > 0; {
			if e := l.next(); g.tooLate(e, now) {
				g.refuse(e)
			} else {
				g.admit(e, now, 0) // as if it had not queued, or its latency would start a probe
			}
		}
	}
}
