package load

import (
	"context"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

func TestOpenTestKeepsItsSchedule(t *testing.T) {
	for _, threads := range []int{1, 3} {
		r := simulateConstant(t, 20*ms, Plan{Rate: Steady(500, 4*time.Second), Threads: threads})
		if r.Requests != 2000 || r.Status[200] != 2000 || r.Err() != nil || r.Rates != (Rates{500, 500, 500}) {
			t.Errorf("%d threads: got %+v at %+v", threads, r.Counts, r.Rates)
		}
		wantNear(t, "max", r.Latency.Max, 20, 0.001)
		wantWarnings(t, r)
		if second := r.Between(time.Second, 2*time.Second); second.Requests != 500 || second.GoodReplies != 500 {
			t.Errorf("the second second has %+v", second.Counts)
		}
	}
}

func TestStallCountsFromTheScheduledTime(t *testing.T) {
	stall := func() *Target { return stalling(2*time.Second, 3*time.Second) }
	plan := Plan{Rate: Steady(500, 10*time.Second)}
	free := simulate(t, stall, plan)
	wantNear(t, "p99", free.Latency.P99, 900, 0.01)
	wantWarnings(t, free)

	// Requests that wait for a turn are late just the same.
	plan.MaxInFlight = 50
	capped := simulate(t, stall, plan)
	wantNear(t, "p99 with few in flight", capped.Latency.P99, 900, 0.01)
	wantWarnings(t, capped, GeneratorBound)
}

func TestBatchesLeaveEarlyAndDoNotFlatter(t *testing.T) {
	var mu sync.Mutex
	sent := map[time.Duration]int{}
	r := simulate(t, func() *Target {
		return server(func(at time.Duration, _ int64) time.Duration {
			mu.Lock()
			defer mu.Unlock()
			sent[at]++
			return 1500 * time.Microsecond
		})
	}, Plan{Rate: Steady(1000, 6*ms), Batch: 2500 * time.Microsecond})
	if len(sent) != 2 || sent[0] != 3 || sent[3*ms] != 3 {
		t.Errorf("sent at %v", sent)
	}
	wantNear(t, "the least latency", Millis(r.Histograms.Good.At(1)), 1.5, 0.001)
	wantNear(t, "the most", r.Latency.Max, 1.5, 0.001)
}

func TestClosedTest(t *testing.T) {
	r := simulateConstant(t, 10*ms, Plan{Clients: 7, Duration: 2 * time.Second, Threads: 2})
	if r.Requests != 1400 || r.Generator.PeakInFlight != 7 {
		t.Errorf("got %d requests, %d at once", r.Requests, r.Generator.PeakInFlight)
	}
	wantNear(t, "rate", r.Rate, 700, 0.001)
	wantWarnings(t, r)
}

func TestTimeoutsCountInPercentiles(t *testing.T) {
	r := simulate(t, func() *Target {
		return server(func(_ time.Duration, seq int64) time.Duration {
			if seq%20 == 0 {
				return time.Hour
			}
			return ms
		})
	}, Plan{Rate: Steady(500, 2*time.Second), Timeout: 300 * ms})
	if r.TimedOut != 50 || r.Errors[Timeout] != 50 {
		t.Errorf("got %+v", r.Counts)
	}
	wantNear(t, "p99", r.Latency.P99, 300, 0.001)
	wantNear(t, "p99 of good replies", r.GoodLatency.P99, 1, 0.001)
	wantNear(t, "p50 of failures", r.FailedLatency.P50, 300, 0.001)
}

func TestQuickFailuresDoNotFlatter(t *testing.T) {
	r := simulate(t, func() *Target {
		return Func("shedding", func(_ context.Context, seq int64) Outcome {
			if seq%10 != 0 {
				return Outcome{Cause: "busy", Rejected: true, Status: 503}
			}
			time.Sleep(80 * ms)
			return Outcome{Status: 200}
		})
	}, Plan{Rate: Steady(100, time.Second)})
	wantNear(t, "p50", r.Latency.P50, 80, 0.001)
	if r.OK != 10 || r.Answered != 100 || r.Status[503] != 90 {
		t.Errorf("got %+v", r.Counts)
	}
}

func TestInterruptKeepsTheResults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 2005*ms)
		defer cancel()
		start := time.Now()
		r, err := Run(ctx, stalling(time.Second, time.Hour), Plan{Rate: Steady(100, time.Minute)})
		if err != nil {
			t.Fatal(err)
		}
		checkAccounts(t, r)
		if !r.Interrupted || r.OK != 100 || r.Errors[Interrupted] != 101 || time.Since(start) != 2005*ms+grace {
			t.Errorf("after %v, got %+v, with errors %v", time.Since(start), r.Counts, r.Errors)
		}
	})
}

func TestWarmUpIsNotCountedAndTheTapeGoesOn(t *testing.T) {
	var mu sync.Mutex
	var seen []int64
	var phases []string
	r := simulate(t, func() *Target {
		return Func("counting", func(_ context.Context, seq int64) Outcome {
			mu.Lock()
			defer mu.Unlock()
			seen = append(seen, seq)
			return Outcome{}
		})
	}, Plan{Rate: Steady(10, 2*time.Second), WarmUp: time.Second, Threads: 2, Watch: func(p Progress) { phases = append(phases, p.Phase) }})
	slices.Sort(seen)
	if r.Requests != 20 || len(slices.Compact(seen)) != 30 || seen[29] != 29 {
		t.Errorf("counted %d of %v", r.Requests, seen)
	}
	if phases = slices.Compact(phases); !slices.Equal(phases, []string{"warming up", ""}) {
		t.Errorf("got phases %q", phases)
	}
}

func TestEveryRequestIsAccountedFor(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		rate := rapid.IntRange(1, 100).Draw(rt, "rate")
		latencies := rapid.SliceOfN(rapid.IntRange(0, 900), 1, 5).Draw(rt, "latencies")
		plan := Plan{
			Rate: Steady(float64(rate), 2*time.Second), Timeout: time.Duration(rapid.IntRange(1, 1000).Draw(rt, "timeout")) * ms,
			MaxInFlight: rapid.IntRange(1, 20).Draw(rt, "in flight"), Threads: rapid.IntRange(1, 4).Draw(rt, "threads"),
			Batch: time.Duration(rapid.IntRange(0, 10).Draw(rt, "batch")) * ms,
		}
		r := simulate(t, func() *Target {
			return server(func(_ time.Duration, seq int64) time.Duration {
				return time.Duration(latencies[int(seq)%len(latencies)]) * ms
			})
		}, plan)
		if r.Requests != int64(2*rate) {
			rt.Fatalf("got %+v, want %d in all", r.Counts, 2*rate)
		}
	})
}

func TestCountEndsATest(t *testing.T) {
	for _, plan := range []Plan{{Clients: 5, Requests: 13, Threads: 2}, {Rate: Steady(10, time.Hour), Requests: 13, Threads: 2}} {
		if r := simulateConstant(t, ms, plan); r.Requests != 13 || r.Seconds > 1.3 {
			t.Errorf("%v: %d requests in %g s", r.Test, r.Requests, r.Seconds)
		}
	}
}

func TestLongTimelineIsBounded(t *testing.T) {
	r := simulateConstant(t, ms, Plan{Rate: Steady(1, 10*time.Minute)})
	if len(r.Timeline.Intervals) != 300 || r.Timeline.Step() != 2*time.Second {
		t.Errorf("got %d intervals of %v", len(r.Timeline.Intervals), r.Timeline.Step())
	}
}

func TestRecovery(t *testing.T) {
	// The storm leaves 600 requests queued, and the spare 300 a second clear them in 2 s.
	plan := Plan{Rate: Steady(100, 8*time.Second), Storm: &Storm{Factor: 10, At: 2, Seconds: 1}}
	r := simulate(t, func() *Target { return queue(400) }, plan)
	if r.Requests != 1700 || !r.Recovery.Recovered || r.Recovery.Seconds != 2 {
		t.Errorf("got %d requests, and %+v", r.Requests, r.Recovery)
	}
	if r := simulate(t, func() *Target { return queue(120) }, plan); r.Recovery.Recovered {
		t.Errorf("a target that is still behind got %+v", r.Recovery)
	}
	if r := simulateConstant(t, ms, plan); !r.Recovery.Recovered || r.Recovery.Seconds != 0 {
		t.Errorf("a target that kept up got %+v", r.Recovery)
	}
	steps := Plan{Rate: Schedule{{100, 100, 2}, {1000, 1000, 1}, {100, 100, 5}}}
	if r := simulate(t, func() *Target { return queue(400) }, steps); r.Recovery.Seconds != 2 {
		t.Errorf("the same as steps got %+v", r.Recovery)
	}
}

func TestLaneAllocatesNothing(t *testing.T) {
	lane := newLane(&Target{}, &Plan{Clients: 1, Duration: time.Hour}, 0, 1, 1)
	if n := testing.AllocsPerRun(100, func() {
		ticket, _ := lane.Next(ms)
		lane.Done(ticket, Outcome{Status: 200}, 2*ms)
	}); n > 0 {
		t.Errorf("a request allocates %g times", n)
	}
}
