package escapes

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// A Comparison says how a report differs from a baseline.
type Comparison struct {
	New    []Regression `json:"new"`
	Gone   int          `json:"gone"`    // accepted lines that no longer allocate
	NotRun []string     `json:"not_run"` // the baseline's benchmarks that the report lacks
}

// A Regression is a line that allocates, where the baseline has it allocate less or not at all.
type Regression struct {
	*Site
	Change string `json:"change"`
}

// Compare finds the allocations in a report that the baseline does not accept.
func (b *Baseline) Compare(r *Report) (*Comparison, error) {
	if measured := len(r.Benchmarks) > 0; measured != (len(b.Iterations) > 0) {
		return nil, errors.New("of the baseline and this run, one is of benchmarks and the other of a profile")
	}
	now := r.Baseline()
	c := &Comparison{New: []Regression{}, NotRun: []string{}}
	for _, benchmark := range slices.Sorted(maps.Keys(b.Iterations)) {
		if now.Iterations[benchmark] == 0 {
			c.NotRun = append(c.NotRun, benchmark)
		}
	}
	// A line that only other benchmarks reach has not gone, and excuses no new one.
	reached := func(e *entry) bool {
		return len(e.Objects) == 0 || slices.ContainsFunc(r.Benchmarks, func(run Benchmark) bool { _, ok := e.Objects[run.Name]; return ok })
	}
	accepted, gone := pair(now.Entries, b.Entries, reached)
	c.Gone = gone
	for _, e := range now.Entries {
		change := ""
		if old := accepted[e]; old != nil {
			change = b.growth(old, e)
		} else if r.isSure(e) {
			change = "new"
		}
		for _, site := range e.sites {
			if change != "" {
				c.New = append(c.New, Regression{site, change})
			}
		}
	}
	slices.SortStableFunc(c.New, func(a, b Regression) int { return costlierFirst(a.Cost, b.Cost) })
	return c, nil
}

// pair finds the old entry that each one is: the same, or else its code in a
// function that was renamed or moved, or else a line of its function that was edited.
func pair(now, old []*entry, reached func(*entry) bool) (accepted map[*entry]*entry, gone int) {
	accepted = map[*entry]*entry{}
	taken := map[*entry]bool{}
	for pass, keyOf := range []func(*entry) string{
		func(e *entry) string { return fmt.Sprintf("%q", []string{e.Package, e.Function, e.Code}) },
		func(e *entry) string { return fmt.Sprintf("%q %q", e.Code, e.Reasons) },
		func(e *entry) string { return fmt.Sprintf("%q %q %q", e.Package, e.Function, e.Reasons) },
	} {
		free := map[string][]*entry{}
		for _, e := range old {
			if !taken[e] && (pass == 0 || reached(e)) {
				free[keyOf(e)] = append(free[keyOf(e)], e)
			}
		}
		for _, e := range now {
			if key := keyOf(e); accepted[e] == nil && len(free[key]) > 0 {
				accepted[e], free[key] = free[key][0], free[key][1:]
				taken[accepted[e]] = true
			}
		}
	}
	for _, e := range old {
		if !taken[e] && reached(e) {
			gone++
		}
	}
	return accepted, gone
}

// growth says how an accepted line has come to allocate more, or is empty.
func (b *Baseline) growth(old, now *entry) string {
	for _, benchmark := range slices.Sorted(maps.Keys(now.Objects)) {
		// The slack is for maps, whose growth depends on a random seed.
		was, is := old.Objects[benchmark], now.Objects[benchmark]
		if b.Iterations[benchmark] > 0 && is-was >= max(0.5, was/20) {
			_, short := SplitBenchmark(benchmark)
			return fmt.Sprintf("from %g to %g objects an operation in %s", was, is, short)
		}
	}
	if len(now.Objects) == 0 && now.Lines > old.Lines {
		return fmt.Sprintf("from %d to %d such lines", old.Lines, now.Lines)
	}
	return ""
}

// isSure reports whether an entry is too large to have been missing from a baseline by chance.
func (r *Report) isSure(e *entry) bool {
	const leastSamples = 10
	site := e.sites[0]
	if len(r.Benchmarks) == 0 {
		return min(site.Objects, site.Bytes/float64(r.period)) >= leastSamples
	}
	// A pool that is refilled after a collection allocates now and then. What only grows does so ever more rarely.
	if site.Reason == sliceGrowth || site.Reason == mapGrowth {
		return true
	}
	return slices.ContainsFunc(r.Benchmarks, func(b Benchmark) bool {
		objects := site.Benchmarks[b.Name].Objects
		return site.Reason != inRuntime && (objects >= 0.5 || objects >= leastObjects && objects*float64(b.Iterations) >= leastSamples)
	})
}
