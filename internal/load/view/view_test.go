package view

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/capture"
	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

// stormy is a run in which every fourth request is refused.
func stormy(t *testing.T) (r *load.Result) {
	synctest.Test(t, func(t *testing.T) {
		target := load.Func("shop", func(_ context.Context, seq int64) load.Outcome {
			if seq%4 == 0 {
				time.Sleep(time.Millisecond)
				return load.Outcome{Cause: "status_503", Rejected: true, Status: 503}
			}
			time.Sleep(20 * time.Millisecond)
			return load.Outcome{Status: 200}
		})
		target.Routes, target.Route = []string{"GET /a", "GET /b"}, func(seq int64) int { return int(seq % 2) }
		slo, _ := load.ParseSLO("p99<50ms,errors<1%")
		var err error
		r, err = load.Run(t.Context(), target, load.Plan{Rate: load.Steady(200, 4*time.Second), Storm: &load.Storm{Factor: 3, At: 1, Seconds: 1}, SLO: slo})
		if err != nil {
			t.Fatal(err)
		}
	})
	r.Generator.CPUSeconds, r.Generator.PeakInFlight = 0.5, 10
	return r
}

func TestSummary(t *testing.T) {
	const want = `shop: 4 s, open, 200/s, with 3x for 1 s from 1 s

Requests   1,200 scheduled: 1,200 answered (900 good), 0 failed, 0 timed out, 0 never sent
Rate       300/s offered, 299/s answered, 224/s good
Status     200: 900; 503: 300
Generator  0.5 s of CPU, at most 10 under way, sent 0 ms late at p99

Latency  requests    p50    p90    p99  p99.9    max
good          900  20 ms  20 ms  20 ms  20 ms  20 ms
failed        300   1 ms   1 ms   1 ms   1 ms   1 ms
overall     1,200  20 ms  20 ms  20 ms  20 ms  20 ms

Errors      requests  share
status_503       300    25%

Route   requests  errors    p50    p99    max
GET /a       600     300  20 ms  20 ms  20 ms
GET /b       600       0  20 ms  20 ms  20 ms

Recovery: 0 s. The target was well as soon as the storm ended.

SLO missed: p99<50ms met (20 ms), errors<1% missed (25%)
`
	var got strings.Builder
	if Summary(&got, stormy(t)); got.String() != want {
		t.Errorf("got\n%s", &got)
	}
}

func TestChartsShareTheTimeAxis(t *testing.T) {
	r := stormy(t)
	r.Runtime = &capture.Trend{
		Heap: []capture.HeapSample{{At: 0, GCCycles: 10}, {At: 2, GCCycles: 16, Bytes: 3 << 20}},
		CPU:  []capture.CPUSample{{At: 0.5, Cores: 0.4}},
	}
	got := map[string]float64{}
	for _, chart := range timeCharts(r) {
		if chart.X.Max != r.ReplySeconds || !slices.Equal(chart.Bands, []report.Band{{Name: "storm", From: 1, To: 2}}) {
			t.Errorf("%s ends at %g, with %v", chart.Title, chart.X.Max, chart.Bands)
		}
		for _, line := range chart.Lines {
			got[line.Name] = math.Round(10*line.Points[min(5, len(line.Points)-1)].Y) / 10 // in the storm
		}
	}
	for name, want := range map[string]float64{"p99": 20.1, "offered": 600, "failed a check": 148, "cycles": 3, "in use": 3, "all": 0.4} {
		if math.Abs(got[name]-want) > want/30 {
			t.Errorf("%s is %g, want %g", name, got[name], want)
		}
	}
}

func TestEmptyRunHasAPage(t *testing.T) {
	var page strings.Builder
	if err := Page(&load.Result{Capacity: &load.Capacity{}}).Write(&page); err != nil || strings.Contains(page.String(), "NaN") {
		t.Errorf("got %v, and\n%s", err, &page)
	}
}

func TestLiveRedrawsInPlace(t *testing.T) {
	var screen strings.Builder
	live := Live{Terminal: &screen, Width: func() int { return 30 }}
	live.Show(load.Progress{})
	screen.Reset()
	live.Show(load.Progress{Phase: "warming up", Done: 0.1, Rate: 1500, InFlight: 3, Latency: load.Percentiles{P50: 1, P99: 12}})
	live.Clear()
	const erase = "\r\x1b[4A\x1b[J"
	want := erase + "warming up             ━━━━╌╌\nanswered       1,500/s ▁█\np99              12 ms ▁█\np50               1 ms 3 unde\n" + erase
	if screen.String() != want {
		t.Errorf("got %q, want %q", screen.String(), want)
	}
}
