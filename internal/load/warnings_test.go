package load

import (
	"context"
	"strings"
	"testing"
	"time"
)

func TestWarnings(t *testing.T) {
	open, closed := Plan{Rate: Steady(200, 5*time.Second)}, Plan{Clients: 4, Duration: 3 * time.Second}
	taped := func(requests, distinct int) func() *Target {
		return func() *Target {
			target := constant(ms)
			target.Tape = &Tape{requests, distinct}
			return target
		}
	}
	timed := func(latency func(time.Duration, int64) time.Duration) func() *Target {
		return func() *Target { return server(latency) }
	}
	cold := timed(func(at time.Duration, _ int64) time.Duration {
		if at < 1500*ms {
			return 60 * ms
		}
		return 2 * ms
	})
	for _, tt := range []struct {
		name       string
		target     func() *Target
		plan       Plan
		kind, says string
	}{
		{"a short tape", taped(10, 10), open, SmallTape, "about 100 times"},
		{"a long tape of the same", taped(5000, 3), open, SmallTape, "3 distinct"},
		{"a tape that lasts", taped(900, 800), open, "", ""},
		{"a short tape that varies", taped(1, 50_000), open, "", ""},
		{"a stall of all clients", func() *Target { return stalling(time.Second, 2*time.Second) }, closed, ClosedStall, "for 1 s, from 1 s on"},
		{"a stall of one client", timed(func(_ time.Duration, seq int64) time.Duration {
			if seq == 500 {
				return 1500 * ms
			}
			return 4 * ms
		}), closed, ClosedStall, "up to 1.5 s"},
		{"a target that is only slow", func() *Target { return constant(time.Second) }, Plan{Clients: 200, Duration: 3 * time.Second}, "", ""},
		{"slow replies among quick refusals", func() *Target {
			return Func("", func(_ context.Context, seq int64) Outcome {
				if seq%200 == 0 {
					time.Sleep(time.Second)
					return Outcome{}
				}
				time.Sleep(ms)
				return Outcome{Cause: "busy", Rejected: true}
			})
		}, closed, FewSamples, "p99 rests on"},
		{"a cold start", cold, open, WarmingUp, "took 1.5 s"},
		{"a cold start, warmed", cold, Plan{Rate: open.Rate, WarmUp: 2 * time.Second}, "", ""},
		{"few requests", taped(900, 900), Plan{Rate: Steady(10, 2*time.Second)}, FewSamples, "p99 rests on 20 requests"},
		{"few for the SLO", taped(900, 900), Plan{Rate: open.Rate, SLO: mustSLO(t, "p99.9<1s")}, FewSamples, "at least 5,000"},
		{"a dead target, which more requests would not mend", func() *Target {
			return Func("", func(context.Context, int64) Outcome { return Outcome{Cause: "refused"} })
		}, Plan{Rate: Steady(10, 2*time.Second)}, "", ""},
		{"no sockets", func() *Target {
			return Func("", func(context.Context, int64) Outcome { return Outcome{Cause: NoSockets} })
		}, open, GeneratorBound, "ulimit"},
		{"no ports", func() *Target {
			return Func("", func(context.Context, int64) Outcome { return Outcome{Cause: NoPorts} })
		}, open, GeneratorBound, "ports"},
		{"a generator that pauses", func() *Target {
			target := constant(ms)
			drive := target.Drive
			target.Drive = func(ctx context.Context, lane *Lane) error {
				time.Sleep(200 * ms)
				return drive(ctx, lane)
			}
			return target
		}, open, GeneratorBound, "fell behind"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			r := simulate(t, tt.target, tt.plan)
			wantWarnings(t, r, strings.Fields(tt.kind)...)
			if w, _ := r.warning(tt.kind); !strings.Contains(w.Message, tt.says) {
				t.Errorf("got %q, want it to say %q", w.Message, tt.says)
			}
		})
	}
}

func TestBusyGeneratorWarns(t *testing.T) {
	r := simulateConstant(t, 4*ms, Plan{Clients: 4, Duration: time.Second})
	r.Generator.Busy = 0.97
	r.conclude(nil)
	wantWarnings(t, r, GeneratorBound)
}
