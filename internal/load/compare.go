package load

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// The verdicts on a [Change].
const (
	Better  = "better"
	Worse   = "worse"
	Noise   = "noise"
	Unclear = "unclear" // the runs are too short, or too uneven, to tell
)

const (
	confidence = 0.99
	blocks     = 10
)

// A Comparison is what changed from one run to another.
type Comparison struct {
	Changes []Change `json:"changes"`
	Notes   []string `json:"notes"` // reasons to doubt it
}

// A Change is one figure of two runs.
type Change struct {
	Figure      string  `json:"figure"` // capacity, good_rate, p50, p90, p99, p999 or error_share
	Before      float64 `json:"before"`
	After       float64 `json:"after"`
	Noise       float64 `json:"noise"` // the difference that chance could explain, in the same unit
	BeyondNoise bool    `json:"beyond_noise"`
	Verdict     string  `json:"verdict"`
}

// Compare judges each change against how much its figure varies within the two
// runs. Neighbouring requests share their luck, so the samples are not requests
// but tenths of a run, under Welch's test. Runs differ by more than their parts
// do, so a small change is noise however steady it is.
func Compare(before, after *Result) *Comparison {
	c := &Comparison{Notes: comparisonNotes(before, after)}
	a, b := before.blocks(), after.blocks()

	if before.Capacity != nil && after.Capacity != nil {
		capacity := Change{Figure: "capacity", Before: before.Capacity.Rate, After: after.Capacity.Rate}
		c.add(capacity, 0, 2*(resolution-1)*capacity.Before, +1)
	}
	rate := Change{Figure: "good_rate", Before: before.Rates.Good, After: after.Rates.Good}
	goodRate := func(b block) float64 { return float64(b.OK) / b.seconds }
	c.add(rate, margin(a, b, goodRate), 0.05*rate.Before, +1)

	for _, p := range []struct {
		name string
		at   float64
	}{{"p50", 50}, {"p90", 90}, {"p99", 99}, {"p999", 99.9}} {
		const leastMillis = 0.2
		latency := Change{Figure: p.name, Before: Millis(before.Overall().At(p.at)), After: Millis(after.Overall().At(p.at))}
		spread := margin(a, b, func(b block) float64 { return Millis(b.Overall().At(p.at)) })
		spread = max(spread, math.Hypot(rankMargin(before, p.at), rankMargin(after, p.at)))
		if fewest := min(before.Requests, after.Requests); fewest < SamplesFor(p.at)/5 || min(before.OK, after.OK) == 0 {
			spread = math.NaN()
		}
		c.add(latency, spread, max(0.1*latency.Before, leastMillis), -1)
	}

	failures := Change{Figure: "error_share", Before: before.ErrorShare(), After: after.ErrorShare()}
	c.add(failures, shareMargin(before.Counts, after.Counts), 0.1*failures.Before, -1)
	return c
}

// Worse reports whether any figure is worse beyond noise.
func (c *Comparison) Worse() bool {
	return slices.ContainsFunc(c.Changes, func(change Change) bool { return change.Verdict == Worse })
}

// add judges a change. spread is NaN if it is unknown, and up is +1 if more is better.
func (c *Comparison) add(change Change, spread, least, up float64) {
	difference := change.After - change.Before
	change.Noise = least
	if spread > least {
		change.Noise = spread
	}
	switch {
	case math.Abs(difference) <= least:
		change.Verdict = Noise
	case math.IsNaN(spread):
		change.Verdict = Unclear
	case math.Abs(difference) <= spread:
		change.Verdict = Noise
		if max(change.Before, change.After) > 3*min(change.Before, change.After) {
			change.Verdict = Unclear
		}
	case difference*up > 0:
		change.Verdict, change.BeyondNoise = Better, true
	default:
		change.Verdict, change.BeyondNoise = Worse, true
	}
	c.Changes = append(c.Changes, change)
}

type block struct {
	*Interval
	seconds float64
}

// blocks cuts a run into parts, and leaves out any with no request.
func (r *Result) blocks() (parts []block) {
	intervals := r.scheduled()
	n := min(blocks, len(intervals))
	for i := range n {
		part := intervals[i*len(intervals)/n : (i+1)*len(intervals)/n]
		if b := (block{sum(part), float64(len(part)) * r.Timeline.Step().Seconds()}); b.Requests > 0 {
			parts = append(parts, b)
		}
	}
	return parts
}

// margin returns half the width of Welch's interval for the difference of two means.
func margin(a, b []block, figure func(block) float64) float64 {
	const fewest = 3
	var variance, freedom float64
	for _, parts := range [][]block{a, b} {
		if len(parts) < fewest {
			return math.NaN()
		}
		figures := make([]float64, len(parts))
		for i, part := range parts {
			figures[i] = figure(part)
		}
		v := stat.Variance(figures, nil) / float64(len(parts))
		variance, freedom = variance+v, freedom+v*v/float64(len(parts)-1)
	}
	if variance == 0 {
		return 0
	}
	t := distuv.StudentsT{Sigma: 1, Nu: variance * variance / freedom}
	return t.Quantile((1+confidence)/2) * math.Sqrt(variance)
}

// rankMargin is how far a percentile moves with the luck of how many requests
// fall beyond it. A tenth of a run may hold too few for its spread to show that.
func rankMargin(r *Result, percentile float64) float64 {
	ranks := distuv.UnitNormal.Quantile((1+confidence)/2) * math.Sqrt(percentile*(100-percentile)/float64(max(r.Requests, 1)))
	all := r.Overall()
	at := all.At(percentile)
	return Millis(max(all.At(min(percentile+ranks, 100))-at, at-all.At(max(percentile-ranks, 0))))
}

// shareMargin is the same for two proportions, since errors are often too rare to have a spread.
func shareMargin(a, b Counts) float64 {
	if a.Requests == 0 || b.Requests == 0 {
		return math.NaN()
	}
	pooled := Counts{Requests: a.Requests + b.Requests, OK: a.OK + b.OK}.ErrorShare()
	variance := pooled * (1 - pooled) * (1/float64(a.Requests) + 1/float64(b.Requests))
	return distuv.UnitNormal.Quantile((1+confidence)/2) * math.Sqrt(variance)
}

func comparisonNotes(before, after *Result) []string {
	notes := []string{}
	if before.Capacity != nil && after.Capacity != nil {
		notes = append(notes, "The figures after capacity are of each search's last run, so they may be of different rates.")
	} else if a, b := before.Test.String(), after.Test.String(); a != b {
		notes = append(notes, fmt.Sprintf("The tests differ: the first is %s, and the second %s.", a, b))
	}
	if a, b := before.Tape, after.Tape; (a == nil) != (b == nil) || a != nil && *a != *b {
		notes = append(notes, "The tapes differ.")
	}
	for i, r := range []*Result{before, after} {
		which := [...]string{"first", "second"}[i]
		if r.Interrupted {
			notes = append(notes, "The "+which+" run was interrupted.")
		}
		for _, w := range r.Warnings {
			notes = append(notes, "The "+which+" run has the warning "+w.Kind+".")
		}
	}
	return notes
}
