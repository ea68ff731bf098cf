package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// defaultSLO is what a search holds a target to when it is given none.
const defaultSLO = "p99<100ms,errors<1%"

const (
	// resolution is how close a search brings a rate that holds to one that does not.
	resolution    = 1.04
	lowestRate    = 1
	confirmations = 5
)

// A Search bounds [FindCapacity]. The zero value is a good one.
type Search struct {
	From float64 // the first rate to try: 100 by default
	Max  float64 // the highest
}

// Capacity is what a search found.
type Capacity struct {
	Rate      float64 `json:"rate"` // the highest that held; 0 if none did
	Confirmed bool    `json:"confirmed"`
	LimitedBy string  `json:"limited_by"`
	Trials    []Trial `json:"trials"` // in the order that they ran
}

// What limits a capacity. Unless it is the target, the target may take more.
const (
	ByTarget    = "target"
	ByGenerator = "generator"
	ByMaxRate   = "max-rate"
)

// A Trial is one run of a search.
type Trial struct {
	Rate       float64     `json:"rate"`
	Seconds    float64     `json:"seconds"`
	Good       float64     `json:"good_rate"`
	ErrorShare float64     `json:"error_share"`
	Latency    Percentiles `json:"latency_ms"`
	Missed     string      `json:"missed,omitempty"` // why it did not hold
}

// FindCapacity looks for the highest rate that holds plan.SLO with no growing
// queue. It doubles the rate and then bisects, in trials a fifth as long as
// plan.Duration, and confirms by a whole run. It returns the last run, with
// [Result.Capacity] set.
func FindCapacity(ctx context.Context, target *Target, plan Plan, bounds Search) (*Result, error) {
	s, err := newSearch(target, plan, bounds)
	if err != nil {
		return nil, err
	}
	if err = s.narrow(ctx); err == nil {
		err = s.confirm(ctx)
	}
	if err != nil && !errors.Is(err, errStopped) {
		return nil, err
	}
	s.last.Interrupted = err != nil
	s.last.Capacity = &s.Capacity
	if _, warned := s.last.warning(GeneratorBound); s.LimitedBy == ByGenerator && !warned {
		s.last.Warnings = slices.Insert(s.last.Warnings, 0, s.bound)
	}
	return s.last, nil
}

// Validate reports what keeps a search with this plan from running.
func (s Search) Validate(plan Plan) error {
	_, err := newSearch(nil, plan, s)
	return err
}

var errStopped = errors.New("the search was stopped")

type search struct {
	Capacity
	Search
	target *Target
	plan   Plan
	last   *Result
	bound  Warning // of the trial that the generator limited
}

func newSearch(target *Target, plan Plan, bounds Search) (*search, error) {
	if plan.SLO.has(rateFigure) {
		return nil, errors.New("a search finds the rate, so its SLO cannot name one")
	}
	// Without a limit on errors, a target could hold any rate by refusing it.
	defaults, _ := ParseSLO(defaultSLO)
	if len(plan.SLO) == 0 {
		plan.SLO = defaults
	} else if !plan.SLO.has(errorsFigure) {
		plan.SLO = slices.Concat(plan.SLO, defaults[1:])
	}
	bounds.Max = cmp.Or(bounds.Max, MaxRate)
	bounds.From = min(cmp.Or(bounds.From, 100), bounds.Max)
	plan.Rate = Steady(bounds.Max, plan.Duration)
	return &search{Search: bounds, target: target, plan: plan, Capacity: Capacity{LimitedBy: ByMaxRate}}, plan.Validate()
}

// narrow leaves in s.Rate the highest rate that held a short trial.
func (s *search) narrow(ctx context.Context) error {
	length := min(max(s.plan.Duration/5, min(time.Second, s.plan.Duration/2)), 30*time.Second)
	missed := math.Inf(1)
	for rate := s.From; ; {
		limitedBy, bound := s.LimitedBy, s.bound
		held, err := s.try(ctx, rate, length, "trying")
		// One hiccup must not end the climb, so a miss with no sign of overload gets a second chance.
		if err == nil && !held && !s.last.overloaded() {
			s.LimitedBy, s.bound = limitedBy, bound
			held, err = s.try(ctx, rate, length, "trying again")
		}
		if err != nil {
			return err
		}
		if held {
			s.Rate = rate
		} else {
			missed = rate
		}
		switch {
		case s.Rate >= s.Max, missed <= s.Rate*resolution:
			return nil
		case s.Rate == 0 && (rate <= lowestRate || s.last.Failed == s.last.Requests):
			return nil
		case s.Rate == 0:
			rate = max(rate/4, lowestRate)
		case math.IsInf(missed, 1):
			rate = min(2*rate, s.Max)
		default:
			rate = threeDigits(math.Sqrt(s.Rate * missed))
		}
	}
}

// confirm steps down, further each time, until a whole run holds.
func (s *search) confirm(ctx context.Context) (err error) {
	for attempt := 0; attempt < confirmations && s.Rate > 0; attempt++ {
		if s.Confirmed, err = s.try(ctx, s.Rate, s.plan.Duration, "confirming"); s.Confirmed || err != nil {
			return err
		}
		s.Rate = threeDigits(s.Rate / math.Pow(resolution, math.Exp2(float64(attempt))))
	}
	s.Rate = 0
	return nil
}

func (s *search) try(ctx context.Context, rate float64, length time.Duration, verb string) (held bool, err error) {
	s.letDrain(ctx)
	s.plan.Rate = Steady(rate, length)
	r, err := run(ctx, s.target, &s.plan, verb+" "+FormatRate(rate))
	if err != nil {
		return false, err
	}
	s.plan.WarmUp = 0
	if s.last == nil || r.Requests > 0 {
		s.last = r
	}
	if r.Interrupted {
		return false, errStopped
	}
	trial := Trial{rate, r.Seconds, r.Rates.Good, r.ErrorShare(), r.Latency, r.missed()}
	s.Trials = append(s.Trials, trial)
	if trial.Missed != "" {
		s.LimitedBy = ByTarget
		// Running into MaxInFlight is what an overloaded target causes.
		if w, bound := r.warning(GeneratorBound); bound && r.Generator.PeakInFlight < r.Generator.MaxInFlight {
			s.LimitedBy, s.bound = ByGenerator, Warning{w.Kind, "At " + FormatRate(rate) + ": " + w.Message}
		}
	}
	return trial.Missed == "", nil
}

// letDrain gives the target time to work off the requests that the last trial gave up on.
func (s *search) letDrain(ctx context.Context) {
	if s.last == nil || s.last.TimedOut == 0 {
		return
	}
	backlog := float64(s.last.TimedOut) / max(s.Rate, s.last.Rates.Answered, lowestRate)
	select {
	case <-ctx.Done():
	case <-time.After(seconds(min(backlog, 2*s.last.Seconds))):
	}
}

func (r *Result) missed() string {
	for _, goal := range r.SLO.Goals {
		if !goal.Met {
			return fmt.Sprintf("%s: %s", goal.Goal, goal.Measured)
		}
	}
	if r.queueGrows() {
		return "the queue kept growing"
	}
	return ""
}

func (r *Result) overloaded() bool { return r.queueGrows() || r.ErrorShare() > 0.2 }

// queueGrows catches a rate above capacity that a short trial would hold within
// a loose SLO. At 2% above it, each second adds 20 ms to the wait of even the
// quicker requests.
func (r *Result) queueGrows() bool {
	const excess, fewest, quick = 0.02, 10, 10
	intervals := r.scheduled()
	n := len(intervals) / 3
	first, middle, last := sum(intervals[:n]), sum(intervals[n:len(intervals)-n]), sum(intervals[len(intervals)-n:])
	if min(first.Requests, last.Requests) < fewest {
		return false
	}
	apart := time.Duration(len(intervals)-n) * r.Timeline.Step()
	a, b, c := first.Overall().At(quick), middle.Overall().At(quick), last.Overall().At(quick)
	return a < b && b < c && (c-a).Seconds() > excess*apart.Seconds()
}

func threeDigits(rate float64) float64 {
	scale := math.Pow(10, 2-math.Floor(math.Log10(rate)))
	if scale < 1 {
		return math.Round(rate*scale) * math.Round(1/scale)
	}
	return math.Round(rate*scale) / scale
}
