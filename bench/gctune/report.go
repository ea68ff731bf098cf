package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/load"
)

// A row is one setting in one case.
type row struct {
	heap             heap
	traffic, setting string
	yardstick        *row // gctune, in the same turns

	before, after tally
	results       []*load.Result
	all           *load.Result
}

func (r *row) sum() (err error) {
	r.all, err = load.Merge(r.results, nil)
	return err
}

func (r *row) micros(seconds float64) float64 { return seconds * 1e6 / float64(max(r.all.OK, 1)) }

func (r *row) cpu() float64         { return r.micros(r.after.CPU - r.before.CPU) }
func (r *row) cycles() float64      { return float64(r.after.Cycles - r.before.Cycles) }
func (r *row) peakMiB() float64     { return float64(r.after.Peak) / mib }
func (r *row) fits() bool           { return int64(r.after.Peak) <= r.heap.limit }
func (r *row) oursAgainst() float64 { return r.yardstick.cpu() / r.cpu() }

func (b *bench) printRows() {
	b.Printf("\n| Heap | Traffic | Setting | CPU µs | Cycles | Assists µs | p99 ms | Unanswered | Peak MiB | Live MiB | KiB a request |\n|---|---|---|---|---|---|---|---|---|---|---|\n")
	for _, r := range b.rows {
		setting, peak := r.setting, fmt.Sprintf("%.0f", r.peakMiB())
		if r.after.Reason != "" {
			setting += " (" + string(r.after.Reason) + ")"
		}
		if !r.fits() {
			peak += " (over)"
		}
		b.Printf("| %s | %s | %s | %.0f | %.0f | %.1f | %.1f | %d | %s | %.1f | %.0f |\n", r.heap.name, r.traffic, setting,
			r.cpu(), r.cycles(), r.micros(r.after.Assists-r.before.Assists), r.all.Latency.P99, r.all.Requests-r.all.OK, peak,
			float64(r.after.Live)/mib, float64(r.after.Allocated-r.before.Allocated)/1024/float64(max(r.all.OK, 1)))
	}
}

func (b *bench) report() error {
	for _, h := range heaps {
		for _, t := range traffics {
			peers := slices.DeleteFunc(slices.Clone(b.rows), func(r row) bool { return r.heap != h || r.traffic != t.name || r.setting == ours })
			if len(peers) > 0 {
				judgeCase(b.Scorecard, h.name+", "+t.name+": ", peers)
			}
		}
	}
	b.Printf("\n<details><summary>Every setting in every case</summary>\n")
	b.printRows()
	b.Printf("\n</details>\n")
	return nil
}

func judgeCase(card *measure.Scorecard, name string, peers []row) {
	one := func(figure float64) measure.Series { return measure.Series{figure} }
	if plain, tuned := peers[0], peers[0].yardstick; plain.setting == defaults {
		if plain.heap.name == "small" {
			card.AtLeast(name+"fewer cycles than the defaults", one(100-100*tuned.cycles()/plain.cycles()), "%", 95,
				measure.Against(one(tuned.cycles()), one(plain.cycles()), ""))
			card.AtLeast(name+"less CPU than the defaults", one(100-100*plain.oursAgainst()), "%", 30,
				measure.Against(one(tuned.cpu()), one(plain.cpu()), " µs"))
		}
		if plain.fits() {
			card.AtMost(name+"peak resident memory", one(tuned.peakMiB()), " MiB", float64(plain.heap.limit/mib),
				fmt.Sprintf("the defaults take %.0f MiB", plain.peakMiB()))
		}
	}

	// A setting that takes more than the limit would be killed, and so is nobody's pick,
	// unless gctune takes as much.
	byLead := func(a, b row) int { return cmp.Compare(a.oursAgainst(), b.oursAgainst()) }
	best := slices.MaxFunc(peers, byLead)
	viable := slices.DeleteFunc(slices.Clone(peers), func(r row) bool { return !r.fits() && r.after.Peak > r.yardstick.after.Peak })
	if len(viable) > 0 {
		pick := slices.MaxFunc(viable, byLead)
		card.AtMost(name+"CPU against the best setting that fits", one(pick.oursAgainst()), "x", 1.1, pick.setting)
		if pick.setting == best.setting {
			return
		}
	}
	card.Note(name+"CPU against the best, at any memory", one(best.oursAgainst()), "x", fmt.Sprintf("%s, in %.0f MiB", best.setting, best.peakMiB()))
}
