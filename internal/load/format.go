package load

import (
	"fmt"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/report"
)

// FormatMillis spells a time, such as "12.3 ms" or "1.5 s".
func FormatMillis(ms float64) string {
	if ms >= 999.5 {
		return FormatSeconds(ms / 1000)
	}
	return report.Number(ms) + " ms"
}

// FormatRate spells requests a second.
func FormatRate(rate float64) string { return report.Number(rate) + "/s" }

// FormatShare spells a part of 1 as a percentage.
func FormatShare(share float64) string { return report.Number(100*share) + "%" }

// FormatCount spells a whole number.
func FormatCount[N int | int64](n N) string { return report.Number(float64(n)) }

// FormatSeconds spells a length of time that is given in seconds.
func FormatSeconds(s float64) string { return report.Number(s) + " s" }

func (t Test) String() string {
	var parts []string
	for _, stage := range t.Rate {
		text := FormatRate(stage.To)
		if stage.From != stage.To {
			text = report.Number(stage.From) + " to " + text
		}
		if len(t.Rate) > 1 {
			text += " for " + FormatSeconds(stage.Seconds)
		}
		parts = append(parts, text)
	}
	text := "open, " + strings.Join(parts, ", then ")
	switch {
	case t.Clients == 1:
		text = "closed, 1 client"
	case t.Clients > 1:
		text = "closed, " + FormatCount(t.Clients) + " clients"
	case len(parts) == 0:
		text = "mixed"
	case t.Poisson:
		text += ", Poisson"
	}
	if s := t.Storm; s != nil {
		text += fmt.Sprintf(", with %gx for %s from %s", s.Factor, FormatSeconds(s.Seconds), FormatSeconds(s.At))
	}
	if t.Runs > 1 {
		text += fmt.Sprintf(", merged from %d runs", t.Runs)
	}
	return text
}
