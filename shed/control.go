package shed

import (
	"math"
	"time"
)

// control sets the limit. Times that are float64 are in seconds.
type control struct {
	limit    int
	min, max int
	passive  bool  // the limit holds nothing back, so it cannot be tried
	slots    *list // the gate's

	baseline     float64 // the cost of a request when the back end has no queue
	baselineLoad float64 // the load that it was seen at
	latency      float64 // the mean time of recent work, however it ended
	spread       float64 // the usual reading's
	throughput   float64 // requests served a second, when last full

	full    bool // more work in flight would only wait inside the back end
	pressed bool // a request has had to wait since the window opened

	window window
	readAt int // the number of samples at which to read it next
	probe  probe
}

const (
	restingLimit   = 32
	spareSlots     = 2
	harmless       = 0.010
	tolerance      = 1.3
	shortestWindow = 20 * time.Millisecond
)

func (c *control) init(options Options, slots *list) {
	*c = control{min: options.MinLimit, max: options.MaxLimit, passive: options.CountOnly, slots: slots}
	c.setLimit(restingLimit)
	c.probe.init()
	c.openWindow(0)
}

func (c *control) aim() float64 {
	return c.baseline + max(harmless, min(c.baseline, max(c.baseline/2, 0.1)))
}

func (c *control) target() time.Duration { return duration(c.aim()) }

func (c *control) observe(e *entry, now time.Duration, outcome Outcome, waiting bool) {
	took := (now - e.since).Seconds()
	if c.probe.active && e.since < c.window.opened {
		if e.since >= c.probe.since {
			c.probe.above.add(e, took, outcome)
		}
		return
	}
	c.window.add(e, took, outcome)
	if c.window.ended < c.readAt {
		return
	}
	c.readAt += max(2, c.window.ended/8)
	c.pressed = c.pressed || waiting
	if c.probe.active {
		c.judgeProbe(now)
	} else {
		c.judge(now)
	}
}

func (c *control) judge(now time.Duration) {
	w := &c.window
	r := w.read(c.spread)
	whole := w.withStragglers(c.slots, 0, now)
	upper := whole.read(c.spread)
	high := max(r.high, upper.high)
	if c.latency == 0 {
		c.latency = w.time / float64(w.ended)
	}
	if c.baseline == 0 && w.served > 0 {
		c.baseline, c.baselineLoad = upper.cost, r.load
	}
	switch {
	case r.low > tolerance*c.aim() && (c.pressed || w.overloaded > 0):
		c.learn(r)
		c.backOff(r, now)
	case c.pressed && c.grow(r, high):
		c.learn(r)
		c.openWindow(now)
	case r.precise && now-w.opened >= shortestWindow:
		c.learn(r)
		c.settle(r, high, now)
	}
}

func (c *control) learn(r reading) {
	w := &c.window
	c.latency = w.time / float64(w.ended)
	c.spread += (min(r.spread, 10) - c.spread) * min(0.5, float64(w.ended)/64)
}

func (c *control) grow(r reading, high float64) bool {
	gain := c.aim() / high
	if gain <= 1 {
		return false
	}
	idle := r.cost < 1.2*c.baseline
	if idle && !c.full {
		gain *= 2.5
	}
	want := r.load*min(gain, 4) + spareSlots
	if int(want) <= c.limit || c.limit == c.max {
		return false
	}
	c.full = c.full && !idle
	c.setLimit(want)
	return true
}

func (c *control) settle(r reading, high float64, now time.Duration) {
	w := &c.window
	switch {
	case w.served == 0:
	case high < c.baseline:
		c.baseline, c.baselineLoad = math.Sqrt(high*c.baseline), r.load
	case !c.pressed && r.load <= 1.25*c.baselineLoad:
		c.baseline += (min(r.cost, 2*c.baseline) - c.baseline) / 8
	}
	busy := 2*w.queued > w.ended
	if busy || c.passive && c.pressed {
		c.full, c.throughput = true, r.load/r.cost
	}
	if !c.pressed && r.cost < c.aim() {
		c.full = false
		want := r.load*min(c.aim()/r.cost, 4) + spareSlots
		c.setLimit(max(want, min(float64(c.limit), restingLimit), 0.9*float64(c.limit)))
	}
	if busy && c.probe.due(now-w.opened, c.baseline) {
		c.startProbe(r, now, true)
		return
	}
	c.openWindow(now)
}

func (c *control) backOff(r reading, now time.Duration) {
	if !c.passive {
		c.startProbe(r, now, false)
		return
	}
	c.full, c.throughput = true, r.load/r.cost
	c.setLimit(c.throughput*c.aim() + spareSlots)
	c.openWindow(now)
}

func (c *control) openWindow(now time.Duration) {
	c.window, c.readAt, c.pressed = window{opened: now}, fewestSamples, false
}

func (c *control) setLimit(limit float64) {
	c.limit = int(min(max(limit, float64(c.min)), float64(c.max)))
}

func (c *control) endureSilence(now time.Duration) {
	if c.latency > 0 || c.window.ended > 0 || c.slots.len == 0 {
		return
	}
	silence := (now - c.slots.oldest.since).Seconds()
	c.setLimit(max(float64(c.limit), min(restingLimit*math.Exp2((silence-0.5)/0.25), 1024)))
}

func (c *control) patience() time.Duration {
	usual := c.baseline
	switch {
	case c.latency == 0:
		return 3 * time.Second
	case !c.full:
		usual = max(usual, c.latency)
	}
	return duration(min(max(1, 4*usual), 10))
}

func (c *control) longestHold() time.Duration {
	if c.latency == 0 {
		return 10 * time.Second
	}
	return duration(max(2, 10*c.latency))
}
