package load

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

const golden = "testdata/result-v1.json"

func reread(t *testing.T, r *Result) *Result {
	t.Helper()
	text, err := json.Marshal(r)
	if err == nil {
		r, err = ReadResult(bytes.NewReader(text))
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func readGolden(tb testing.TB) string {
	text, err := os.ReadFile(golden)
	if err != nil {
		tb.Fatal(err)
	}
	return string(text)
}

func TestReadsVersion1(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(readGolden(t))
	for _, text := range []string{readGolden(t), "\uFEFF" + readGolden(t), wide} {
		r, err := ReadResult(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if r.Requests != 20 || r.OK != 20 || r.Status[200] != 20 || len(r.Timeline.Intervals) != 4 || r.Test.String() != "open, 20/s" {
			t.Errorf("got %+v from %v", r.Counts, r.Test)
		}
		wantNear(t, "the histogram's max", Millis(r.Overall().At(100)), 20, 0.001)
	}
}

func TestRefusesOtherFiles(t *testing.T) {
	good := readGolden(t)
	for text, want := range map[string]string{
		"":                 "not the JSON",
		good[:len(good)/2]: "not the JSON",
		`{"requests": 5}`:  "not the result",
		strings.Replace(good, `"version": 1`, `"version": 2`, 1):     "upgrade",
		strings.Replace(good, `"requests": 20`, `"requests": 21`, 1): "do not add up",
		strings.Replace(good, `"HIST`, `"MIST`, 1):                   "damaged",
	} {
		if _, err := ReadResult(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzReadResult(f *testing.F) {
	f.Add(readGolden(f))
	f.Fuzz(func(t *testing.T, text string) {
		r, err := ReadResult(strings.NewReader(text))
		if err != nil {
			return
		}
		Compare(r, r)
		if m, err := Merge([]*Result{r, r}, nil); err == nil && m.Requests != 2*r.Requests {
			t.Errorf("twice %d is %d", r.Requests, m.Requests)
		}
	})
}

func TestMergeIsExact(t *testing.T) {
	latency := func(seq int64) time.Duration { return time.Duration(1+seq*seq%977) * 100 * time.Microsecond }
	run := func(rate float64, first int64) *Result {
		return reread(t, simulate(t, func() *Target {
			target := server(func(_ time.Duration, seq int64) time.Duration { return latency(seq) })
			target.next, target.Routes, target.Route = first, []string{"even", "odd"}, func(seq int64) int { return int(seq % 2) }
			return target
		}, Plan{Rate: Steady(rate, 2*time.Second)}))
	}
	a, b, whole := run(100, 0), run(400, 200), run(500, 0)
	m, err := Merge([]*Result{a, b}, mustSLO(t, "rate>450"))
	if err != nil {
		t.Fatal(err)
	}
	checkAccounts(t, reread(t, m))
	if m.Counts != whole.Counts || m.Latency != whole.Latency || m.Routes[1].Latency != whole.Routes[1].Latency || !m.SLO.Met {
		t.Errorf("got %+v %+v, want %+v %+v", m.Counts, m.Latency, whole.Counts, whole.Latency)
	}
	if m.Rates.Offered != 500 || m.Test.String() != "open, 500/s, merged from 2 runs" {
		t.Errorf("side by side, got %v at %+v", m.Test, m.Rates)
	}
	wantWarnings(t, m) // the first alone has few samples

	b.Started = b.Started.Add(time.Hour)
	if m, _ = Merge([]*Result{b, a}, nil); m.Seconds != 4 || m.Latency != whole.Latency {
		t.Errorf("one after another, got %+v in %g s", m.Latency, m.Seconds)
	}
	if _, err := Merge([]*Result{a, simulateConstant(t, ms, Plan{Clients: 1, Requests: 1})}, nil); err == nil {
		t.Error("an open test was merged with a closed one")
	}
}

func TestCompare(t *testing.T) {
	run := func(mean time.Duration, seed uint64, length time.Duration) *Result {
		return simulate(t, func() *Target {
			return server(func(_ time.Duration, seq int64) time.Duration {
				return time.Duration(rand.New(rand.NewPCG(seed, uint64(seq))).ExpFloat64() * float64(mean))
			})
		}, Plan{Rate: Steady(300, length)})
	}
	verdict := func(c *Comparison, figure string) string {
		return c.Changes[slices.IndexFunc(c.Changes, func(c Change) bool { return c.Figure == figure })].Verdict
	}
	base, slow := run(10*ms, 1, 5*time.Second), run(20*ms, 9, 5*time.Second)
	for seed := range uint64(4) {
		for _, change := range Compare(base, run(10*ms, 2+seed, 5*time.Second)).Changes {
			if change.BeyondNoise {
				t.Errorf("the same target gave %+v", change)
			}
		}
	}
	if c := Compare(base, slow); verdict(c, "p50") != Worse || verdict(c, "p99") != Worse || verdict(c, "good_rate") != Noise || !c.Worse() {
		t.Errorf("twice as slow gave %+v", c)
	}
	if c := Compare(slow, base); verdict(c, "p50") != Better || c.Worse() {
		t.Errorf("twice as fast gave %+v", c)
	}
	if c := Compare(base, run(20*ms, 1, 300*ms)); verdict(c, "p50") != Unclear || len(c.Notes) == 0 {
		t.Errorf("a moment's run gave %+v", c)
	}
}
