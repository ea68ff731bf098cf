package shed

import (
	"fmt"
	"testing"
	"time"
)

// A kind is a back end whose capacity is known.
type kind struct {
	name     string
	capacity float64
	mean     time.Duration
	timeout  time.Duration
	goodput  float64 // the share of capacity that a storm must leave
	new      func() backend
}

func poolOf(workers int, w work) func() backend {
	return func() backend { return &pool{workers: workers, work: w} }
}

func sharing(cores float64, w work, thrash float64) func() backend {
	return func() backend { return &shared{cores: cores, work: w, thrash: thrash} }
}

// wild work is so uneven that the back end itself jams for a second at a time.
func (k kind) wild() bool { return k.name == "rarely slow" || k.name == "heavy-tailed" }

// unlessWild picks a bound.
func (k kind) unlessWild(usual, wild float64) float64 {
	if k.wild() {
		return wild
	}
	return usual
}

var kinds = []kind{
	{"even", 200, 40 * ms, sec, 0.93, poolOf(8, even(40*ms))},
	{"mixed", 200, 40 * ms, sec, 0.90, poolOf(8, mixed(4*ms, 76*ms, 0.5))},
	{"rarely slow", 200, 40 * ms, 2 * sec, 0.70, poolOf(8, mixed(5*ms, 355*ms, 0.1))},
	{"heavy-tailed", 200, 40 * ms, 5 * sec, 0.70, poolOf(8, logNormal(40*ms, 1.5))},
	{"one worker", 100, 10 * ms, sec, 0.93, poolOf(1, even(10*ms))},
	{"few and slow", 40, 100 * ms, sec, 0.88, poolOf(4, even(100*ms))},
	{"many and slow", 250, 400 * ms, 2 * sec, 0.88, poolOf(100, even(400*ms))},
	{"many and mixed", 500, 200 * ms, 2 * sec, 0.75, poolOf(100, mixed(20*ms, 380*ms, 0.5))},
	{"fast", 1000, 2 * ms, sec, 0.93, poolOf(2, logNormal(2*ms, 0.7))},
	{"shared even", 200, 20 * ms, sec, 0.93, sharing(4, even(20*ms), 0)},
	{"shared mixed", 200, 40 * ms, sec, 0.90, sharing(8, mixed(4*ms, 76*ms, 0.5), 0)},
	{"thrashing", 200, 40 * ms, sec, 0.80, sharing(8, even(40*ms), 0.1)},
}

func TestStorm(t *testing.T) {
	for _, k := range kinds {
		for start, before := range map[string]float64{"cold": 0, "idle": 0.01, "busy": 0.7} {
			simulate(t, k.name+"/"+start, func(p player) []figure {
				checkout := &crowd{rate: k.capacity / 10, from: 10 * sec, to: 20 * sec, timeout: k.timeout, priority: High}
				w := p.run(k.new(), checkout,
					&crowd{rate: before * k.capacity, to: 10 * sec, timeout: k.timeout},
					&crowd{rate: min(20*k.capacity, 5000), from: 10 * sec, to: 20 * sec, timeout: k.timeout},
					&crowd{rate: 0.5 * k.capacity, from: 20 * sec, to: 26 * sec, timeout: k.timeout})
				storm, after := w.tally(12, 20, nil), w.tally(22, 26, nil)
				mean := k.mean.Seconds() * 1000
				return []figure{
					atLeast("goodput", storm.goodput()/k.capacity, k.goodput),
					atMost("mean time, over the usual", storm.meanMS()/(mean+10), k.unlessWild(8, 15)),
					atLeast("checkouts", w.tally(10, 20, checkout).share(answered), 0.99),
					atMost("refused after", after.share(turnedAway), k.unlessWild(0, 0.15)),
				}
			})
		}
	}
}

func TestBusyButNotOverloaded(t *testing.T) {
	for _, k := range kinds {
		for load, most := range map[float64]float64{0.7: k.unlessWild(0, 0.05), 0.85: k.unlessWild(0.02, 0.08)} {
			simulate(t, fmt.Sprint(k.name, "/", load), func(p player) []figure {
				all := p.run(k.new(), &crowd{rate: load * k.capacity, to: 40 * sec, timeout: 10 * sec}).tally(0, 40, nil)
				return []figure{atMost("refused", all.share(turnedAway), most)}
			})
		}
	}
}

func TestLastingOverload(t *testing.T) {
	for _, k := range kinds {
		for _, load := range []float64{1.1, 3} {
			simulate(t, fmt.Sprint(k.name, "/", load), func(p player) []figure {
				all := p.run(k.new(), &crowd{rate: load * k.capacity, to: 50 * sec, timeout: k.timeout}).tally(10, 50, nil)
				return []figure{
					atLeast("goodput", all.goodput()/k.capacity, k.goodput),
					atMost("share of the timeout taken", all.meanMS()/1000/k.timeout.Seconds(), 0.55),
				}
			})
		}
	}
}

func TestSlowButHealthy(t *testing.T) {
	for _, tt := range []struct {
		name  string
		work  work
		crowd crowd
		most  float64 // of the requests may be refused while the limit grows
	}{
		{"300ms", even(300 * ms), crowd{rate: 500}, 0},
		{"1s", even(sec), crowd{rate: 1000}, 0},
		{"2s", even(2 * sec), crowd{rate: 200}, 0},
		{"5s", even(5 * sec), crowd{rate: 100}, 0},
		{"mixed", mixed(4*ms, 76*ms, 0.5), crowd{rate: 3000}, 0},
		{"mixed and slow", mixed(10*ms, sec, 0.5), crowd{rate: 200}, 0},
		{"rarely slow", mixed(5*ms, 2*sec, 0.1), crowd{rate: 300}, 0.25},
		{"heavy-tailed", logNormal(200*ms, 1.5), crowd{rate: 500}, 0.1},
		{"in a loop", even(200 * ms), crowd{loops: 500}, 0},
		{"mixed in a loop", mixed(4*ms, 400*ms, 0.5), crowd{loops: 300}, 0.01},
		{"burst", even(100 * ms), crowd{burst: 1000}, 0},
	} {
		for start, before := range map[string]float64{"cold": 0, "idle": 2} {
			simulate(t, tt.name+"/"+start, func(p player) []figure {
				c := tt.crowd
				c.from, c.to, c.timeout = 20*sec, 45*sec, time.Minute
				w := p.run(&pool{workers: plenty, work: tt.work}, &c, &crowd{rate: before, to: 20 * sec, timeout: time.Minute})
				return []figure{
					atMost("refused", w.tally(0, 45, nil).share(turnedAway), tt.most),
					atMost("refused late", float64(w.tally(35, 45, nil).fates[turnedAway]), 0),
				}
			})
		}
	}
}

func TestChanges(t *testing.T) {
	for name, shape := range map[string]func(time.Duration) work{
		"even":  even,
		"mixed": func(d time.Duration) work { return mixed(d/10, d*19/10, 0.5) },
	} {
		for _, tt := range []struct {
			name           string
			rate           float64
			workers, after int
			mean           time.Duration
			most           float64 // of a healthy back end's requests may be refused
		}{
			{"workers lost in a storm", 1200, 8, 2, 40 * ms, 0},
			{"workers lost in a lull", 140, 8, 2, 40 * ms, 0},
			{"half lost in a storm", 1200, 16, 8, 40 * ms, 0},
			{"most lost", 1200, 64, 4, 40 * ms, 0},
			{"workers added", 1200, 8, 32, 40 * ms, 0},
			{"slower in a storm", 1200, 8, 8, 160 * ms, 0},
			{"a little slower in a storm", 1200, 8, 8, 75 * ms, 0},
			{"slower in a lull", 140, 8, 8, 160 * ms, 0},
			{"faster", 1200, 8, 8, 10 * ms, 0},
			{"slower but wider", 1200, 8, 64, 160 * ms, 0},
			{"healthy, twice as slow", 1000, plenty, plenty, 80 * ms, 0},
			{"healthy, 5 times as slow", 300, plenty, plenty, 200 * ms, 0},
			{"healthy, 10 times as slow", 140, plenty, plenty, 400 * ms, 0.2},
		} {
			simulate(t, name+"/"+tt.name, func(p player) []figure {
				b := &pool{workers: tt.workers, work: shape(40 * ms)}
				w := p.runWith(Options{}, b, []change{
					{10 * sec, func() { b.workers, b.work = tt.after, shape(tt.mean) }},
					{25 * sec, func() { b.workers, b.work = tt.workers, shape(40*ms) }},
				}, &crowd{rate: tt.rate, to: 35 * sec, timeout: 2 * sec})
				least := map[string]float64{"even": 0.85, "mixed": 0.55}[name]
				changed, back := w.tally(13, 25, nil), w.tally(28, 35, nil)
				figures := []figure{
					atLeast("goodput", changed.goodput()/min(tt.rate, float64(tt.after)/tt.mean.Seconds()), least),
					atMost("mean ms", changed.meanMS(), 1000),
					atLeast("goodput back", back.goodput()/min(tt.rate, float64(tt.workers)/0.04), least),
					atMost("mean ms back", back.meanMS(), 800),
				}
				if tt.after == plenty {
					figures = append(figures, atMost("refused", w.tally(0, 35, nil).share(turnedAway), tt.most))
				}
				return figures
			})
		}
	}
}
