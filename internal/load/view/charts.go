package view

import (
	"math"
	"slices"
	"strconv"

	"github.com/evenkeel-go/evenkeel/internal/capture"
	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

var (
	latencyAxis = report.Axis{Format: load.FormatMillis, Wide: true}
	rateAxis    = report.Axis{Format: load.FormatRate}
)

// timeCharts returns charts that share one axis of time.
func timeCharts(r *load.Result) []report.Chart {
	step := r.Timeline.Step().Seconds()
	line := func(name string, tone report.Tone, figure func(*load.Interval) float64) report.Line {
		l := report.Line{Name: name, Tone: tone}
		for i := range r.Timeline.Intervals {
			l.Points = append(l.Points, report.Point{X: (float64(i) + 0.5) * step, Y: figure(&r.Timeline.Intervals[i])})
		}
		return l
	}
	ifAny := func(i *load.Interval, v float64) float64 {
		if i.Requests == 0 {
			return math.NaN()
		}
		return v
	}
	offered := line("offered", report.Quiet, func(i *load.Interval) float64 { return float64(i.Requests) / step })
	slowest := line("max", report.Quiet, func(i *load.Interval) float64 { return ifAny(i, i.Latency.Max) })
	offered.Dashed, slowest.Dashed = true, true
	charts := []report.Chart{
		{Title: "Latency", Y: latencyAxis, Lines: []report.Line{
			line("p50", "", func(i *load.Interval) float64 { return ifAny(i, i.Latency.P50) }),
			line("p99", "", func(i *load.Interval) float64 { return ifAny(i, i.Latency.P99) }),
			slowest,
		}},
		{Title: "Rate", Y: rateAxis, Lines: []report.Line{
			line("answered", "", func(i *load.Interval) float64 { return float64(i.Replies) / step }),
			line("good", report.Good, func(i *load.Interval) float64 { return float64(i.GoodReplies) / step }),
			offered,
		}},
		{Title: "Errors", Y: rateAxis, Lines: thoseAboveZero(
			line("failed a check", report.Bad, func(i *load.Interval) float64 { return float64(i.Answered-i.OK) / step }),
			line("failed", "", func(i *load.Interval) float64 { return float64(i.Failed) / step }),
			line("timed out", "", func(i *load.Interval) float64 { return float64(i.TimedOut) / step }),
			line("never sent", "", func(i *load.Interval) float64 { return float64(i.NeverSent) / step }),
		)},
	}
	charts = append(charts, runtimeCharts(r.Runtime)...)
	for i := range charts {
		// It ends with the last reply, so that an interval which has barely begun shows no false drop.
		charts[i].X = report.Axis{Format: load.FormatSeconds, Max: max(r.Seconds, r.ReplySeconds, step/2)}
		if s := r.Recovery; s != nil {
			charts[i].Bands = []report.Band{{Name: "storm", From: s.SurgeFrom, To: s.SurgeTo}}
		}
	}
	return charts
}

// thoseAboveZero leaves out lines that would only hide each other along the axis.
func thoseAboveZero(lines ...report.Line) []report.Line {
	none := report.Line{Name: "none", Tone: report.Good, Points: lines[0].Points}
	lines = slices.DeleteFunc(lines, func(l report.Line) bool {
		return !slices.ContainsFunc(l.Points, func(p report.Point) bool { return p.Y > 0 })
	})
	if len(lines) == 0 {
		return []report.Line{none}
	}
	return lines
}

func runtimeCharts(t *capture.Trend) (charts []report.Chart) {
	if t == nil {
		return nil
	}
	heap, goal, cycles := report.Line{Name: "in use"}, report.Line{Name: "goal", Tone: report.Quiet, Dashed: true}, report.Line{Name: "cycles"}
	for i, s := range t.Heap {
		heap.Points = append(heap.Points, report.Point{X: s.At, Y: float64(s.Bytes) / (1 << 20)})
		goal.Points = append(goal.Points, report.Point{X: s.At, Y: float64(s.GoalBytes) / (1 << 20)})
		if last := t.Heap[max(i-1, 0)]; s.At > last.At && s.GCCycles >= last.GCCycles { // they start again with the program
			cycles.Points = append(cycles.Points, report.Point{X: (s.At + last.At) / 2, Y: float64(s.GCCycles-last.GCCycles) / (s.At - last.At)})
		}
	}
	if len(t.Heap) > 0 {
		mebibytes := report.Axis{Format: func(v float64) string { return report.Number(v) + " MiB" }}
		charts = append(charts,
			report.Chart{Title: "Target's GC cycles", Y: rateAxis, Lines: []report.Line{cycles}},
			report.Chart{Title: "Target's heap", Y: mebibytes, Lines: []report.Line{heap, goal}})
	}
	all, collector := report.Line{Name: "all"}, report.Line{Name: "collector"}
	for _, s := range t.CPU {
		all.Points = append(all.Points, report.Point{X: s.At, Y: s.Cores})
		collector.Points = append(collector.Points, report.Point{X: s.At, Y: s.GCCores})
	}
	if len(t.CPU) > 0 {
		charts = append(charts, report.Chart{Title: "Target's CPU, of one core", Y: report.Axis{Format: load.FormatShare}, Lines: []report.Line{all, collector}})
	}
	return charts
}

// percentileChart spreads the tail out: each step along it is one more nine.
func percentileChart(r *load.Result) report.Chart {
	const perNine = 20
	percentile := func(nines float64) float64 { return 100 * (1 - math.Pow(10, -nines)) }
	chart := report.Chart{Title: "Latency by percentile", Y: latencyAxis, X: report.Axis{
		Max: min(max(math.Ceil(math.Log10(float64(r.Requests))), 2), 5),
		Format: func(nines float64) string {
			return "p" + strconv.FormatFloat(percentile(nines), 'g', 2+int(math.Max(math.Ceil(nines), 1)), 64)
		},
	}}
	for nines := 0.0; nines <= chart.X.Max; nines++ {
		chart.X.Ticks = append(chart.X.Ticks, nines)
	}
	curve := func(name string, tone report.Tone, h load.Histogram) {
		l := report.Line{Name: name, Tone: tone}
		for i := range int(chart.X.Max*perNine) + 1 {
			nines := float64(i) / perNine
			l.Points = append(l.Points, report.Point{X: nines, Y: load.Millis(h.At(percentile(nines)))})
		}
		if h.Count() > 0 {
			chart.Lines = append(chart.Lines, l)
		}
	}
	curve("good", report.Good, r.Histograms.Good)
	curve("failed", report.Bad, r.NotGood())
	return chart
}

func capacityChart(c *load.Capacity) report.Chart {
	p50, p99 := report.Line{Name: "p50"}, report.Line{Name: "p99"}
	for _, trial := range trialsOf(c) {
		p50.Points = append(p50.Points, report.Point{X: trial.Rate, Y: trial.Latency.P50})
		p99.Points = append(p99.Points, report.Point{X: trial.Rate, Y: trial.Latency.P99})
	}
	chart := report.Chart{Title: "Latency against rate", X: rateAxis, Y: latencyAxis, Lines: []report.Line{p50, p99}}
	if c.Rate > 0 {
		chart.Bands = []report.Band{{Name: "within the SLO", To: c.Rate}}
	}
	return chart
}
