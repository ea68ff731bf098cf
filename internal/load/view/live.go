package view

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/load"
)

const liveHistory = 40

// Live redraws a few lines of a terminal while a test runs.
type Live struct {
	Terminal io.Writer
	Width    func() int

	drawn        int // lines on the screen
	rates, tails []float64
}

// Show draws the latest look at the test.
func (l *Live) Show(p load.Progress) {
	remember := func(history []float64, v float64) []float64 {
		return append(history[max(len(history)+1-liveHistory, 0):], v)
	}
	l.rates, l.tails = remember(l.rates, p.Rate), remember(l.tails, p.Latency.P99)
	done := int(p.Done * liveHistory)
	l.draw(
		fmt.Sprintf("%-22s %s%s %v", cmp.Or(p.Phase, "running"), strings.Repeat("━", done), strings.Repeat("╌", liveHistory-done), p.Elapsed.Truncate(time.Second)),
		fmt.Sprintf("answered %13s %s", load.FormatRate(p.Rate), sparkline(l.rates)),
		fmt.Sprintf("p99      %13s %s", load.FormatMillis(p.Latency.P99), sparkline(l.tails)),
		fmt.Sprintf("p50      %13s %s under way, %s failed", load.FormatMillis(p.Latency.P50), load.FormatCount(p.InFlight), load.FormatCount(p.Errors)),
	)
}

// Clear takes the view off the screen.
func (l *Live) Clear() { l.draw() }

// draw cuts lines to the terminal's width: one that wrapped would throw out the count.
func (l *Live) draw(lines ...string) {
	var screen strings.Builder
	if l.drawn > 0 {
		fmt.Fprintf(&screen, "\r\x1b[%dA\x1b[J", l.drawn) // up, and erase all below
	}
	width := max(l.Width()-1, 0)
	for _, line := range lines {
		fmt.Fprintf(&screen, "%.*s\n", width, line)
	}
	l.drawn = len(lines)
	_, _ = io.WriteString(l.Terminal, screen.String()) // the test goes on unseen
}

func sparkline(values []float64) string {
	levels, top := []rune("▁▂▃▄▅▆▇█"), cmp.Or(slices.Max(values), 1)
	var line strings.Builder
	for _, v := range values {
		line.WriteRune(levels[int(math.Round(v/top*float64(len(levels)-1)))])
	}
	return line.String()
}
