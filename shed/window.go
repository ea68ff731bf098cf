package shed

import (
	"math"
	"time"
)

// A window sums up the work that has ended since some moment. Times are in seconds.
type window struct {
	opened time.Duration

	ended, served, overloaded, queued int

	load       int // summed over the work, as it started
	time       float64
	squares    float64
	servedTime float64
	bounceTime float64 // of the overloaded
}

func (w *window) add(e *entry, took float64, outcome Outcome) {
	w.ended++
	w.load += e.load
	w.time += took
	w.squares += took * took
	switch outcome {
	case Served:
		w.served++
		w.servedTime += took
	case Overloaded:
		w.overloaded++
		w.bounceTime += took
	}
	if e.charged > 0 {
		w.queued++
	}
}

// A reading is what a window says of the back end.
type reading struct {
	load float64 // the mean work in flight

	// cost is the slot time spent for each request served. While all are served it
	// is the mean latency. Quick errors cannot lower it, and wasted work raises it.
	// By Little's law, the back end serves load/cost requests a second.
	cost      float64
	low, high float64 // what cost may really be, given the noise

	spread  float64 // the squared coefficient of variation of one request's cost
	precise bool    // more of the same would add little
}

const (
	fewestSamples = 8
	mostSamples   = 400
	precision     = 0.08 // the relative standard error that is good enough
	confidence    = 2    // standard errors
)

// read takes the usual spread, which a few samples can miss by chance.
func (w *window) read(usualSpread float64) reading {
	r := reading{load: float64(w.load) / float64(w.ended), precise: true}
	if w.served == 0 {
		r.cost, r.low, r.high = math.Inf(1), math.Inf(1), math.Inf(1)
		return r
	}
	served := float64(w.served)
	// A back end's own refusal is quick, but counts as a request's worth of waste.
	bounces := max(0, float64(w.overloaded)*w.servedTime/served-w.bounceTime)
	r.cost = max((w.time+bounces)/served, 1e-9)

	mean := max(w.time/served, 1e-9)
	r.spread = max(0, (w.squares-2*mean*w.servedTime)/(served*mean*mean)+1)
	noise := math.Sqrt(max(r.spread, usualSpread) / served)
	r.low, r.high = r.cost/(1+confidence*noise), r.cost*(1+confidence*noise)
	if noise > 1.0/confidence { // one straggler can do that
		r.low = r.cost * max(0, 1-noise)
	}
	r.precise = noise <= precision || w.ended >= mostSamples
	return r
}

// withStragglers returns the window as if the work that is already slower than
// its mean ended now. Quick work ends first, so without them a young window flatters.
func (w window) withStragglers(slots *list, since, now time.Duration) window {
	mean := duration(w.time / float64(w.ended))
	for e := slots.oldest; e != nil && now-e.since > mean; e = e.links[byAge].newer {
		if e.since >= since {
			w.add(e, (now - e.since).Seconds(), Served)
		}
	}
	return w
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
