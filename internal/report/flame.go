package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

const (
	narrowestBar = 0.25 // percent
	deepestBar   = 128
)

// A Flame is a flame graph: a tree of calls, each as wide as all that is under it.
type Flame struct {
	Title  string
	Format func(float64) string
	root   branch
}

// A Call is one step of a path through a Flame.
type Call struct {
	Name   string
	Marked bool // it is drawn in colour
}

type branch struct {
	value float64
	calls map[Call]*branch
}

// Add adds a value under a path, outermost first.
func (f *Flame) Add(path []Call, value float64) {
	b := &f.root
	b.value += value
	for _, call := range path[:min(len(path), deepestBar)] {
		if b.calls == nil {
			b.calls = map[Call]*branch{}
		}
		if b.calls[call] == nil {
			b.calls[call] = new(branch)
		}
		b = b.calls[call]
		b.value += value
	}
}

// A bar is a call laid out. Left and Width are percentages.
type bar struct {
	Call
	Readout     string
	Row         int
	Left, Width float64
}

type blaze struct {
	Total string
	Rows  int
	Bars  []bar
}

func burn(f Flame) blaze {
	drawn := blaze{Total: f.Format(f.root.value)}
	var lay func(b *branch, row int, left float64)
	lay = func(b *branch, row int, left float64) {
		widestFirst := func(x, y Call) int {
			return cmp.Or(cmp.Compare(b.calls[y].value, b.calls[x].value), cmp.Compare(x.Name, y.Name))
		}
		for _, call := range slices.SortedFunc(maps.Keys(b.calls), widestFirst) {
			next := b.calls[call]
			width := 100 * next.value / f.root.value
			if !finite(width) || width < narrowestBar {
				return
			}
			readout := fmt.Sprintf("%s\n%s, %s%%", call.Name, f.Format(next.value), Number(width))
			drawn.Bars, drawn.Rows = append(drawn.Bars, bar{call, readout, row, hundredths(left), hundredths(width)}), max(drawn.Rows, row+1)
			lay(next, row+1, left)
			left += width
		}
	}
	lay(&f.root, 0, 0)
	return drawn
}
