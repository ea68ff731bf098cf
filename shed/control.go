package shed

import (
	"math"
	"time"
)

// control sets the limit.
//
// Up to some amount of work in flight, the knee, a back end's latency stays at
// its baseline. Past the knee it serves no more, and latency grows in step with
// the load. So control holds the mean latency near twice the baseline, which
// puts the limit near twice the knee: the back end is never idle, even if both
// figures are well out, and its own queue stays short.
//
// Latency alone cannot tell a queue from work that has become slower. When it
// is too high, control therefore asks the back end, with a [probe].
//
// Times that are float64 are in seconds.
type control struct {
	limit    int
	min, max int
	ceiling  float64 // the load past which the back end was seen to refuse work itself
	passive  bool    // the limit holds nothing back, so it cannot be tried

	knowledge
	full       bool    // a probe has shown that more work would only wait inside the back end
	throughput float64 // requests served a second, when last at the limit
	waiting    bool    // the gate's word that requests are waiting

	serial       uint64
	open, sealed cohort        // one takes new work, while the one before it ends
	evidence     sums          // the cohorts that have ended since the last decision
	decided      time.Duration // when that was
	probe        probe
}

const (
	firstLimit   = 16 // before anything is known
	restingLimit = 32
	spareSlots   = 2 // which matter where the knee is at 1 or 2
	mostGain     = 3 // in one step
	tolerance    = 1.3

	fewestInCohort = 8
	shortestCohort = 5 * time.Millisecond
	mostEvidence   = 400
)

func (c *control) init(options Options) {
	*c = control{min: options.MinLimit, max: options.MaxLimit, ceiling: math.Inf(1), passive: options.CountOnly}
	c.setLimit(firstLimit)
}

func (c *control) setLimit(limit float64) {
	c.limit = int(min(max(min(limit, c.ceiling), float64(c.min)), float64(c.max)))
}

func (c *control) start(e *entry) {
	c.serial++
	e.serial = c.serial
	c.open.start(e)
	// The very first requests are the likeliest to find no queue, even in a storm.
	if c.cold() && c.sealed.count == 0 && c.open.count >= fewestInCohort {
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

// review moves the cohorts on, and acts on what they show.
func (c *control) review(now time.Duration) {
	if c.sealed.count == 0 {
		if !c.openIsEnough(now) {
			return
		}
		c.seal(now)
	}
	switch age := now - c.sealed.sealed; {
	case c.sealed.ripe(now) || age > c.longestHold():
		ended := c.sealed.at(now)
		c.sealed = cohort{}
		c.noteCohort(ended, age)
		c.evidence.add(ended)
		if c.probe.phase == resting {
			c.judge(ended, now)
		} else {
			c.judgeProbe(now)
		}
	case c.waiting && c.probe.phase == resting && c.baseline.cost > 0:
		// Work that is too slow already need not be waited for.
		if soFar := c.sealed.at(now); c.alarming(soFar) {
			c.backOff(soFar, now)
		}
	}
}

// openIsEnough reports whether the open cohort is worth the wait for it to end.
func (c *control) openIsEnough(now time.Duration) bool {
	count, age := c.open.count, now-c.open.opened
	return age >= shortestCohort && count >= fewestInCohort+int(16*min(c.spread, 1.5)) &&
		(age >= c.lag/2 || count >= max(c.limit/2, int(50*c.spread)))
}

func (c *control) seal(now time.Duration) {
	c.sealed, c.open = c.open, cohort{}
	c.sealed.sealed = now
}

// judge acts as soon as the evidence is clear, and otherwise waits for more.
// While nobody has to wait, latency is no reason to act: all demand is being met.
func (c *control) judge(latest sums, now time.Duration) {
	all := c.evidence
	pressed := c.waiting || all.queued > 0
	before := c.baseline
	c.refineBaseline(latest, pressed, c.full)
	if !pressed && c.probe.trust == 0 {
		c.probe.trust = 1
		c.setLimit(max(float64(c.limit), c.resting()))
	}
	r, strained := all.read(c.spread), pressed || latest.bounced > 0
	switch {
	case strained && c.alarming(latest):
		c.backOff(latest, now)
	case strained && c.alarming(all):
		c.backOff(all, now)
	case before.cost == 0 && latest.served > 0: // it is the baseline, so it can only agree
		c.decide(now)
	case pressed && c.grow(r, before, all.peak):
		c.decide(now)
	case r.noise <= preciseEnough || all.count >= mostEvidence:
		c.followBaseline(r, pressed)
		if pressed {
			c.hold(r, now)
		} else {
			c.relax(r, now)
		}
		c.decide(now)
	}
}

func (c *control) decide(now time.Duration) { c.evidence, c.decided = sums{}, now }

func (c *control) alarming(s sums) bool {
	return s.read(c.spread).compare(tolerance*c.aim(), c.baseline.noise/2) > 0
}

func (c *control) backOff(s sums, now time.Duration) {
	if c.passive {
		c.full, c.throughput = true, min(s.read(0).throughput(), float64(c.limit-spareSlots)/c.aim())
		c.setLimit(c.throughput*c.aim() + spareSlots)
	} else {
		c.startProbe(c.busiest(s), false)
	}
	c.decide(now)
}

// busiest returns the latest work to have started, if there is enough of it.
// Earlier work may date from before whatever has changed.
func (c *control) busiest(earlier sums) cohort {
	switch {
	case c.open.count >= fewestInCohort:
		return c.open
	case c.sealed.count > 0:
		return c.sealed
	}
	return cohort{sums: earlier}
}

// grow raises the limit to where latency would meet the aim if the back end were
// full already, and faster if it is no slower than at baseline b. It reports whether it did.
func (c *control) grow(r, b reading, peak int) bool {
	doubt := 1 + r.noise
	if c.full {
		doubt += 2 * r.noise // or lucky cohorts would ratchet it up
	}
	want := r.load*min(mostGain, c.aim()/(r.cost*doubt)) + spareSlots
	roomy := r.waste < 0.2 && r.cost < tolerance*b.cost && r.compare(1.05*b.cost, b.noise) <= 0
	if roomy && !c.full {
		want = mostGain * float64(peak)
	}
	if r.cost >= c.aim() || int(min(want, c.ceiling)) <= c.limit || c.limit == c.max {
		return false
	}
	if roomy && r.load > 0.9*float64(c.limit) {
		c.full = false
	}
	c.setLimit(want)
	return true
}

// hold keeps a limit that is holding work back, but only on a probe's word.
func (c *control) hold(r reading, now time.Duration) {
	if 2*c.evidence.queued <= c.evidence.count || float64(c.limit) >= 1.25*r.load {
		return
	}
	c.throughput = r.throughput()
	switch {
	case c.passive || c.limit == c.max:
	case !c.full:
		c.startProbe(c.busiest(c.evidence), false)
	case c.probe.due(now-c.decided, c.baseline.cost):
		c.startProbe(cohort{sums: c.evidence}, true)
	}
}

// relax keeps an idle limit a little above the load, so that the next storm does
// not meet one that was left by busier or slower times.
func (c *control) relax(r reading, now time.Duration) {
	if r.cost >= c.aim() {
		return
	}
	const halfLife = 2
	limit := float64(c.limit)
	c.full, c.ceiling = false, math.Inf(1)
	c.setLimit(max(
		r.load*min(c.aim()/r.cost, mostGain)+spareSlots,
		min(limit+1, c.resting()),
		limit*math.Exp2(-seconds(now-c.decided)/halfLife),
	))
}

// resting is the least that a quiet back end is left with, to take a burst. It is
// less for slow work, of which a few workers would take too long to clear so much.
func (c *control) resting() float64 {
	return min(max(1.5/c.baseline.cost, firstLimit), restingLimit)
}

// endureSilence raises the first limit until the first cohort has ended. A back end
// that takes seconds to answer needs many slots, and has had no chance to say so.
func (c *control) endureSilence(now time.Duration) {
	const after, doubling, most = 0.3, 0.2, 1024
	if c.cold() && c.sealed.running > 0 {
		silence := seconds(now - c.sealed.sealed)
		c.setLimit(max(float64(c.limit), min(firstLimit*math.Exp2((silence-after)/doubling), most)))
	}
}

// patience is how long a request may wait by default. Until the back end is known
// to be full, it is long enough for the limit to grow several times.
func (c *control) patience() time.Duration {
	const most = 30
	if c.full {
		return duration(min(c.timely(), most))
	}
	return duration(min(max(3, 8*c.baseline.cost, 8*c.latency, 4*seconds(c.lag)), most))
}
