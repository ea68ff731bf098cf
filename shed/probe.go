package shed

import (
	"math"
	"time"
)

// A probe finds the baseline by experiment. It halves the limit, and if latency
// falls with it then there was a queue, and nothing was lost: it halves it again.
// When latency no longer falls, that latency is the baseline.
type probe struct {
	phase   phase
	routine bool          // it checks a baseline that nothing has cast doubt on
	proved  bool          // it has seen a queue
	before  cohort        // the work of the step before, which may still be running
	best    float64       // the throughput to go back to
	from    int           // the limit that it began with
	ended   time.Duration // when the last probe did

	trust int           // in the baseline: 0 if a queue may have spoiled it, and more as probes agree
	busy  time.Duration // spent at the limit since the baseline was checked
}

type phase uint8

const (
	resting phase = iota
	descending

	// A back end that was getting worse can look as if it had no queue. So before
	// the baseline is raised, the limit goes back up for a second comparison.
	confirming
)

const (
	// Past the knee, latency is in proportion to the load, and below it to the
	// load's zeroth power. This power parts the two.
	elasticity = 0.62

	clearEnough = 0.15 // of a step's noise
	news        = 1.4  // times the baseline
)

// due reports whether a routine probe is. Its last step runs below capacity, so
// they are rare: at most a few percent of the time.
func (p *probe) due(busy time.Duration, baseline float64) bool {
	p.busy += busy
	return seconds(p.busy) >= max(1, 10*baseline)*[...]float64{1, 10, 30}[min(p.trust, 2)]
}

func (c *control) startProbe(before cohort, routine bool) {
	p := &c.probe
	p.phase, p.routine, p.proved, p.before, p.from = descending, routine, false, before, c.limit
	if routine {
		c.ceiling = math.Inf(1)
	}
	c.try(min(before.read(0).load, float64(c.limit)) / 2)
}

func (c *control) try(limit float64) {
	c.setLimit(limit)
	c.open, c.sealed = cohort{}, cohort{}
}

// judgeProbe compares this step with the one before, once that is possible or overdue.
func (c *control) judgeProbe(now time.Duration) {
	p := &c.probe
	r := c.evidence.read(c.spread)
	high, low := p.before.at(now).read(max(c.spread, r.spread)), r
	if p.phase == confirming {
		high, low = low, high
	}
	bar := high.cost * math.Pow(low.load/high.load, elasticity)
	overdue := seconds(now-c.decided) >= max(0.75, 6*r.cost, 3*min(r.noise, 1))
	// Steps below the knee cost throughput, so one that brings no news ends sooner.
	noNews := low.cost > bar*(1+r.noise/2) && r.noise < 2*clearEnough && low.cost < news*c.baseline.cost
	if low.compare(bar, high.noise) == 0 && r.noise > clearEnough && !overdue && !noNews {
		return
	}
	queued := low.cost < bar && low.load < 0.8*high.load
	if queued {
		p.proved, c.full, c.throughput = true, true, low.throughput()
	}
	if p.phase == descending {
		c.descend(high, low, queued)
	} else {
		c.confirm(high, low, queued)
	}
	p.ended = now
	c.decide(now)
}

func (c *control) descend(high, low reading, queued bool) {
	p, b := &c.probe, c.baseline
	p.best = max(low.throughput(), high.load/max(high.cost, low.cost))
	c.throughput = p.best
	if queued && high.bounced > 0.2 && low.bounced < 0.02 {
		c.ceiling = max(low.load, high.load*(1-high.waste)-0.5)
	}
	// Work that timed out may still be in the back end, delaying the work after it.
	// Plain errors leave nothing behind, but if nothing is served they may be timeouts.
	haunted := low.served == 0 || low.lost > 0.3 || high.lost > low.lost+0.1
	// The baseline itself is a step further down, if it can be trusted.
	known := !p.routine && p.trust > 0 && low.cost < c.aim() && low.compare(b.cost, b.noise) >= 0
	switch {
	case known && c.full:
		p.proved = true
		c.endProbe()
	case queued && low.cost < harmless:
		c.baseline.cost = min(b.cost, low.cost)
		c.endProbe()
	case (queued || haunted) && 2*c.limit > 3*c.min:
		c.stepDown(c.evidence, low)
	case low.served == 0:
		c.endProbe()
	case !queued && low.cost > news*b.cost && (!p.proved || low.compare(high.cost, high.noise) > 0):
		p.phase, p.before = confirming, cohort{sums: c.evidence}
		c.try(2*low.load + 1)
	default:
		c.conclude(low)
	}
}

// stepDown halves the limit, or cuts deeper if latency is far above the aim.
func (c *control) stepDown(s sums, r reading) {
	c.probe.phase, c.probe.before = descending, cohort{sums: s}
	c.try(math.Round(min(r.load, float64(c.limit)) * min(max(2*c.aim()/r.cost, 0.125), 0.5)))
}

func (c *control) confirm(high, low reading, queued bool) {
	if queued && int(low.load) > c.min {
		c.stepDown(c.probe.before.sums, low)
		return
	}
	c.probe.best = max(low.throughput(), high.throughput())
	switch high.compare(low.cost, low.noise) {
	case 0:
		low.blend(high, low.weigh(high))
	case -1:
		low = high
	}
	c.conclude(low)
}

func (c *control) conclude(baseline reading) {
	p := &c.probe
	p.trust, p.busy = p.trust+1, 0
	if !c.rebase(baseline) {
		p.trust = 1
	}
	c.endProbe()
}

// callOffProbe gives up a probe that can show nothing, and puts the limit back.
func (c *control) callOffProbe() {
	if p := &c.probe; p.phase != resting {
		p.phase, p.before, c.evidence = resting, cohort{}, sums{}
		c.try(float64(p.from))
	}
}

func (c *control) endProbe() {
	p := &c.probe
	p.phase, p.before, c.full = resting, cohort{}, p.proved || p.routine
	if p.routine {
		p.busy = 0
	}
	c.setLimit(min(p.best*c.aim(), 2*float64(p.from)) + spareSlots)
}
