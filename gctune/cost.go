package gctune

import "time"

// shortestSpan keeps one unlucky cycle among many from deciding anything.
const shortestSpan = 250 * time.Millisecond

// A cost is what collection took over a span of whole cycles.
type cost struct {
	span    time.Duration
	garbage int64   // in each cycle
	share   float64 // of the CPU time that the process used
	load    float64 // of the CPU time that it could have used

	// typical is false if the program asked for a cycle, or if the live heap was
	// growing fast. Neither says what cycles will cost from now on.
	typical bool
}

// A meter turns readings into costs.
type meter struct {
	from    reading // the start of the span, just after a cycle
	cycles  int64   // at the last reading
	tainted bool
}

// taint marks the span under way as not typical.
func (m *meter) taint() { m.tainted = true }

func (m *meter) observe(r reading) (_ cost, ended bool) {
	fresh := r.cycles != m.cycles
	m.cycles = r.cycles
	from := m.from
	if !fresh || r.at.Sub(from.at) < shortestSpan {
		return cost{}, false
	}
	tainted := m.tainted || r.forced != from.forced
	m.from, m.tainted = r, false

	gc, user, all := r.gcCPU-from.gcCPU, max(r.userCPU-from.userCPU, 0), r.allCPU-from.allCPU
	if gc <= 0 || all <= 0 {
		return cost{}, false
	}
	growth := max(r.live-from.live, 0)
	garbage := max(r.allocated-from.allocated-growth, 0)
	return cost{
		span:    r.at.Sub(from.at),
		garbage: garbage / (r.cycles - from.cycles),
		share:   gc / (gc + user),
		load:    gc / all,
		typical: !tainted && (growth < from.live/2 || growth < garbage/16),
	}, true
}
