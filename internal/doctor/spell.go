package doctor

import (
	"fmt"
	"path"
	"strconv"

	"github.com/evenkeel-go/evenkeel/internal/doctor/stacks"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

const mebibyte = 1 << 20

// spellSeconds spells a time, such as "12.3 ms".
func spellSeconds(s float64) string {
	switch {
	case s >= 0.9995 || s == 0:
		return number(s) + " s"
	case s >= 0.9995e-3:
		return number(s*1e3) + " ms"
	}
	return number(s*1e6) + " µs"
}

// spellShare spells a part of 1 as a percentage.
func spellShare(share float64) string {
	if share < 0.0095 && share > 0 {
		return fmt.Sprintf("%.1f%%", 100*share)
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

func number(v float64) string { return report.Number(v) }

// brief names a line within a sentence.
func brief(f stacks.Frame) string {
	if f.File == "" {
		return "an unknown place"
	}
	return path.Base(f.File) + ":" + strconv.Itoa(f.Line) + " (" + f.Name() + ")"
}

// A Vital is one of a program's figures, for showing.
type Vital struct {
	Label string
	Value *float64
	Spell func(float64) string
}

// List returns the vitals in the order to show them.
func (v *Vitals) List() []Vital {
	return []Vital{
		{"Requests a second", v.Requests, number},
		{"Time a request", v.RequestSeconds, spellSeconds},
		{"CPU a request", v.RequestCPU, spellSeconds},
		{"Cores in use", v.Cores, number},
		{"GOMAXPROCS", v.Procs, number},
		{"Wait for a CPU, p99", v.Delay, spellSeconds},
		{"Goroutines", v.Goroutines, number},
		{"GC's share of CPU", v.GCShare, spellShare},
		{"GC cycles a second", v.GCRate, number},
		{"Live heap", v.Live, report.Size},
		{"Heap goal", v.Goal, report.Size},
		{"Allocated a second", v.Allocated, report.Size},
	}
}
