package shed

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// TestGateKeepsItsBooks drives a gate at random, with times from none at all to
// minutes, and holds it to a plain list of who is where.
func TestGateKeepsItsBooks(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 1))
		options, _ := Options{CountOnly: seed%5 == 0, MaxQueue: 1 + r.IntN(60), MaxLimit: 1 + r.IntN(100)}.withDefaults()
		b := &books{}
		b.gate.init(options, b.decided)
		for step := range 4000 {
			if step%200 == 0 {
				b.pace = []time.Duration{1, time.Microsecond, ms, 30 * ms, sec}[r.IntN(5)]
				b.usual = Outcome(r.IntN(8) % 5)
			}
			b.step(r)
			if fault := b.audit(); fault != "" {
				t.Fatalf("seed %d, step %d: %s: %+v", seed, step, fault, b.gate.snapshot())
			}
		}
	}
}

type books struct {
	gate             gate
	now, pace        time.Duration
	usual            Outcome
	running, waiting []*entry
	arrived          uint64
	jumped           bool // someone started while one of a higher priority waited
}

func (b *books) decided(e *entry) {
	b.waiting = slices.DeleteFunc(b.waiting, func(other *entry) bool { return other == e })
	if e.state == refused {
		b.gate.spares.put(e)
		return
	}
	b.running = append(b.running, e)
	for _, l := range b.gate.lines[:e.rank] {
		b.jumped = b.jumped || l.len > 0
	}
}

func (b *books) step(r *rand.Rand) {
	b.now += time.Duration(r.Int64N(int64(b.pace)))
	take := func(from *[]*entry) *entry {
		i := r.IntN(len(*from))
		e := (*from)[i]
		*from = slices.Delete(*from, i, i+1)
		return e
	}
	switch roll := r.IntN(20); {
	case roll < 10:
		b.arrived++
		if e := b.gate.enter(b.now); e != nil {
			b.running = append(b.running, e)
		} else if e := b.gate.join(b.now, Priority(r.IntN(3)-1), r.Uint64N(5), never); e.state == waiting {
			b.waiting = append(b.waiting, e)
		}
	case roll < 16 && len(b.running) > 0:
		b.gate.finish(take(&b.running), b.now, b.usual)
	case roll < 18 && len(b.running) > 0:
		b.gate.finish(take(&b.running), b.now, Outcome(r.IntN(5)))
	case roll == 18 && len(b.waiting) > 0:
		b.gate.cancel(take(&b.waiting), b.now)
	case len(b.waiting) > 0:
		b.gate.tick(b.now)
	}
}

func (b *books) audit() string {
	s, o, c := b.gate.snapshot(), b.gate.options, &b.gate.control
	switch {
	case s.InFlight != len(b.running) || s.Waiting != len(b.waiting):
		return "it has lost track of a request"
	case s.Admitted+s.Refused+s.Canceled+uint64(s.Waiting) != b.arrived:
		return "the counts do not add up"
	case s.Waiting > o.MaxQueue || s.Limit < o.MinLimit || s.Limit > o.MaxLimit || s.InFlight > o.MaxLimit && !o.CountOnly:
		return "a bound was passed"
	case b.jumped:
		return "a priority was passed over"
	case c.open.running < 0 || c.sealed.running < 0:
		return "a cohort ended more work than it started"
	}
	for _, f := range []float64{c.baseline.cost, c.baseline.noise, c.baseline.load, c.latency, c.spread, c.throughput} {
		if !(f >= 0) || math.IsInf(f, 0) {
			return "an estimate is no number"
		}
	}
	return ""
}

func TestCohortEqualsPlainSums(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var c cohort
	const now = 100*time.Hour + 2*sec
	var total, squares float64
	for i := range 200 {
		e := &entry{serial: uint64(i + 1), since: now - 2*sec + duration(float64(i)/200), load: 1}
		c.start(e)
		end := now
		if r.IntN(2) == 0 {
			end = e.since + duration(r.Float64())
			c.finish(e, end, Served)
		}
		took := seconds(end - e.since)
		total, squares = total+took, squares+took*took
	}
	if got := c.at(now); got.served != 200 || math.Abs(got.time-total) > 1e-6 || math.Abs(got.squares-squares) > 1e-6 {
		t.Errorf("got %+v, want a time of %v and squares of %v", got, total, squares)
	}
}
