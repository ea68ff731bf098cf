package load

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func find(t *testing.T, target func() *Target, slo string, bounds Search, patience time.Duration) (r *Result) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		var err error
		if r, err = FindCapacity(ctx, target(), Plan{Duration: 5 * time.Second, SLO: mustSLO(t, slo)}, bounds); err != nil {
			t.Fatal(err)
		}
	})
	checkAccounts(t, r)
	return r
}

func TestFindsAKnownCapacity(t *testing.T) {
	for _, slo := range []string{"p99<100ms", "p99<2s"} { // a queue can grow for long within the second
		for _, capacity := range []float64{37, 250, 730} {
			r := find(t, func() *Target { return queue(capacity) }, slo, Search{}, time.Hour)
			wantNear(t, "capacity under "+slo, r.Capacity.Rate, capacity, 0.05)
			if !r.Capacity.Confirmed || r.Capacity.LimitedBy != ByTarget || r.Seconds != 5 || r.MissedSLO() {
				t.Errorf("got %+v, from a run of %g s", r.Capacity, r.Seconds)
			}
		}
	}
}

func TestRefusalsAreNotCapacity(t *testing.T) {
	r := find(t, func() *Target {
		workers := make(chan struct{}, 3)
		return Func("shedding", func(context.Context, int64) Outcome {
			select {
			case workers <- struct{}{}:
				time.Sleep(10 * ms)
				<-workers
				return Outcome{}
			default:
				return Outcome{Cause: "busy", Rejected: true}
			}
		})
	}, "p99<50ms", Search{}, time.Hour)
	wantNear(t, "capacity", r.Capacity.Rate, 300, 0.05)
}

func TestSearchEnds(t *testing.T) {
	quick := func() *Target { return constant(5 * ms) }
	if c := find(t, quick, "p99<50ms", Search{Max: 300}, time.Hour).Capacity; c.Rate != 300 || c.LimitedBy != ByMaxRate {
		t.Errorf("at its highest rate, got %+v", c)
	}
	if r := find(t, quick, "p99<1ms", Search{}, time.Hour); r.Capacity.Rate != 0 || !r.MissedSLO() {
		t.Errorf("with an SLO that no rate holds, got %+v", r.Capacity)
	}
	if r := find(t, quick, "p99<50ms", Search{}, 2500*ms); !r.Interrupted || r.Capacity.Rate != 200 || r.Capacity.Confirmed {
		t.Errorf("when interrupted, got %+v", r.Capacity)
	}
}

func TestAHiccupDoesNotLimitASearch(t *testing.T) {
	c := find(t, func() *Target { return stalling(400*ms, 600*ms) }, "p99<50ms", Search{Max: 300}, time.Hour).Capacity
	if c.Trials[0].Missed == "" || c.Rate != 300 || c.LimitedBy != ByMaxRate {
		t.Errorf("got %+v", c)
	}
}
