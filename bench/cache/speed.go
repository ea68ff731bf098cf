package main

import (
	"fmt"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// speed fills every cache, and measures all but its hit ratio. Sets come last,
// since they evict the keys that Gets ask for.
func (b *bench) speed() error {
	var children []*child
	for _, c := range b.contenders {
		progress("filling %s", c.name)
		child, err := startChild(c.holding(*entries), *entries)
		if err != nil {
			return err
		}
		defer child.kill()
		children = append(children, child)
	}
	b.summary.columns = []string{residentColumn}
	for _, step := range []func([]*child) error{b.collections, b.gets, b.mix, b.sets, b.memory} {
		if err := step(children); err != nil {
			return err
		}
	}
	return nil
}

const residentColumn = "Resident bytes an entry"

func (b *bench) collections(children []*child) error {
	progress("collecting garbage")
	var sides []func() (float64, error)
	for _, c := range children {
		sides = append(sides, func() (float64, error) {
			r, err := c.ask(order{Collect: true})
			return r.CPU / 1e6, err
		})
	}
	cycles, err := measure.Interleave(b.Rounds, sides...)
	if err != nil {
		return err
	}
	for i, c := range children {
		b.summary.set(c.name, "CPU ms a GC cycle", "%.1f", cycles[i].Median())
		if c.name == "gcache" {
			b.AtLeast("Less CPU a GC cycle than gcache", cycles[i].Over(cycles[ours]), "x", 1000, measure.Against(cycles[ours], cycles[i], " ms"))
		}
		if _, err := c.ask(order{Warm: true}); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) gets(children []*child) error {
	for _, goroutines := range []int{1, 2} {
		progress("timing Get on %d", goroutines)
		rs, batched := runners(children, gets), &runner{child: children[ours], workload: batches}
		t := turn{Goroutines: goroutines, Operations: 100_000 / goroutines, To: *entries, Seed: uint64(goroutines) << 32}
		if err := b.race(t, append(rs, batched)); err != nil {
			return err
		}
		with := [...]string{1: ", one goroutine", 2: ", two goroutines"}[goroutines]
		b.ahead("Get"+with, cpu, rs[ours], rs[firstPeer:], 1.5)
		b.ahead("Get in batches of 50"+with, cpu, batched, rs[firstPeer:], 3.5)
		b.ahead("`NewBytes` Get"+with, cpu, rs[ourBytes], b.ofBytes(rs[firstPeer:]), 1)
		if goroutines == 1 {
			b.allocations(rs[ours], batched, rs[ourBytes])
		} else {
			b.column("Get ns", rs)
			chart := measure.Chart{File: "cache", Title: "CPU a Get, among five million entries", Unit: " ns"}
			for i, r := range rs {
				chart.Sides = append(chart.Sides, measure.Side{Name: r.name, Series: r.series(cpu), Ours: i < firstPeer})
			}
			b.Chart(chart)
		}
	}
	return nil
}

// ofBytes picks the runners of byte caches from those of all the peers.
func (b *bench) ofBytes(peers []*runner) (rs []*runner) {
	for i, c := range b.contenders[firstPeer:] {
		if c.holdsBytes() {
			rs = append(rs, peers[i])
		}
	}
	return rs
}

func (b *bench) mix(children []*child) error {
	progress("timing the mix")
	rs := runners(children, mix)
	if err := b.race(turn{Goroutines: 2, Operations: 100_000, To: *entries}, rs); err != nil {
		return err
	}
	b.ahead("90% Get and 10% Set on Zipf keys, by CPU time", cpu, rs[ours], rs[firstPeer:], 1)
	b.ahead("The same, by elapsed time", elapsed, rs[ours], rs[firstPeer:], 1)
	b.column("Zipf mix ns", rs)
	return nil
}

func (b *bench) sets(children []*child) error {
	progress("timing Set")
	// Each cache has a little room to spare, which these use up.
	for _, c := range children {
		if _, err := c.ask(order{Turn: &turn{Workload: sets, Goroutines: 1, Operations: *entries / 20}}); err != nil {
			return err
		}
	}
	rs, alone := runners(children, sets), runners(children[:firstPeer], sets)
	t := turn{Goroutines: 2, Operations: 20_000}
	if err := b.race(t, rs); err != nil {
		return err
	}
	b.column("Set ns, full", rs)
	t.Goroutines = 1
	if err := b.race(t, alone); err != nil {
		return err
	}
	b.allocations(alone...)
	return nil
}

func (b *bench) column(name string, rs []*runner) {
	for _, r := range rs {
		b.summary.set(r.name, name, "%.0f", r.series(cpu).Median())
	}
}

// allocations needs turns of one goroutine, since starting another allocates.
func (b *bench) allocations(rs ...*runner) {
	for _, r := range rs {
		b.AtMost(fmt.Sprintf("Allocations a %s, `%s`", r.workload, r.name), r.series(allocations), "", 0, "")
	}
}

func (b *bench) memory(children []*child) error {
	progress("weighing")
	for i, c := range children {
		r, err := c.ask(order{Weigh: true})
		if err != nil {
			return err
		}
		b.summary.set(c.name, residentColumn, "%.0f", r.Resident/r.Held)
		if i == ours {
			b.AtMost(residentColumn, measure.Series{r.Resident / r.Held}, "", 64, fmt.Sprintf("%.0f MB for %.2fM entries", r.Resident/1e6, r.Held/1e6))
		}
	}
	return nil
}
