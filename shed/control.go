package shed

import (
	"math"
	"time"
)

// control sets the limit. Times that are float64 are in seconds.
type control struct {
	limit    int
	min, max int
	passive  bool // the limit holds nothing back, so it cannot be tried

	baseline   reading // of the back end with no queue inside it
	latency    float64 // the mean time of recent work, however it ended
	typical    float64
	spread     float64
	ceiling    float64
	throughput float64 // requests served a second, when last full

	full    bool // more work in flight would only wait inside the back end
	waiting bool // the gate's word: requests are waiting now

	serial       uint64
	open, sealed cohort
	evidence     sums          // the cohorts read since the last decision
	decided      time.Duration // when that was
	probe        probe
}

const (
	firstLimit   = 16
	restingLimit = 32
	spareSlots   = 2
	harmless     = 0.010
	tolerance    = 1.3
	fewest       = 8
	precise      = 0.08
	shortest     = 5 * time.Millisecond
)

func (c *control) init(options Options) {
	*c = control{min: options.MinLimit, max: options.MaxLimit, passive: options.CountOnly}
	c.ceiling = math.Inf(1)
	c.setLimit(firstLimit)
}

func (c *control) aim() float64 {
	b := c.baseline
	return b.cost + max(harmless, min(b.cost, max(0.1, b.cost*(0.5+b.spread))))
}

func (c *control) target() time.Duration { return duration(c.aim()) }

func (c *control) start(e *entry) {
	c.serial++
	e.serial = c.serial
	c.open.start(e)
	if c.latency == 0 && c.sealed.count == 0 && c.open.count >= fewest {
		c.seal(e.since)
	}
}

func (c *control) finish(e *entry, now time.Duration, outcome Outcome) {
	switch {
	case c.open.has(e):
		c.open.finish(e, now, outcome)
	case c.sealed.has(e):
		c.sealed.finish(e, now, outcome)
	case c.probe.before.has(e):
		c.probe.before.finish(e, now, outcome)
	}
	c.review(now)
}

func (c *control) seal(now time.Duration) {
	c.sealed, c.open = c.open, cohort{}
	c.sealed.sealed = now
}

func (c *control) review(now time.Duration) {
	if c.sealed.count == 0 {
		if c.open.count < fewest+int(16*min(c.spread, 1.5)) || now-c.open.opened < shortest {
			return
		}
		if seconds(now-c.open.opened) < c.latency/2 && c.open.count < c.limit/2 {
			return
		}
		c.seal(now)
	}
	s := c.sealed.at(now)
	if c.sealed.ripe(now) || now-c.sealed.sealed > c.longestHold() {
		c.sealed = cohort{}
		c.latency = max(s.time/float64(s.count), 1e-9)
		c.evidence.add(s)
		c.noteSpread(s)
		if c.probe.phase != resting {
			c.judgeProbe(now)
		} else {
			c.judge(s, now)
		}
	} else if c.waiting && c.probe.phase == resting && c.baseline.cost > 0 && c.alarming(s) {
		c.backOff(s, now)
	}
}

func (c *control) alarming(s sums) bool {
	return s.read(c.spread).compare(tolerance*c.aim(), c.baseline.noise/2) > 0
}

func (c *control) judge(latest sums, now time.Duration) {
	all := c.evidence
	pressed := c.waiting || all.queued > 0
	c.learn(latest, pressed)
	r := all.read(c.spread)
	switch {
	case (pressed || latest.bounced > 0) && c.alarming(latest):
		c.backOff(latest, now)
	case (pressed || latest.bounced > 0) && c.alarming(all):
		c.backOff(all, now)
	case pressed && c.grow(r, all.peak):
		c.decide(now)
	case r.noise <= precise || all.count >= 400:
		c.drift(r, pressed)
		c.settle(r, pressed, now)
	}
}

func (c *control) learn(s sums, pressed bool) {
	b := &c.baseline
	r := s.read(0)
	switch {
	case s.served == 0:
	case b.cost == 0:
		*b = r
	case b.noise <= precise && b.served >= 100:
	case !pressed && r.load < firstLimit || r.alike(*b) && (!c.full || r.load < 1.25*b.load):
		b.blend(r, b.weigh(r))
	}
	if !pressed && c.probe.trust == 0 {
		c.probe.trust = 1
		c.setLimit(max(float64(c.limit), restingLimit))
	}
}

func (c *control) drift(r reading, pressed bool) {
	b := &c.baseline
	switch {
	case math.IsInf(r.cost, 1):
	case r.compare(b.cost, b.noise) < 0:
		b.blend(r, 0.5)
	case !pressed && r.load <= 1.25*b.load:
		r.cost, r.load = min(r.cost, 2*b.cost), min(r.load, b.load)
		b.blend(r, 0.125)
	}
}

func (c *control) grow(r reading, peak int) bool {
	b := c.baseline
	want := r.load*min(3, c.aim()/(r.cost*(1+r.noise))) + spareSlots
	roomy := r.waste < 0.2 && r.cost < 1.3*b.cost && r.compare(1.05*b.cost, b.noise) <= 0
	if roomy && !c.full {
		want = 3 * float64(peak)
	}
	if r.cost >= c.aim() || int(min(want, c.ceiling)) <= c.limit || c.limit == c.max {
		return false
	}
	c.full = c.full && !roomy
	c.setLimit(want)
	return true
}

func (c *control) settle(r reading, pressed bool, now time.Duration) {
	busy := 2*c.evidence.queued > c.evidence.count && float64(c.limit) < 1.25*r.load
	if busy {
		c.throughput = r.throughput()
	}
	if !pressed && r.cost < c.aim() {
		c.full, c.ceiling = false, math.Inf(1)
		want := r.load*min(c.aim()/r.cost, 3) + spareSlots
		c.setLimit(max(want, min(float64(c.limit+1), restingLimit), float64(c.limit)*math.Exp2(-seconds(now-c.decided)/2)))
	}
	switch {
	case !busy || c.passive || c.limit == c.max:
	case !c.full:
		c.startProbe(c.evidence, false)
	case c.probe.due(now-c.decided, c.baseline.cost):
		c.startProbe(c.evidence, true)
	}
	c.decide(now)
}

func (c *control) backOff(s sums, now time.Duration) {
	if c.passive {
		c.full, c.throughput = true, min(s.read(0).throughput(), float64(c.limit-spareSlots)/c.aim())
		c.setLimit(c.throughput*c.aim() + spareSlots)
	} else {
		c.startProbe(s, false)
	}
	c.decide(now)
}

func (c *control) decide(now time.Duration) { c.evidence, c.decided = sums{}, now }

func (c *control) setLimit(limit float64) {
	c.limit = int(min(max(min(limit, c.ceiling), float64(c.min)), float64(c.max)))
}

func (c *control) endureSilence(now time.Duration) {
	if c.latency > 0 || c.sealed.running < fewest {
		return
	}
	silence := seconds(now - c.sealed.sealed)
	c.setLimit(max(float64(c.limit), min(firstLimit*math.Exp2((silence-0.3)/0.2), 1024)))
}

func (c *control) patience() time.Duration {
	if c.full {
		return duration(min(max(1, 4*c.baseline.cost), 30))
	}
	return duration(min(max(3, 8*c.baseline.cost, 8*c.latency), 30))
}

func (c *control) longestHold() time.Duration {
	if c.latency == 0 {
		return 10 * time.Second
	}
	return duration(max(1.5, 10*c.typical))
}

func (c *control) noteServed(took time.Duration) {
	if c.typical == 0 {
		c.typical = seconds(took)
	}
	c.typical += (seconds(took) - c.typical) / 16
}

func (c *control) noteSpread(s sums) {
	if s.served == 0 {
		return
	}
	spread, weight := s.read(0).spread, min(0.5, float64(s.served)/256)
	if spread > c.spread {
		weight = 0.5
	}
	c.spread += weight * (spread - c.spread)
	if b := &c.baseline; b.served > 0 {
		b.noise = math.Sqrt(max(b.spread, c.spread) / b.served)
	}
}
