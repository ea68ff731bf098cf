package measure

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"slices"
)

// A Side is one contender's figures.
type Side struct {
	Name   string
	Series Series
	Ours   bool
}

// A Chart is a bar for each side: its median, with the range of its rounds.
type Chart struct {
	File, Title, Unit string // File has no folder or suffix
	MoreIsBetter      bool
	Sides             []Side
}

// Chart draws one at the end, if -charts asks for them and it has sides to compare.
func (c *Scorecard) Chart(chart Chart) {
	if len(chart.Sides) > 1 {
		c.charts = append(c.charts, chart)
	}
}

func (c *Scorecard) drawCharts() error {
	if c.chartDir == "" {
		return nil
	}
	for _, chart := range c.charts {
		if err := os.WriteFile(filepath.Join(c.chartDir, chart.File+".svg"), chart.svg(), 0o644); err != nil {
			return err
		}
		c.Printf("\n![%s](%s/%s.svg)\n", chart.Title, filepath.Base(c.chartDir), chart.File)
	}
	return nil
}

const chartHead = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[2]d" width="%[1]d" height="%[2]d" font-family="system-ui, sans-serif" font-size="13">
<style>
.paper { fill: #fff } text { fill: #19202a } .quiet { fill: #5d6878 } .ours { fill: #1668c9 } .peer { fill: #aab4c2 } path { stroke: #19202a }
@media (prefers-color-scheme: dark) { .paper { fill: #12161c } text { fill: #e5eaf1 } .quiet { fill: #9aa6b6 } .ours { fill: #62a9ff } .peer { fill: #4b586a } path { stroke: #e5eaf1 } }
</style>
<rect class="paper" width="100%%" height="100%%" rx="6"/>
<text x="12" y="22" font-weight="600">%[3]s <tspan class="quiet" font-weight="400">(%[4]s is better)</tspan></text>
`

// svg puts the best first, whoever that is, on a scale from zero.
func (c Chart) svg() []byte {
	const width, top, row, perLetter, valueRoom = 640, 36, 24, 7.2, 90
	sides := slices.SortedStableFunc(slices.Values(c.Sides), func(a, b Side) int { return cmp.Compare(a.Series.Median(), b.Series.Median()) })
	better := "less"
	if c.MoreIsBetter {
		better = "more"
		slices.Reverse(sides)
	}
	var left, most float64
	for _, s := range sides {
		left, most = max(left, 24+perLetter*float64(len(s.Name))), max(most, slices.Max(s.Series))
	}
	x := func(figure float64) float64 { return left + figure/cmp.Or(most, 1)*(width-left-valueRoom) }

	var svg bytes.Buffer
	fmt.Fprintf(&svg, chartHead, width, top+row*len(sides)+8, html.EscapeString(c.Title), better)
	for i, s := range sides {
		y, class := top+i*row, "peer"
		if s.Ours {
			class = "ours"
		}
		median, low, high := x(s.Series.Median()), x(slices.Min(s.Series)), x(slices.Max(s.Series))
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d" text-anchor="end">%s</text><rect class="%s" x="%.0f" y="%d" width="%.1f" height="16" rx="2"/>`,
			left-8, y+13, html.EscapeString(s.Name), class, left, y, max(median-left, 1))
		if high-low >= 1 {
			fmt.Fprintf(&svg, `<path d="M%.1f %dv6m0-3H%.1fm0-3v6"/>`, low, y+5, high)
		}
		fmt.Fprintf(&svg, `<text x="%.0f" y="%d">%s</text>`+"\n", high+8, y+13, html.EscapeString(digits(s.Series.Median())+c.Unit))
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}
