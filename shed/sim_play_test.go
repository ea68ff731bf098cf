package shed

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

var (
	seeds = flag.Int("seeds", 1, "how many seeds to simulate each scenario with")
	trace = flag.Int("trace", -1, "the one seed to simulate, printing the limiter's state as it goes")
)

const sec = time.Second

// A figure is something measured in a simulation, with the range that it must be in.
type figure struct {
	name            string
	value, low, top float64
}

func atLeast(name string, value, low float64) figure { return figure{name, value, low, math.Inf(1)} }
func atMost(name string, value, top float64) figure  { return figure{name, value, math.Inf(-1), top} }

// simulate runs a scenario with each seed. With -v it prints the figures.
func simulate(t *testing.T, name string, scenario func(play player) []figure) {
	if testenv.Race {
		t.Skip("a simulation runs on one goroutine, so the race detector only slows it")
	}
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		var runs [][]figure
		for seed := range max(*seeds, *trace+1) {
			if *trace < 0 || seed == *trace {
				runs = append(runs, scenario(player(seed)))
			}
		}
		for i, f := range runs[0] {
			var values []float64
			var missed []int
			for seed, run := range runs {
				values = append(values, run[i].value)
				if !(run[i].value >= f.low && run[i].value <= f.top) {
					missed = append(missed, seed)
				}
			}
			slices.Sort(values)
			line := fmt.Sprintf("%s: %.4g (%.4g to %.4g)", f.name, values[len(values)/2], values[0], values[len(values)-1])
			if len(missed) > 0 {
				t.Errorf("%s, outside %g to %g with seeds %v", line, f.low, f.top, missed)
			} else {
				t.Log(line)
			}
		}
	})
}

// A player is a seed.
type player uint64

// A change happens to the back end during a run.
type change struct {
	at time.Duration
	do func()
}

func (p player) run(b backend, crowds ...*crowd) *world {
	return p.runWith(Options{}, b, nil, crowds...)
}

func (p player) runWith(options Options, b backend, changes []change, crowds ...*crowd) *world {
	w := newWorld(uint64(p), options, b)
	var end time.Duration
	for _, c := range crowds {
		w.add(c)
		end = max(end, c.to)
	}
	for _, c := range changes {
		w.after(c.at, func() {
			c.do()
			if workers, ok := b.(*pool); ok {
				workers.next()
			}
		})
	}
	for at := time.Duration(0); *trace >= 0 && at < end; at += 100 * ms {
		w.after(at, func() {
			fmt.Printf("%v %+v full=%t probe=%d\n", at, w.gate.snapshot(), w.gate.control.full, w.gate.control.probe.phase)
		})
	}
	w.run()
	return w
}
