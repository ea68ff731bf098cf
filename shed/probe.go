package shed

import (
	"math"
	"time"
)

type probe struct {
	active bool
	deep   bool
	steps  int
	above  window
	since  time.Duration

	interval, busy time.Duration
}

const (
	firstInterval = time.Second
	lastInterval  = 32 * time.Second
	elasticity    = 0.74
)

func (p *probe) init() { p.interval = firstInterval }

func (p *probe) due(busy time.Duration, baseline float64) bool {
	p.busy += busy
	return p.busy.Seconds() >= p.interval.Seconds()*max(1, 10*baseline)
}

func (c *control) startProbe(r reading, now time.Duration, deep bool) {
	p := &c.probe
	p.active, p.deep, p.steps, p.since, p.above = true, deep, 0, 0, c.window
	load := r.load
	if held := float64(c.slots.len); load < 0.7*held {
		p.above, load = window{}, held
	}
	c.setLimit(min(load, float64(c.limit)) / 2)
	c.openWindow(now)
}

func (c *control) judgeProbe(now time.Duration) {
	p, w := &c.probe, &c.window
	whole := w.withStragglers(c.slots, w.opened, now)
	r := whole.read(c.spread)
	above := r
	if p.above.ended > 0 {
		above = p.above.read(c.spread)
	}
	age := (now - w.opened).Seconds()
	if w.served > 0 && age < max(shortestWindow.Seconds(), min(1, 1.5*whole.squares/whole.time)) {
		return
	}
	bar := above.cost * math.Pow(r.load/above.load, elasticity)
	enough := r.precise || age > max(0.5, 6*r.cost)
	fell := r.cost <= bar
	if !enough && r.high > bar && r.low < bar {
		return
	}
	c.learn(r)
	p.steps++
	switch {
	case w.served == 0:
		c.full = true
		c.stepDown(r, now)
	case fell && (r.cost < harmless || !p.deep && r.cost < c.aim()):
		c.full = true
		c.baseline = min(c.baseline, r.high)
		c.endProbe(r.load/r.cost, now)
	case fell && c.limit > c.min:
		c.full = true
		c.throughput = r.load / r.cost
		c.stepDown(r, now)
	default:
		baseline := (r.cost + r.high) / 2
		if ratio := baseline / c.baseline; ratio > 1/1.4 && ratio < 1.4 {
			p.interval = min(4*p.interval, lastInterval)
		} else {
			p.interval = firstInterval
		}
		c.full = p.steps > 1 || p.deep || fell
		c.baseline, c.baselineLoad = baseline, r.load
		p.busy = 0
		c.endProbe(max(r.load/r.cost, above.load/max(above.cost, r.cost)), now)
	}
}

func (c *control) stepDown(r reading, now time.Duration) {
	p := &c.probe
	p.above, p.since = c.window, c.window.opened
	c.setLimit(min(r.load, float64(c.limit)) * min(max(c.aim()/r.cost, 0.25), 0.5))
	c.openWindow(now)
}

func (c *control) endProbe(throughput float64, now time.Duration) {
	c.probe.active, c.throughput = false, throughput
	if c.probe.deep {
		c.probe.busy = 0
	}
	c.setLimit(throughput*c.aim() + spareSlots)
	c.openWindow(now)
}
