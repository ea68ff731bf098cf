package tune

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

// A test is the closed or the open one, as it is shown.
type test struct {
	name, title string
	of          func(Size) *Measure
}

func (r *Result) tests() []test {
	tests := []test{{"closed", "Closed: every connection is kept busy", func(s Size) *Measure { return s.Closed }}}
	if r.Rate > 0 {
		title := "Open: " + load.FormatRate(r.Rate) + " arrive at random, and the wait for a connection counts"
		tests = append(tests, test{"open", title, func(s Size) *Measure { return s.Open }})
	}
	return tests
}

func (r *Result) describe() string {
	text := report.Number(r.Seconds) + " s for each test of each size"
	if r.Tape != nil {
		text += fmt.Sprintf(", from a tape of %s rows (%s distinct)", load.FormatCount(r.Tape.Requests), load.FormatCount(r.Tape.Distinct))
	}
	return text
}

func (r *Result) notes() []report.Note {
	notes := []report.Note{{Tone: report.Bad, Title: "No size is recommended", Text: r.Reason}}
	if r.Recommended > 0 {
		notes[0] = report.Note{Tone: report.Good, Title: fmt.Sprint("Recommended pool size ", r.Recommended), Text: r.Reason + " That is for all replicas together."}
	}
	for _, warning := range r.Warnings {
		notes = append(notes, report.Note{Tone: report.Warning, Title: "Warning", Text: warning})
	}
	return notes
}

// table has a bar beside each throughput and p99, if they are to be plotted in it.
func (r *Result) table(t test, plotted bool) report.Table {
	var fastest, slowest float64
	for _, s := range r.Sizes {
		if m := t.of(s); m != nil {
			fastest, slowest = max(fastest, m.Throughput), max(slowest, m.P99)
		}
	}
	number := func(name string) report.Column { return report.Column{Name: name, Numeric: true} }
	table := report.Table{Columns: []report.Column{number("Pool"), number("throughput"), number("p50"), number("p99"), number("failed")}}
	if plotted {
		table.Columns = []report.Column{number("Pool"), number("throughput"), {}, number("p50"), number("p99"), {}, number("failed"), {}}
	}
	for _, s := range r.Sizes {
		m := t.of(s)
		if m == nil {
			continue
		}
		row := []string{strconv.Itoa(s.Size), load.FormatRate(m.Throughput), load.FormatMillis(m.P50), load.FormatMillis(m.P99), load.FormatShare(m.failedShare())}
		if plotted {
			row = []string{row[0], row[1], bar(m.Throughput, fastest), row[2], row[3], bar(m.P99, slowest), row[4], map[bool]string{true: "◀"}[s.Size == r.Recommended]}
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// bar draws a value to an eighth of a character.
func bar(value, most float64) string {
	const width = 20
	if value <= 0 {
		return ""
	}
	eighths := max(int(math.Round(8*width*value/most)), 1)
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// WriteText plots the result for a terminal.
func (r *Result) WriteText(w io.Writer) {
	fmt.Fprintf(w, "%s: %s\n\n", r.Target, r.describe())
	for _, t := range r.tests() {
		fmt.Fprintln(w, t.title)
		r.table(t, true).WriteText(w)
		fmt.Fprintln(w)
	}
	for _, note := range r.notes() {
		note.WriteText(w)
	}
}

// Page lays the result out as a report.
func (r *Result) Page() *report.Page {
	top := report.Section{Notes: r.notes()}
	for _, s := range r.Sizes {
		if s.Size == r.Recommended {
			top.Figures = []report.Figure{
				{Label: "Pool size", Value: strconv.Itoa(s.Size)},
				{Label: "Top speed", Value: load.FormatRate(s.Closed.Throughput)},
				{Label: "p99 at " + load.FormatRate(r.Rate), Value: load.FormatMillis(s.Open.P99)},
			}
		}
	}
	page := &report.Page{
		Title:    "Pool sizes for " + r.Target,
		Subtitle: r.describe() + ". Started " + r.Started.Format("2006-01-02 15:04:05 UTC") + ".",
		Sections: []report.Section{top, {Title: "By the size of the pool", Charts: []report.Chart{
			r.chart("Throughput", report.Axis{Format: load.FormatRate}, func(m *Measure) float64 { return m.Throughput }),
			r.chart("p99", report.Axis{Format: load.FormatMillis, Wide: true}, func(m *Measure) float64 { return m.P99 }),
		}}},
	}
	for _, t := range r.tests() {
		page.Sections = append(page.Sections, report.Section{Title: t.title, Tables: []report.Table{r.table(t, false)}})
	}
	return page
}

// chart spaces the sizes evenly, since they usually double.
func (r *Result) chart(title string, y report.Axis, figure func(*Measure) float64) report.Chart {
	const mostTicks = 12
	c := report.Chart{Title: title, Y: y, X: report.Axis{
		Max:    float64(len(r.Sizes)),
		Format: func(x float64) string { return strconv.Itoa(r.Sizes[int(x)].Size) },
	}}
	for i, s := range r.Sizes {
		if i%(1+(len(r.Sizes)-1)/mostTicks) == 0 {
			c.X.Ticks = append(c.X.Ticks, float64(i)+0.5)
		}
		if s.Size == r.Recommended {
			c.Bands = []report.Band{{Name: "best", From: float64(i), To: float64(i + 1)}}
		}
	}
	for _, t := range r.tests() {
		line := report.Line{Name: t.name}
		for i, s := range r.Sizes {
			if m := t.of(s); m != nil {
				line.Points = append(line.Points, report.Point{X: float64(i) + 0.5, Y: figure(m)})
			}
		}
		c.Lines = append(c.Lines, line)
	}
	return c
}
