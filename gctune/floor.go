package gctune

import "time"

const (
	// rarestCycle is the gap between cycles past which more memory buys nothing
	// that matters, whatever share of an idle process's CPU they take.
	rarestCycle = 30 * time.Second
	// calmSpell is how long the floor must be higher than is needed before it falls.
	calmSpell = 10 * time.Second
)

// A floor follows the cost of collection.
type floor struct {
	size   int64
	target float64

	// need is the garbage between cycles that would meet the target.
	need int64

	paced reading // the start of the span over which the pace of allocation is taken

	calmSince time.Time
	calmPeak  int64 // the most that was wanted since then
}

// learn works out the need. A cycle costs much the same however much garbage it
// frees, so the collector's time against the program's is in inverse proportion to
// that garbage. Being a forecast, the need rises to at most twice what has been tried.
func (f *floor) learn(c cost) {
	if !c.typical {
		return
	}
	odds := func(share float64) float64 { return share / (1 - share) }
	forecast := float64(c.garbage) * odds(min(c.share, 0.99)) / odds(f.target)
	f.need = int64(min(forecast, float64(max(2*c.garbage, f.need))))
}

// follow moves the floor, though not above highest. It needs no cycle to do so: a
// process that has gone quiet has none.
func (f *floor) follow(r reading, highest int64) {
	f.size = min(f.size, max(highest, defaultFloor))
	span := r.at.Sub(f.paced.at)
	if span < shortestSpan {
		return
	}
	pace := float64(r.allocated-f.paced.allocated) / span.Seconds()
	f.paced = r

	wanted := int64(defaultFloor)
	if garbage := min(f.need, int64(pace*rarestCycle.Seconds())); garbage > r.live { // or else the runtime allows as much
		wanted = max(wanted, min(r.live+garbage, highest))
	}
	f.calmPeak = max(f.calmPeak, wanted)
	switch {
	case wanted >= f.size-f.size/4:
		f.size = max(f.size, wanted)
	case r.at.Sub(f.calmSince) >= calmSpell:
		f.size = f.calmPeak
	default:
		return
	}
	f.calmSince, f.calmPeak = r.at, 0
}
