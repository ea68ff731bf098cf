package load

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// The tests run on synctest's clock, where a target's latency is exactly what it sleeps.

const ms = time.Millisecond

// server returns a target whose latency is a function of the time since it was made.
func server(latency func(at time.Duration, seq int64) time.Duration) *Target {
	start := time.Now()
	return Func("simulated", func(ctx context.Context, seq int64) Outcome {
		select {
		case <-time.After(latency(time.Since(start), seq)):
			return Outcome{Status: 200}
		case <-ctx.Done():
			return Outcome{Cause: Timeout}
		}
	})
}

func constant(d time.Duration) *Target {
	return server(func(time.Duration, int64) time.Duration { return d })
}

func stalling(from, to time.Duration) *Target {
	return server(func(at time.Duration, _ int64) time.Duration {
		if at >= from && at < to {
			return to - at + ms
		}
		return ms
	})
}

// queue is one worker that serves so many requests a second.
func queue(capacity float64) *Target {
	var mu sync.Mutex
	var free time.Duration
	return server(func(at time.Duration, _ int64) time.Duration {
		mu.Lock()
		defer mu.Unlock()
		free = max(free, at) + seconds(1/capacity)
		return free - at
	})
}

// simulate runs a plan in a bubble of its own, and checks the accounts.
func simulate(t *testing.T, target func() *Target, plan Plan) (r *Result) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var err error
		if r, err = Run(t.Context(), target(), plan); err != nil {
			t.Fatal(err)
		}
	})
	checkAccounts(t, r)
	return r
}

func simulateConstant(t *testing.T, d time.Duration, plan Plan) *Result {
	t.Helper()
	return simulate(t, func() *Target { return constant(d) }, plan)
}

func checkAccounts(t *testing.T, r *Result) {
	t.Helper()
	var failures int64
	for _, n := range r.Errors {
		failures += n
	}
	if !r.sound() || r.OK+failures != r.Requests {
		t.Fatalf("the accounts do not add up: %+v, with errors %v", r.Counts, r.Errors)
	}
}

func wantNear(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(got >= want*(1-within) && got <= want*(1+within)) {
		t.Errorf("%s is %g, want %g within %g%%", what, got, want, 100*within)
	}
}

func wantWarnings(t *testing.T, r *Result, want ...string) {
	t.Helper()
	var kinds []string
	for _, w := range r.Warnings {
		kinds = append(kinds, w.Kind)
	}
	if !slices.Equal(kinds, want) {
		t.Errorf("got warnings %q, want %q", r.Warnings, want)
	}
}

func mustSLO(t *testing.T, text string) SLO {
	t.Helper()
	slo, err := ParseSLO(text)
	if err != nil {
		t.Fatal(err)
	}
	return slo
}
