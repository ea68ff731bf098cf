package view

import (
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

// Summary writes a result for a terminal. The verdicts come last, where the eye lands.
func Summary(w io.Writer, r *load.Result) {
	const mostRoutes = 20
	fmt.Fprintf(w, "%s: %s\n\n", report.Printable(r.Target), describe(r))
	fmt.Fprintf(w, "Requests   %s\n", accounts(r))
	fmt.Fprintf(w, "Rate       %s offered, %s answered, %s good\n", load.FormatRate(r.Rates.Offered), load.FormatRate(r.Rates.Answered), load.FormatRate(r.Rates.Good))
	fmt.Fprintf(w, "Status     %s\n", statuses(r))
	fmt.Fprintf(w, "Generator  %s\n", generator(r))

	routes := routeTable(r.Routes[:min(len(r.Routes), mostRoutes)])
	if more := len(r.Routes) - mostRoutes; more > 0 {
		routes.Rows = append(routes.Rows, []string{fmt.Sprintf("and %d more, in --json and --report", more)})
	}
	tables := []report.Table{latencyTable(r), errorTable(r), routes}
	if r.Capacity != nil {
		tables = append(tables, trialTable(r.Capacity))
	}
	for _, t := range tables {
		if len(t.Rows) > 0 {
			fmt.Fprintln(w)
			t.WriteText(w)
		}
	}
	writeNotes(w, notes(r))
}

func writeNotes(w io.Writer, notes []report.Note) {
	for _, note := range notes {
		fmt.Fprintln(w)
		note.WriteText(w)
	}
}

// Comparison writes what changed, for a terminal.
func Comparison(w io.Writer, c *load.Comparison) {
	verdicts := map[string]string{
		load.Better: "better", load.Worse: "worse", load.Noise: "within noise", load.Unclear: "unclear; run for longer",
	}
	t := report.Table{Columns: append(report.Numbers("", "before", "after", "change", "noise"), report.Column{})}
	for _, change := range c.Changes {
		name, format := change.Figure, load.FormatMillis
		switch name {
		case "capacity":
			format = load.FormatRate
		case "good_rate":
			name, format = "good rate", load.FormatRate
		case "error_share":
			name, format = "errors", load.FormatShare
		case "p999":
			name = "p99.9"
		}
		t.Rows = append(t.Rows, []string{name, format(change.Before), format(change.After), relative(change), "±" + format(change.Noise), verdicts[change.Verdict]})
	}
	t.WriteText(w)
	var notes []report.Note
	for _, text := range c.Notes {
		notes = append(notes, report.Note{Title: "Note", Text: text})
	}
	writeNotes(w, notes)
}

func relative(c load.Change) string {
	if c.Before == 0 {
		return ""
	}
	return fmt.Sprintf("%+.1f%%", 100*(c.After/c.Before-1))
}
