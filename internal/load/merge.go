package load

import (
	"errors"
	"slices"
	"strings"
	"time"
)

// Merge joins runs as if one generator had made them all. Counts and histograms
// add exactly. Timelines are laid by their clocks, to the nearest interval, and
// any time in which no run was under way is cut out: so runs side by side add
// their rates, and runs one after another do not.
func Merge(runs []*Result, slo SLO) (*Result, error) {
	if len(runs) == 0 {
		return nil, errors.New("there are no runs to merge")
	}
	runs = slices.SortedStableFunc(slices.Values(runs), func(a, b *Result) int { return a.Started.Compare(b.Started) })
	m := newResult()
	m.Started, m.Tape, m.Test = runs[0].Started, runs[0].Tape, runs[0].Test
	var targets []string
	origin, end := m.Started, time.Duration(0)
	for i, r := range runs {
		if (r.Test.Clients > 0) != (runs[0].Test.Clients > 0) {
			return nil, errors.New("an open test cannot be merged with a closed one: their latencies mean different things")
		}
		offset := r.Started.Sub(origin)
		alongside := offset < end
		if !alongside {
			origin, offset = r.Started.Add(-end), end
		}
		if i > 0 {
			m.Test.add(&r.Test, alongside)
		}
		m.add(r, offset)
		if end = seconds(m.Seconds); end > maxDuration {
			return nil, errors.New("the runs together last over 30 days")
		}
		if !slices.Contains(targets, r.Target) {
			targets = append(targets, r.Target)
		}
	}
	m.Target = strings.Join(targets, ", ")
	if len(runs) == 1 {
		m.Capacity, m.Stalls = runs[0].Capacity, runs[0].Stalls
	}
	m.conclude(slo)
	m.inheritWarnings(runs)
	return m, nil
}

func (r *Result) add(other *Result, offset time.Duration) {
	r.Interrupted = r.Interrupted || other.Interrupted
	r.Seconds = max(r.Seconds, offset.Seconds()+other.Seconds)
	r.ReplySeconds = max(r.ReplySeconds, offset.Seconds()+other.ReplySeconds)
	r.Tally.add(&other.Tally)
	for i := range other.Routes {
		r.route(other.Routes[i].Name).add(&other.Routes[i].Tally)
	}
	for status, n := range other.Status {
		r.Status[status] += n
	}
	r.addErrors(other.Errors, other.ErrorExamples)
	r.Bytes += other.Bytes
	r.Generator.add(&other.Generator)
	r.Timeline.add(&other.Timeline, offset)
	if r.Runtime == nil && other.Runtime != nil {
		r.Runtime = other.Runtime.Shift(offset)
	}
	// Machines may hold the same tape or parts of one. Each run has warned for itself.
	if other.Tape == nil || r.Tape != nil && *r.Tape != *other.Tape {
		r.Tape = nil
	}
}

// add keeps a description only where the runs share a shape.
func (t *Test) add(other *Test, alongside bool) {
	t.Runs += other.Runs
	if !alongside || t.Storm == nil || other.Storm == nil || *t.Storm != *other.Storm {
		t.Storm = nil
	}
	switch sameLengths := slices.EqualFunc(t.Rate, other.Rate, func(a, b Stage) bool { return a.Seconds == b.Seconds }); {
	case !alongside:
		t.Rate = slices.Concat(t.Rate, other.Rate)
	case sameLengths:
		t.Clients += other.Clients
		t.Rate = slices.Clone(t.Rate)
		for i, stage := range other.Rate {
			t.Rate[i].From += stage.From
			t.Rate[i].To += stage.To
		}
	default:
		t.Rate = nil
	}
}

// inheritWarnings keeps what was wrong with any one run, which the sum may hide.
// Only a lack of samples is mended by adding runs.
func (r *Result) inheritWarnings(runs []*Result) {
	for _, run := range runs {
		for _, w := range run.Warnings {
			if _, has := r.warning(w.Kind); !has && w.Kind != FewSamples {
				r.Warnings = append(r.Warnings, w)
			}
		}
	}
}
