package shed

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"
)

// A volley is requests sent at once, as soon as the volley before has been answered.
type volley struct {
	size    int
	takes   time.Duration
	outcome Outcome
}

// A sleeper has no capacity to run out of, and ends all work in one way.
type sleeper struct{ outcome Outcome }

func (s *sleeper) serve(w *world, from *crowd, done func(Outcome)) {
	w.after(from.work(w.rand), func() { done(s.outcome) })
}

func TestSmallBurstsGoThrough(t *testing.T) {
	slow, failing := volley{40, sec, Served}, volley{40, 500 * ms, Failed}
	scenarios := map[string][]volley{
		"after errors":     {failing, failing, slow},
		"after quick work": append(slices.Repeat([]volley{{1, 2 * ms, Served}}, 60), slow, slow, slow),
	}
	for _, takes := range []time.Duration{sec, 2 * sec} {
		scenarios[fmt.Sprint(takes, " after nothing")] = []volley{{40, takes, Served}}
		for _, first := range []time.Duration{2 * ms, takes} {
			scenarios[fmt.Sprint(takes, " after one of ", first)] = []volley{{1, first, Served}, {39, takes, Served}}
		}
	}
	for name, volleys := range scenarios {
		simulate(t, name, func(p player) []figure {
			b := &sleeper{}
			w := newWorld(uint64(p), Options{}, b)
			var figures []figure
			for i, v := range volleys {
				b.outcome = v.outcome
				c, began := &crowd{burst: v.size, from: ms, work: even(v.takes), timeout: time.Minute}, w.now
				w.add(c)
				w.runWhile(func() bool { return w.now == began || w.gate.stats.InFlight+w.gate.stats.Waiting > 0 })
				if v.size > 1 {
					figures = append(figures, atMost(fmt.Sprint("seconds for volley ", i+1), seconds(w.now-began), 1.02*seconds(v.takes)+0.15))
				}
			}
			return append(figures, atMost("refused", float64(w.gate.stats.Refused), 0))
		})
	}
}

// An impatient back end fails what takes it too long, as one whose database times out does.
type impatient struct {
	*pool
	patience time.Duration
}

func (b impatient) serve(w *world, from *crowd, done func(Outcome)) {
	var once sync.Once
	end := func(outcome Outcome) { once.Do(func() { done(outcome) }) }
	w.after(b.patience, func() { end(Failed) })
	b.pool.serve(w, from, end)
}

func TestOverloadThatShowsAsErrors(t *testing.T) {
	simulate(t, "most workers lost", func(p player) []figure {
		b := impatient{&pool{workers: 64, work: even(40 * ms)}, 200 * ms}
		w := p.runWith(Options{}, b, []change{{5 * sec, func() { b.workers = 4 }}}, &crowd{rate: 1200, to: 25 * sec})
		return []figure{atLeast("goodput", w.tally(15, 25, nil).goodput(), 40)}
	})
}

func TestSlowErrorsAreNoOverload(t *testing.T) {
	simulate(t, "half", func(p player) []figure {
		b := &sleeper{Served}
		var changes []change
		for i := range 2000 {
			changes = append(changes, change{5*sec + time.Duration(i)*10*ms, func() { b.outcome = []Outcome{Failed, Served}[i%2] }})
		}
		w := p.runWith(Options{}, b, changes, &crowd{rate: 100, to: 25 * sec, work: even(500 * ms), timeout: time.Minute})
		return []figure{atMost("refused", w.tally(0, 25, nil).share(turnedAway), 0)}
	})
}

func TestLastingDemandIsNoBurst(t *testing.T) {
	simulate(t, "a storm just after one", func(p player) []figure {
		w := p.run(evenPool(), &crowd{rate: 2, to: 10 * sec}, &crowd{burst: 60, from: 9800 * ms}, &crowd{rate: 4000, from: 10 * sec, to: 20 * sec})
		return []figure{atLeast("goodput", w.tally(12, 20, nil).goodput()/200, 0.93)}
	})
	simulate(t, "a few slow loops", func(p player) []figure {
		w := p.run(&pool{workers: 2, work: even(400 * ms)}, &crowd{rate: 1, to: 30 * sec, timeout: time.Minute},
			&crowd{loops: 50, from: 30 * sec, to: 150 * sec, timeout: time.Minute})
		return []figure{atMost("limit", float64(w.gate.control.limit), 16)}
	})
}
