package load

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

func moments(p *Plan, lanes int) (all []float64) {
	for lane := range lanes {
		a := newArrivals(p, lane, lanes, 1)
		for at := a.next(); at != never; at = a.next() {
			all = append(all, at.Seconds())
		}
	}
	slices.Sort(all)
	return all
}

// The plain twin adds the rate up in small steps.
func TestArrivalsFollowTheRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := func(name string, low, high int) float64 { return float64(rapid.IntRange(low, high).Draw(t, name)) }
		p := &Plan{Storm: &Storm{whole("factor", 1, 5), whole("at", 0, 4), whole("lasts", 1, 3)}}
		for range rapid.IntRange(1, 3).Draw(t, "stages") {
			p.Rate = append(p.Rate, Stage{whole("from", 0, 50), whole("to", 0, 50), whole("seconds", 1, 3)})
		}
		all := moments(p, rapid.IntRange(1, 4).Draw(t, "lanes"))
		const step = 0.01
		var due, start float64
		for _, stage := range p.Rate {
			for at := step / 2; at < stage.Seconds; at += step {
				rate := stage.From + (stage.To-stage.From)*at/stage.Seconds
				if start+at > p.Storm.At && start+at < p.Storm.End() {
					rate *= p.Storm.Factor
				}
				due += rate * step
				if sent, _ := slices.BinarySearch(all, start+at+step/2); math.Abs(float64(sent)-due) > 1.001 {
					t.Fatalf("by %g s, %d were sent and %g due", start+at, sent, due)
				}
			}
			start += stage.Seconds
		}
	})
}

func TestPoissonGapsAreExponential(t *testing.T) {
	all := moments(&Plan{Rate: Steady(1000, 50*time.Second), Poisson: true}, 3)
	gaps := make([]float64, len(all)-1)
	for i := range gaps {
		gaps[i] = all[i+1] - all[i]
	}
	mean, deviation := stat.MeanStdDev(gaps, nil)
	wantNear(t, "the mean gap", mean, 0.001, 0.02)
	wantNear(t, "its deviation", deviation, 0.001, 0.03)
}

func TestParseSchedule(t *testing.T) {
	for text, want := range map[string]Schedule{
		"5000": {{5000, 5000, 30}}, "1.5k/s": {{1500, 1500, 30}}, "300/m": {{5, 5, 30}}, "0..100": {{0, 100, 30}},
		"1k:10s, 1k..5k:1m": {{1000, 1000, 10}, {1000, 5000, 60}},
		"":                  nil, "5,000": nil, "-1": nil, "NaN": nil, "Inf": nil, "1:0s": nil, "1:5": nil, "1/day": nil,
	} {
		if got, err := ParseSchedule(text, 30*time.Second); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestParseStorm(t *testing.T) {
	for text, want := range map[string]Storm{"20x:6s": {20, 8, 6}, "2.5x:1s@10s": {2.5, 10, 1}, "20x": {}, "1x:1s": {}, "20x:1s@soon": {}} {
		if got, err := ParseStorm(text, 30*time.Second); (err == nil) != (want != Storm{}) || err == nil && *got != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestSLO(t *testing.T) {
	r := simulateConstant(t, 20*ms, Plan{Rate: Steady(100, time.Second)})
	for text, want := range map[string]bool{
		"p99<50ms,errors<0.1%": true, "P99.9 < 21 ms": true, "p999<19ms": false, "max<=1s,errors<0": true,
		"rate>99": true, "rate>100": false, "rate>=100": true, "p50<1s,max<1ms": false,
	} {
		if got := mustSLO(t, text).judge(r); got.Met != want {
			t.Errorf("%s: got %+v", text, got)
		}
	}
	for _, text := range []string{"", "p99<50", "p99>50ms", "p0<1s", "p101<1s", "errors<0.1", "errors<101%", "rate<5", "p99<1s,"} {
		if _, err := ParseSLO(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
	hung := simulateConstant(t, time.Hour, Plan{Rate: Steady(10, time.Second), Timeout: 10 * ms})
	if mustSLO(t, "p99<50ms").judge(hung).Met {
		t.Error("a target that answered nothing met its SLO")
	}
}

func FuzzPlan(f *testing.F) {
	f.Add("1k:10s,1k..5k:1m", "20x:5s@1s", "p99.9<=50ms,errors<1%,rate>5")
	f.Fuzz(func(t *testing.T, rate, storm, goals string) {
		var p Plan
		p.Rate, _ = ParseSchedule(rate, time.Minute)
		p.Storm, _ = ParseStorm(storm, time.Minute)
		if slo, err := ParseSLO(goals); err == nil && !slices.Equal(mustSLO(t, slo.String()), slo) {
			t.Errorf("%q changes when it is read again", goals)
		}
		if p.Validate() != nil {
			return
		}
		a, last := newArrivals(&p, 0, 1, 1), time.Duration(0)
		for range 100 {
			at := a.next()
			if at < last || at != never && at > p.length()+ms {
				t.Fatalf("a request is due at %v, after one at %v, in a test of %v", at, last, p.length())
			}
			last = at
		}
	})
}
