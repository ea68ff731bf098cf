package shed

import (
	"math"
	"time"
)

type probe struct {
	phase   phase
	routine bool
	proved  bool
	before  cohort
	low     reading
	best    float64 // throughput

	trust int
	busy  time.Duration
}

type phase uint8

const (
	resting phase = iota
	descending
	confirming
)

const elasticity = 0.62

func (p *probe) due(busy time.Duration, baseline float64) bool {
	p.busy += busy
	return seconds(p.busy) >= max(1, 10*baseline)*[...]float64{1, 10, 30}[min(p.trust, 2)]
}

func (c *control) startProbe(s sums, routine bool) {
	p := &c.probe
	p.phase, p.routine, p.proved, p.best = descending, routine, false, 0
	switch {
	case routine:
		c.ceiling = math.Inf(1)
		p.before = cohort{sums: s}
	case c.open.count >= fewest:
		p.before = c.open
	case c.sealed.count > 0:
		p.before = c.sealed
	default:
		p.before = cohort{sums: s}
	}
	c.try(min(p.before.read(0).load, float64(c.limit)) / 2)
}

func (c *control) try(limit float64) {
	c.setLimit(limit)
	c.open, c.sealed = cohort{}, cohort{}
}

func (c *control) judgeProbe(now time.Duration) {
	p := &c.probe
	r := c.evidence.read(c.spread)
	high, low := r, p.low
	if p.phase == descending {
		high, low = p.before.at(now).read(max(c.spread, r.spread)), r
	}
	bar := high.cost * math.Pow(low.load/high.load, elasticity)
	if low.compare(bar, high.noise) == 0 && r.noise > 0.15 && seconds(now-c.decided) < max(0.75, 6*r.cost, 3*min(r.noise, 1)) {
		return
	}
	queued := low.cost < bar && low.load < 0.8*high.load
	if p.phase == descending {
		c.descend(high, low, queued)
	} else {
		c.confirm(high, low, queued)
	}
	c.decide(now)
}

func (c *control) descend(high, low reading, queued bool) {
	p, b := &c.probe, c.baseline
	p.best = max(p.best, low.throughput(), high.load/max(high.cost, low.cost))
	if queued {
		p.proved, c.full, c.throughput = true, true, p.best
	}
	if queued && high.bounced > 0.2 && low.bounced < 0.02 {
		c.ceiling = max(low.load, high.load*(1-high.waste)-0.5)
	}
	haunted := low.waste > 0.3 || high.waste > low.waste+0.1
	switch {
	case queued && (low.cost < harmless || !p.routine && p.trust > 0 && low.cost < c.aim() && b.load < low.load && b.cost < low.cost):
		c.baseline.cost = min(b.cost, low.cost)
		c.endProbe()
	case (queued || haunted) && c.limit > c.min:
		c.stepDown(c.evidence, low)
	case math.IsInf(low.cost, 1):
		c.endProbe()
	case !queued && low.cost > 1.4*b.cost && (!p.proved || low.compare(high.cost, high.noise) > 0):
		p.phase, p.low = confirming, low
		p.before = cohort{sums: c.evidence}
		c.try(2*low.load + 1)
	default:
		c.rebase(low)
	}
}

func (c *control) stepDown(s sums, r reading) {
	c.probe.phase, c.probe.before = descending, cohort{sums: s}
	c.try(min(r.load, float64(c.limit)) * min(max(2*c.aim()/r.cost, 0.125), 0.5))
}

func (c *control) confirm(high, low reading, queued bool) {
	p := &c.probe
	if queued && int(low.load) > c.min {
		p.proved, c.full, p.best = true, true, low.throughput()
		c.throughput = p.best
		c.stepDown(p.before.sums, low)
		return
	}
	p.best = max(low.throughput(), high.throughput())
	switch high.compare(low.cost, low.noise) {
	case 0:
		low.blend(high, low.weigh(high))
	case -1:
		low = high
	}
	c.rebase(low)
}

func (c *control) rebase(r reading) {
	p, b := &c.probe, &c.baseline
	if r.compare(1.15*b.cost, b.noise) <= 0 && r.compare(b.cost/1.15, b.noise) >= 0 {
		p.trust++
		b.blend(r, max(0.25, b.weigh(r)))
	} else {
		p.trust, *b = 1, r
	}
	p.busy = 0
	c.endProbe()
}

func (c *control) endProbe() {
	p := &c.probe
	p.phase, p.before, c.full = resting, cohort{}, p.proved || p.routine
	if p.routine {
		p.busy = 0
	}
	c.setLimit(p.best*c.aim() + spareSlots)
}
