package tune

import (
	"fmt"
	"math"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/load"
)

const (
	nearBest    = 0.9  // of the top speed is as good as all of it, given the noise in a short test
	mostFailed  = 0.01 // of a test's queries
	tailFactor  = 2    // times the best p99 is a longer tail,
	tailFloorMS = 5    // if it is this much longer too
)

// fastest returns the size with the best closed test, or nil if none is sound.
func (r *Result) fastest() (best *Size) {
	for i, s := range r.Sizes {
		if s.Closed.sound() && (best == nil || s.Closed.Throughput > best.Closed.Throughput) {
			best = &r.Sizes[i]
		}
	}
	return best
}

func (m *Measure) sound() bool { return m != nil && m.Throughput > 0 && m.failedShare() <= mostFailed }

// recommend takes the knee of the closed tests, and goes past it only for a much shorter tail.
func (r *Result) recommend() {
	best := r.fastest()
	switch {
	case r.Interrupted:
		r.Reason = "The run was interrupted."
		return
	case best == nil:
		r.Reason = "At every size, over 1% of the queries failed" + r.example() + ". If they timed out, raise --timeout."
		return
	}
	quick := slices.DeleteFunc(slices.Clone(r.Sizes), func(s Size) bool {
		return !s.Closed.sound() || s.Closed.Throughput < nearBest*best.Closed.Throughput
	})
	knee := quick[0]
	r.Recommended = knee.Size
	r.Reason = fmt.Sprintf("A pool of %d is the smallest that comes within 10%% of the top speed: it ran %s", knee.Size, load.FormatRate(knee.Closed.Throughput))
	if knee.Size != best.Size {
		r.Reason += fmt.Sprintf(", against %s with %d", load.FormatRate(best.Closed.Throughput), best.Size)
	}
	r.Reason += "."

	if calm := calmest(quick); calm != nil && calm.Size != knee.Size {
		r.Recommended = calm.Size
		r.Reason += fmt.Sprintf(" But at %s its p99 was %s, with %s failed, where a pool of %d had %s.", load.FormatRate(r.Rate),
			load.FormatMillis(knee.Open.P99), load.FormatShare(knee.Open.failedShare()), calm.Size, load.FormatMillis(calm.Open.P99))
		return
	} else if calm != nil {
		r.Reason += fmt.Sprintf(" At %s its p99 was %s.", load.FormatRate(r.Rate), load.FormatMillis(knee.Open.P99))
	}
	if last := r.Sizes[len(r.Sizes)-1]; last.Size != knee.Size && last.Closed.P99 > knee.Closed.P99 {
		r.Reason += fmt.Sprintf(" With %d busy, a query's p99 rose from %s to %s.", last.Size, load.FormatMillis(knee.Closed.P99), load.FormatMillis(last.Closed.P99))
	}
}

// calmest returns the smallest size whose open test was near the best, or nil if none is sound.
func calmest(sizes []Size) *Size {
	shortest := math.Inf(1)
	for _, s := range sizes {
		if s.Open.sound() {
			shortest = min(shortest, s.Open.P99)
		}
	}
	for i, s := range sizes {
		if s.Open.sound() && s.Open.P99 <= max(tailFactor*shortest, shortest+tailFloorMS) {
			return &sizes[i]
		}
	}
	return nil
}

// example gives the words of one failure, if any had words.
func (r *Result) example() string {
	for _, s := range r.Sizes {
		for _, pass := range s.Closed.passes {
			if text := pass.ErrorExamples[refused]; text != "" {
				return " (" + text + ")"
			}
		}
	}
	return ""
}

// warn gives the reasons to doubt the recommendation. rows counts all that the queries returned.
func (r *Result) warn(rows int64) {
	add := func(format string, args ...any) { r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...)) }
	at := slices.IndexFunc(r.Sizes, func(s Size) bool { return s.Size == r.Recommended })
	if at < 0 {
		return
	}
	chosen, top := r.Sizes[at], r.fastest().Closed.Throughput
	if at == len(r.Sizes)-1 {
		add("%d is the largest pool that was tried, so a larger one may be better. Add some with --sizes.", chosen.Size)
	}
	if r.Rate > top {
		add("No pool can keep up with %s, so the open test shows only queues. Lower --rate.", load.FormatRate(r.Rate))
	}
	if up, down := chosen.Closed.passes[0].Rates.Good, chosen.Closed.passes[1].Rates.Good; min(up, down) < 0.8*max(up, down) {
		add("The pool of %d ran %s on the way up and %s on the way down, so the caches were cold, or the server was busy with other work. Run again, with a longer --duration.",
			chosen.Size, load.FormatRate(up), load.FormatRate(down))
	}
	if n := min(chosen.Closed.Queries, chosen.Open.Queries); n < load.SamplesFor(99) {
		add("The p99 rests on %d queries, and needs %d. Raise --duration.", n, load.SamplesFor(99))
	}
	if busy := chosen.Closed.passes[0].Generator.Busy; busy > 0.9 {
		add("This command used %s of its machine's CPUs, so the database may be faster than it looks. Run it from a larger machine.", load.FormatShare(min(busy, 1)))
	}
	const mostPasses, ample = 20, 100_000
	if t, sent := r.Tape, r.queries(); t != nil && t.Distinct < ample && sent >= mostPasses*int64(t.Distinct) {
		add("Each of the tape's %s distinct rows was sent about %s times, so it may all have come from memory. A database that reads its disk gains from a larger pool. Use a tape of real traffic.",
			load.FormatCount(t.Distinct), load.FormatCount(sent/int64(t.Distinct)))
	}
	if rows == 0 {
		add("No query returned a row, so it may have done less work than real ones do. Check the tape against the data.")
	}
	if r.Pooled {
		add("The URL leads through a pooler, so the knee may be its pool's size. To size that pool, give PostgreSQL's own address.")
	}
}

func (r *Result) queries() (n int64) {
	for _, s := range r.Sizes {
		n += s.Closed.Queries + s.Open.Queries
	}
	return n
}
