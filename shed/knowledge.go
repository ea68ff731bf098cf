package shed

import (
	"math"
	"time"
)

// knowledge is what has been learned of a back end. Times that are float64 are in seconds.
type knowledge struct {
	// baseline is a reading with no queue inside the back end. It is a mean, since
	// with mixed work the lowest latency makes every slow request look like a queue.
	baseline reading

	latency float64       // the mean time of the last cohort, however it ended
	lag     time.Duration // how long that cohort took to end
	typical float64       // a moving mean of the time to serve, long polls aside
	spread  float64       // the usual reading's: quick to rise, and slow to fall
}

const (
	// harmless is a delay that is never worth a refusal. It also covers the pauses
	// of schedulers and collectors, which dwarf the latency of a very fast service.
	harmless = 0.010

	preciseEnough = 0.08 // of a reading's noise
)

func (k *knowledge) cold() bool { return k.latency == 0 }

// aim is the mean latency to hold the back end at: twice the baseline. For slow
// and even work half as much again will do, and keeps further from timeouts.
func (k *knowledge) aim() float64 {
	b := k.baseline
	return b.cost + max(harmless, min(b.cost, max(0.1, b.cost*(0.5+b.spread))))
}

// timely is a wait that still leaves a reply worth having.
func (k *knowledge) timely() float64 { return max(1, 4*k.baseline.cost) }

// longestHold is how long one piece of work may keep its slot.
func (k *knowledge) longestHold() time.Duration {
	if k.cold() {
		return longPoll
	}
	return duration(max(1.5, 10*k.typical))
}

func (k *knowledge) noteServed(took time.Duration) {
	if k.typical == 0 {
		k.typical = seconds(took)
	}
	k.typical += (seconds(took) - k.typical) / 16
}

func (k *knowledge) noteCohort(s sums, lag time.Duration) {
	k.latency, k.lag = max(s.time/float64(s.count), instant), lag
	if s.served == 0 {
		return
	}
	spread, weight := s.read(0).spread, min(0.5, float64(s.served)/256)
	if spread > k.spread {
		weight = 0.5
	}
	k.spread += weight * (spread - k.spread)
	if b := &k.baseline; b.served > 0 {
		b.noise = math.Sqrt(max(b.spread, k.spread) / b.served)
	}
}

// refineBaseline adds a cohort to a baseline that rests on too little, unless
// the cohort may have met a queue.
func (k *knowledge) refineBaseline(s sums, pressed, full bool) {
	b := &k.baseline
	if s.served == 0 || b.noise <= preciseEnough && b.served >= 100 {
		return
	}
	switch r := s.read(0); {
	case b.cost == 0:
		*b = r
	case r.cost < b.cost, !pressed && r.load < firstLimit, r.alike(*b) && (!full || r.load < 1.25*b.load):
		b.blend(r, b.weigh(r))
	}
}

// followBaseline lets the baseline fall freely, but rise only at a load no higher
// than it was measured at. Otherwise it would follow a slowly growing queue.
func (k *knowledge) followBaseline(r reading, pressed bool) {
	switch b := &k.baseline; {
	case r.served == 0:
	case r.compare(b.cost, b.noise) < 0:
		b.blend(r, 0.5)
	case !pressed && r.load <= 1.25*b.load:
		r.cost, r.load = min(r.cost, 2*b.cost), min(r.load, b.load)
		b.blend(r, 0.125)
	}
}

// rebase takes a probe's finding, and reports whether it bore the baseline out.
func (k *knowledge) rebase(r reading) bool {
	const near = 1.15
	b := &k.baseline
	if r.compare(b.cost*near, b.noise) > 0 || r.compare(b.cost/near, b.noise) < 0 {
		*b = r
		return false
	}
	b.blend(r, max(0.25, b.weigh(r)))
	return true
}
