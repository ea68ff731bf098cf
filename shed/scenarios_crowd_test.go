package shed

import (
	"fmt"
	"testing"
)

func evenPool() *pool  { return &pool{workers: 8, work: even(40 * ms)} }
func mixedPool() *pool { return &pool{workers: 8, work: mixed(4*ms, 76*ms, 0.5)} }

func TestOneHeavyClient(t *testing.T) {
	for name, tt := range map[string]struct {
		heavy crowd
		least float64
	}{
		"floods":           {crowd{rate: 4000}, 0.99},
		"loops":            {crowd{loops: 500}, 0.99},
		"asks for more":    {crowd{rate: 100, work: even(400 * ms)}, 0.85},
		"hangs up at once": {crowd{rate: 4000, timeout: ms}, 0.95},
	} {
		simulate(t, name, func(p player) []figure {
			heavy := tt.heavy
			heavy.client, heavy.from, heavy.to = 1, 3*sec, 15*sec
			crowds := []*crowd{&heavy}
			for client := range uint64(5) {
				crowds = append(crowds, &crowd{rate: 10, to: 15 * sec, client: 2 + client})
			}
			w := p.run(mixedPool(), crowds...)
			var sent, served int
			for _, light := range crowds[1:] {
				got := w.tally(5, 15, light)
				sent, served = sent+got.sent, served+got.fates[answered]
			}
			return []figure{atLeast("light clients answered", float64(served)/float64(sent), tt.least)}
		})
	}
}

func TestHeavyClientsShareAlike(t *testing.T) {
	simulate(t, "by time", func(p player) []figure {
		a, b := &crowd{rate: 3000, to: 20 * sec, client: 1}, &crowd{rate: 300, to: 20 * sec, client: 2}
		costly := &crowd{rate: 300, to: 20 * sec, client: 3, work: even(120 * ms)}
		w := p.run(evenPool(), a, b, costly)
		rate := func(c *crowd) float64 { return w.tally(3, 20, c).goodput() }
		return []figure{{"flood over trickle", rate(a) / rate(b), 0.9, 1.1}, {"costly over cheap", rate(costly) / rate(b), 0.25, 0.5}}
	})
}

func TestPriorities(t *testing.T) {
	simulate(t, "each outlives the next", func(p player) []figure {
		high := &crowd{rate: 40, to: 15 * sec, priority: High}
		normal := &crowd{rate: 40, to: 15 * sec}
		low := &crowd{rate: 4000, to: 15 * sec, priority: Low}
		w := p.run(mixedPool(), high, normal, low)
		return []figure{
			atLeast("high", w.tally(0, 15, high).share(answered), 0.999),
			atLeast("normal", w.tally(0, 15, normal).share(answered), 0.99),
			atLeast("low, a second", w.tally(2, 15, low).goodput(), 95),
			atMost("ms to refuse", w.tally(2, 15, low).ms(turnedAway, 0.9), 110),
		}
	})
}

func TestErrors(t *testing.T) {
	for name, failure := range map[string]Outcome{"failed": Failed, "overloaded": Overloaded} {
		for _, share := range []float64{0.1, 0.6} {
			simulate(t, fmt.Sprint(name, "/", share), func(p player) []figure {
				b := mixedPool()
				b.failing, b.failure = share, failure
				w := p.run(b, &crowd{rate: 140, to: 20 * sec}, &crowd{rate: 4000, from: 10 * sec, to: 20 * sec})
				return []figure{
					atMost("refused when calm", w.tally(0, 9, nil).share(turnedAway), 0),
					atLeast("goodput in a storm", w.tally(12, 20, nil).goodput(), 170),
				}
			})
		}
		simulate(t, name+"/all, for a while", func(p player) []figure {
			b := &pool{workers: plenty, work: even(40 * ms), failure: failure}
			w := p.runWith(Options{}, b, []change{{3 * sec, func() { b.failing = 1 }}, {6 * sec, func() { b.failing = 0 }}},
				&crowd{rate: 1000, to: 10 * sec})
			return []figure{atLeast("answered after", w.tally(7, 10, nil).share(answered), 0.999)}
		})
	}
	simulate(t, "a back end that sheds for itself", func(p player) []figure {
		b := evenPool()
		b.maxQueue = 4
		checkout := &crowd{rate: 20, to: 15 * sec, priority: High}
		w := p.run(b, checkout, &crowd{rate: 4000, from: 3 * sec, to: 15 * sec})
		return []figure{atLeast("goodput", w.tally(5, 15, nil).goodput(), 180), atLeast("checkouts", w.tally(5, 15, checkout).share(answered), 0.95)}
	})
}

func TestBackEndThatStops(t *testing.T) {
	for _, pause := range []float64{0.2, 5} {
		for _, timeout := range []float64{1, 60} {
			simulate(t, fmt.Sprint("for ", pause, " s, with a timeout of ", timeout), func(p player) []figure {
				b := mixedPool()
				w := p.runWith(Options{}, b, []change{{5 * sec, func() { b.workers = 0 }}, {duration(5 + pause), func() { b.workers = 8 }}},
					&crowd{rate: 140, to: 20 * sec, timeout: duration(timeout)})
				after := w.tally(7+pause, 20, nil)
				return []figure{atLeast("answered after", after.share(answered), 0.995), atMost("p99", after.ms(answered, 0.99), 500)}
			})
		}
	}
}

func TestLongPollsLeaveRoom(t *testing.T) {
	for rate, least := range map[float64]float64{1: 1, 10: 0.99, 50: 0.6} {
		simulate(t, fmt.Sprint(rate, " a second"), func(p player) []figure {
			pages := &crowd{rate: 100, to: 40 * sec, timeout: 5 * sec}
			w := p.run(evenPool(), pages, &crowd{rate: rate, from: 5 * sec, to: 40 * sec, work: even(30 * sec), bypass: true, timeout: 60 * sec})
			return []figure{atLeast("pages answered", w.tally(0, 40, pages).share(answered), least), atLeast("late", w.tally(30, 40, pages).share(answered), 0.99)}
		})
	}
}

func TestMostRequestsSkipTheBottleneck(t *testing.T) {
	simulate(t, "9 in 10", func(p player) []figure {
		costly := &crowd{rate: 600, to: 15 * sec}
		w := p.run(evenPool(), costly, &crowd{rate: 5400, to: 15 * sec, work: even(ms), bypass: true})
		return []figure{atLeast("goodput", w.tally(3, 15, costly).goodput(), 145)}
	})
}

func TestClientsThatWaitTheirTurn(t *testing.T) {
	for name, tt := range map[string]struct {
		new   func() backend
		crowd crowd
	}{
		"a pool":         {poolOf(8, mixed(4*ms, 76*ms, 0.5)), crowd{loops: 64, to: 20 * sec}},
		"very fast work": {sharing(2, logNormal(ms/10, 0.5), 0), crowd{loops: 100, to: 2 * sec}},
		"group commit":   {func() backend { return &committer{write: 4 * ms, each: ms / 100} }, crowd{loops: 1000, to: 3 * sec}},
		"a slow disk":    {func() backend { return &committer{write: 40 * ms, each: ms / 100} }, crowd{loops: 1000, to: 10 * sec}},
	} {
		simulate(t, name, func(p player) []figure {
			c := tt.crowd
			c.timeout = 10 * sec
			same := c
			w, unlimited := p.run(tt.new(), &c), p.runWith(Options{CountOnly: true}, tt.new(), nil, &same)
			goodput := func(w *world) float64 { return w.tally(seconds(c.to)/3, seconds(c.to), nil).goodput() }
			return []figure{
				atMost("refused", w.tally(0, 20, nil).share(turnedAway), 0),
				atLeast("goodput", goodput(w)/goodput(unlimited), 0.85),
			}
		})
	}
}

func TestDeadlinesSaveWork(t *testing.T) {
	simulate(t, "of 200 ms", func(p player) []figure {
		all := p.run(evenPool(), &crowd{rate: 300, to: 20 * sec, timeout: 200 * ms, hasDeadline: true}).tally(3, 20, nil)
		return []figure{atLeast("goodput", all.goodput(), 160)}
	})
}

func TestBurstIsServed(t *testing.T) {
	simulate(t, "150 at once", func(p player) []figure {
		w := p.run(evenPool(), &crowd{rate: 10, to: 10 * sec}, &crowd{burst: 150, from: 5 * sec})
		return []figure{atLeast("answered", w.tally(0, 10, nil).share(answered), 1)}
	})
}

func TestLoadThatCreepsUp(t *testing.T) {
	simulate(t, "to twice capacity", func(p player) []figure {
		var crowds []*crowd
		for i := range 60 {
			crowds = append(crowds, &crowd{rate: 100 + 5*float64(i), from: duration(2 * float64(i)), to: duration(2 * float64(i+1))})
		}
		late := p.run(mixedPool(), crowds...).tally(60, 120, nil)
		return []figure{atLeast("goodput", late.goodput(), 185), atMost("p50", late.ms(answered, 0.5), 250)}
	})
}

func TestCountOnlyEstimates(t *testing.T) {
	for name, tt := range map[string]struct {
		new      func() backend
		crowd    crowd
		low, top float64
	}{
		"70% of capacity":   {poolOf(8, mixed(4*ms, 76*ms, 0.5)), crowd{rate: 120}, 0, 0},
		"slow but healthy":  {poolOf(plenty, mixed(10*ms, sec, 0.5)), crowd{rate: 500, timeout: 60 * sec}, 0, 0},
		"a storm":           {poolOf(8, even(40*ms)), crowd{rate: 4000}, 0.9, 1},
		"a patient storm":   {poolOf(8, even(40*ms)), crowd{rate: 4000, timeout: 600 * sec}, 0.9, 0.97},
		"twice what it can": {poolOf(8, even(40*ms)), crowd{rate: 400, timeout: 600 * sec}, 0.4, 0.6},
	} {
		simulate(t, name, func(p player) []figure {
			c := tt.crowd
			c.from, c.to = 5*sec, 20*sec
			w := p.runWith(Options{CountOnly: true}, tt.new(), nil, &c, &crowd{rate: 20, to: 5 * sec})
			all := w.tally(0, 20, nil)
			return []figure{
				atMost("refused", all.share(turnedAway), 0),
				{"counted", float64(w.gate.stats.Refused) / float64(all.sent), tt.low, tt.top},
			}
		})
	}
}
