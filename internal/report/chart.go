package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Chart is lines over two axes.
type Chart struct {
	Title string
	X, Y  Axis
	Lines []Line
	Bands []Band
}

// A Line joins its points, in order. A Y that is NaN leaves a gap.
type Line struct {
	Name   string
	Tone   Tone
	Dashed bool
	Points []Point
}

// A Point is one of a line's.
type Point struct{ X, Y float64 }

// A Band shades a stretch of X.
type Band struct {
	Name     string
	From, To float64
}

// A drawing is a chart laid out. Every place is a percentage of the plot, from
// its top left, so the browser can stretch it while the labels keep their size.
type drawing struct {
	X, Y    []tick
	Lines   []path
	Bands   []span
	Readout []span // the values at each X, for the pointer to bring up
}

type path struct{ Name, Class, Line, Dots string }

type span struct {
	Text        string
	Left, Width float64
}

func draw(c Chart) drawing {
	var xs, ys []float64
	for _, line := range c.Lines {
		for _, p := range line.Points {
			if finite(p.Y) {
				xs, ys = append(xs, p.X), append(ys, p.Y)
			}
		}
	}
	x, y := c.X.fit(xs), c.Y.fit(ys)
	d := drawing{X: x.ticks(), Y: y.ticks(), Readout: c.readout(x, y, xs)}
	colours := 0
	for _, line := range c.Lines {
		p := line.trace(x, y)
		if p.Class = string(line.Tone); line.Tone == "" {
			p.Class = fmt.Sprint("c", colours%4)
			colours++
		}
		if line.Dashed {
			p.Class += " dashed"
		}
		d.Lines = append(d.Lines, p)
	}
	for _, band := range c.Bands {
		d.Bands = append(d.Bands, span{band.Name, x.place(band.From), hundredths(x.place(band.To) - x.place(band.From))})
	}
	return d
}

// trace puts a dot on each point of a sparse line, and on any that has no neighbour.
func (l *Line) trace(x, y scale) path {
	const sparse = 20
	shown := func(i int) bool {
		return i >= 0 && i < len(l.Points) && finite(l.Points[i].Y) && x.holds(l.Points[i].X)
	}
	var line, dots strings.Builder
	for i, p := range l.Points {
		if !shown(i) {
			continue
		}
		at := fmt.Sprintf("%g %g", x.place(p.X), hundredths(100-y.place(p.Y)))
		if shown(i - 1) {
			line.WriteString("L" + at)
		} else {
			line.WriteString("M" + at)
		}
		if len(l.Points) <= sparse && !l.Dashed || !shown(i-1) && !shown(i+1) {
			dots.WriteString("M" + at + "h0")
		}
	}
	return path{Name: l.Name, Line: line.String(), Dots: dots.String()}
}

func (c *Chart) readout(x, y scale, xs []float64) (spans []span) {
	values := map[float64]string{}
	for _, line := range c.Lines {
		for _, p := range line.Points {
			if finite(p.Y) {
				values[p.X] += "\n" + line.Name + ": " + y.Format(p.Y)
			}
		}
	}
	slices.Sort(xs)
	xs = slices.DeleteFunc(slices.Compact(xs), func(v float64) bool { return !x.holds(v) })
	left := 0.0
	for i, v := range xs {
		right := 100.0
		if i+1 < len(xs) {
			right = hundredths((x.place(v) + x.place(xs[i+1])) / 2)
		}
		spans, left = append(spans, span{x.Format(v) + values[v], left, hundredths(right - left)}), right
	}
	return spans
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func hundredths(v float64) float64 { return math.Round(v*100) / 100 }
