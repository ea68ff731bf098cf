// Package view shows load tests to people: live, as a summary, and as a page.
package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

var percentileNames = []string{"p50", "p90", "p99", "p99.9", "max"}

func percentileCells(p load.Percentiles) (cells []string) {
	for _, ms := range []float64{p.P50, p.P90, p.P99, p.P999, p.Max} {
		cells = append(cells, load.FormatMillis(ms))
	}
	return cells
}

func describe(r *load.Result) string {
	text := fmt.Sprintf("%s s, %v", report.Number(r.Seconds), r.Test)
	if r.Tape != nil {
		text += ", from a tape of " + load.FormatCount(r.Tape.Requests)
	}
	if r.Interrupted {
		text += " (interrupted)"
	}
	return text
}

func accounts(r *load.Result) string {
	return fmt.Sprintf("%s scheduled: %s answered (%s good), %s failed, %s timed out, %s never sent",
		load.FormatCount(r.Requests), load.FormatCount(r.Answered), load.FormatCount(r.OK),
		load.FormatCount(r.Failed), load.FormatCount(r.TimedOut), load.FormatCount(r.NeverSent))
}

func statuses(r *load.Result) string {
	var parts []string
	for _, status := range slices.Sorted(maps.Keys(r.Status)) {
		parts = append(parts, fmt.Sprintf("%d: %s", status, load.FormatCount(r.Status[status])))
	}
	return cmp.Or(strings.Join(parts, "; "), "none")
}

func generator(r *load.Result) string {
	g := &r.Generator
	text := fmt.Sprintf("%s s of CPU, at most %s under way", report.Number(g.CPUSeconds), load.FormatCount(g.PeakInFlight))
	if g.Lags.Count() > 0 {
		text += ", sent " + load.FormatMillis(g.Lag.P99) + " late at p99"
	}
	return text
}

func latencyTable(r *load.Result) report.Table {
	t := report.Table{Columns: report.Numbers("Latency", append([]string{"requests"}, percentileNames...)...)}
	row := func(name string, n int64, p load.Percentiles) {
		t.Rows = append(t.Rows, append([]string{name, load.FormatCount(n)}, percentileCells(p)...))
	}
	if r.OK > 0 {
		row("good", r.OK, r.GoodLatency)
	}
	if r.OK < r.Requests {
		row("failed", r.Requests-r.OK, r.FailedLatency)
	}
	if len(t.Rows) == 2 {
		row("overall", r.Requests, r.Latency)
	}
	return t
}

func causesOf(r *load.Result) []load.Cause {
	return slices.SortedFunc(maps.Keys(r.Errors), func(a, b load.Cause) int {
		return cmp.Or(cmp.Compare(r.Errors[b], r.Errors[a]), cmp.Compare(a, b))
	})
}

func errorTable(r *load.Result) report.Table {
	t := report.Table{Columns: append(report.Numbers("Errors", "requests", "share"), report.Column{})}
	for _, cause := range causesOf(r) {
		n := r.Errors[cause]
		t.Rows = append(t.Rows, []string{string(cause), load.FormatCount(n), load.FormatShare(float64(n) / float64(r.Requests)), r.ErrorExamples[cause]})
	}
	return t
}

func routeTable(routes []load.Route) report.Table {
	t := report.Table{Columns: report.Numbers("Route", "requests", "errors", "p50", "p99", "max")}
	for _, route := range routes {
		t.Rows = append(t.Rows, []string{
			route.Name, load.FormatCount(route.Requests), load.FormatCount(route.Requests - route.OK),
			load.FormatMillis(route.Latency.P50), load.FormatMillis(route.Latency.P99), load.FormatMillis(route.Latency.Max),
		})
	}
	return t
}

func trialsOf(c *load.Capacity) []load.Trial {
	return slices.SortedStableFunc(slices.Values(c.Trials), func(a, b load.Trial) int { return cmp.Compare(a.Rate, b.Rate) })
}

func trialTable(c *load.Capacity) report.Table {
	t := report.Table{Columns: append(report.Numbers("Rate tried", "for", "good", "errors", "p50", "p99"), report.Column{})}
	for _, trial := range trialsOf(c) {
		verdict := "held"
		if trial.Missed != "" {
			verdict = "missed, " + trial.Missed
		}
		t.Rows = append(t.Rows, []string{
			load.FormatRate(trial.Rate), load.FormatSeconds(trial.Seconds), load.FormatRate(trial.Good), load.FormatShare(trial.ErrorShare),
			load.FormatMillis(trial.Latency.P50), load.FormatMillis(trial.Latency.P99), verdict,
		})
	}
	return t
}
