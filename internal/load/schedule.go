package load

import (
	"math"
	"math/rand/v2"
	"time"
)

// never is later than any test ends.
const never = time.Duration(math.MaxInt64 / 2)

// A Stage is a stretch of an open test, whose rate goes evenly from one number
// of requests a second to another.
type Stage struct {
	From    float64 `json:"from"`
	To      float64 `json:"to"`
	Seconds float64 `json:"seconds"`
}

// A Schedule is the stages of an open test, in order.
type Schedule []Stage

// Steady returns a schedule of one rate.
func Steady(rate float64, d time.Duration) Schedule { return Schedule{{rate, rate, d.Seconds()}} }

// Duration returns the schedule's length.
func (s Schedule) Duration() time.Duration {
	var total float64
	for _, stage := range s {
		total += stage.Seconds
	}
	return seconds(total)
}

// Peak returns the highest rate.
func (s Schedule) Peak() (rate float64) {
	for _, stage := range s {
		rate = max(rate, stage.From, stage.To)
	}
	return rate
}

func (s Stage) requests() float64 { return (s.From + s.To) / 2 * s.Seconds }

func (s Stage) rateAt(second float64) float64 { return s.From + (s.To-s.From)*second/s.Seconds }

// secondOf solves From·t + slope·t²/2 = n, in the form that holds with no slope.
func (s Stage) secondOf(n float64) float64 {
	if n <= 0 {
		return 0
	}
	slope := (s.To - s.From) / s.Seconds
	return 2 * n / (s.From + math.Sqrt(max(s.From*s.From+2*slope*n, 0)))
}

// A Storm multiplies the rate for a while.
type Storm struct {
	Factor  float64 `json:"factor"`
	At      float64 `json:"at_seconds"`
	Seconds float64 `json:"seconds"`
}

// End returns the second at which the rate falls back.
func (s *Storm) End() float64 { return s.At + s.Seconds }

// with returns the schedule under a storm, or under none.
func (s Schedule) with(storm *Storm) (stormy Schedule) {
	if storm == nil {
		return s
	}
	var start float64
	for _, stage := range s {
		within := func(second float64) float64 { return min(max(second-start, 0), stage.Seconds) }
		cuts := [...]float64{0, within(storm.At), within(storm.End()), stage.Seconds}
		for i, factor := range [...]float64{1, storm.Factor, 1} {
			if from, to := cuts[i], cuts[i+1]; to > from {
				stormy = append(stormy, Stage{factor * stage.rateAt(from), factor * stage.rateAt(to), to - from})
			}
		}
		start += stage.Seconds
	}
	return stormy
}

// arrivals gives one lane's moments of a schedule, in order. Each is worked out
// when it is needed, so requests that wait their turn take no memory.
type arrivals struct {
	stages  Schedule   // from the current one on
	start   float64    // of the current stage, in seconds
	n       float64    // requests of all lanes, from that start to the next arrival
	stride  float64    // the number of lanes
	poisson *rand.Rand // nil for even spacing
}

func newArrivals(p *Plan, lane, lanes int, seed uint64) *arrivals {
	a := &arrivals{stages: p.Rate.with(p.Storm), n: float64(lane), stride: float64(lanes)}
	if p.Poisson {
		a.poisson = rand.New(rand.NewPCG(seed, uint64(lane)))
		a.n = a.gap()
	}
	return a
}

func (a *arrivals) next() time.Duration {
	const rounding = 1e-6 // so that 0.1 a second for 30 s is three requests, not four
	for len(a.stages) > 0 && a.n >= a.stages[0].requests()-rounding {
		a.n -= a.stages[0].requests()
		a.start += a.stages[0].Seconds
		a.stages = a.stages[1:]
	}
	if len(a.stages) == 0 {
		return never
	}
	second := a.start + a.stages[0].secondOf(a.n)
	a.n += a.gap()
	return seconds(second)
}

func (a *arrivals) gap() float64 {
	if a.poisson == nil {
		return a.stride
	}
	return a.stride * a.poisson.ExpFloat64()
}
