package check

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

// mostShown bounds a list in the evidence. The facts have all of it.
const mostShown = 10

func (f *Finding) showRest(all int) {
	if all > mostShown {
		f.show("and %d more, which --json lists", all-mostShown)
	}
}

// WriteText writes the report for a terminal.
func (r *Report) WriteText(w io.Writer) {
	heading := r.Target
	if s := r.Facts.Server; s != nil {
		heading += fmt.Sprintf(": PostgreSQL %s, for role %s", s.Version, s.Role)
	}
	if b := r.Facts.Bouncer; b != nil {
		heading += ", behind pgbouncer " + b.Version
	}
	fmt.Fprintf(w, "%s\n\n", heading)

	labels := map[Status]string{OK: "ok", Warning: "warning", Failed: "FAILED", Unexamined: "not examined"}
	counts := map[Status]int{}
	for _, f := range r.Findings {
		counts[f.Status]++
		paragraph(w, labels[f.Status], "", f.Summary)
		for _, line := range f.Evidence {
			paragraph(w, "", "- ", line)
		}
		if f.Mend != "" {
			paragraph(w, "", "", "Mend: "+f.Mend)
		}
	}
	fmt.Fprintf(w, "\n%d failed, %s, %d ok, %d not examined\n", counts[Failed], count(counts[Warning], "warning"), counts[OK], counts[Unexamined])
}

func paragraph(w io.Writer, label, bullet, words string) {
	const labelWidth, width = 14, 106
	for line := range strings.Lines(text.WrapSoft(words, width-len(bullet))) {
		fmt.Fprintf(w, "%-*s%s%s\n", labelWidth, label, bullet, strings.TrimRight(line, " \n"))
		label, bullet = "", strings.Repeat(" ", len(bullet))
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return load.FormatCount(n) + " " + noun
}

func seconds(s float64) string {
	if s >= time.Minute.Seconds() {
		return (time.Duration(s) * time.Second).String()
	}
	return load.FormatMillis(1000 * s)
}

func size(bytes int64) string { return report.Size(float64(bytes)) }
