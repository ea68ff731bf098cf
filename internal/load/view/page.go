package view

import (
	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

// Page lays a result out as a report.
func Page(r *load.Result) *report.Page {
	page := &report.Page{
		Title:    "Load test of " + r.Target,
		Subtitle: describe(r) + ". Started " + r.Started.UTC().Format("2006-01-02 15:04:05 UTC") + ".",
		Sections: []report.Section{{
			Figures: []report.Figure{
				{Label: "Offered", Value: load.FormatRate(r.Rates.Offered)},
				{Label: "Answered", Value: load.FormatRate(r.Rates.Answered)},
				{Label: "Good", Value: load.FormatRate(r.Rates.Good)},
				{Label: "Errors", Value: load.FormatShare(r.ErrorShare())},
				{Label: "p50", Value: load.FormatMillis(r.Latency.P50)},
				{Label: "p99", Value: load.FormatMillis(r.Latency.P99)},
			},
			Notes: notes(r),
		}},
	}
	add := func(s report.Section) { page.Sections = append(page.Sections, s) }
	if c := r.Capacity; c != nil {
		add(report.Section{
			Title: "The search", Text: "The rest of this page is of its last run.",
			Charts: []report.Chart{capacityChart(c)}, Tables: []report.Table{trialTable(c)},
		})
	}
	add(report.Section{
		Title: "Over time", Text: "Latency and errors stand at the time that their requests were due. Point at a chart for its figures.",
		Charts: timeCharts(r),
	})
	add(report.Section{Title: "Percentiles", Charts: []report.Chart{percentileChart(r)}, Tables: []report.Table{latencyTable(r)}})
	requests := report.Section{Title: "Requests", Text: accounts(r) + ". Status " + statuses(r) + ". Generator: " + generator(r) + "."}
	for _, t := range []report.Table{errorTable(r), routeTable(r.Routes)} {
		if len(t.Rows) > 0 {
			requests.Tables = append(requests.Tables, t)
		}
	}
	add(requests)
	return page
}
