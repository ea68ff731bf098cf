package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// A match is the caches of bytes, each bounded so that it takes the same memory.
type match struct {
	*bench
	sizing sizing
	setups []setup // ours first
	least  int     // entries that any of them holds
	table  *table
}

// equalMemory compares NewBytes with the caches of bytes.
func (b *bench) equalMemory() error {
	for _, sizing := range []sizing{valueBytes, mixed} {
		m := &match{bench: b, sizing: sizing, table: b.newTable(fmt.Sprint("In equal memory, ", sizing))}
		for _, step := range []func() error{m.equalise, m.gets, m.hitRatios} {
			if err := step(); err != nil {
				return err
			}
		}
	}
	return nil
}

// equalise takes its measure from fastcache, whose bound moves in steps of 32 MiB.
// Ours gets no more than that takes, and the other peers no less.
func (m *match) equalise() error {
	progress("weighing %v", m.sizing)
	fastcache, err := contenderNamed("fastcache")
	if err != nil {
		return err
	}
	standard := fastcache.within(fastcache.leastBytes, m.sizing)
	if m.sizing == mixed {
		standard = fastcache.within(2*fastcache.leastBytes, m.sizing)
	}
	budget, err := weigh(standard)
	if err != nil {
		return err
	}
	m.least = int(budget.Held)
	for i, c := range m.contenders {
		if !c.holdsBytes() {
			continue
		}
		s, weight := standard, budget
		if c.name != fastcache.name {
			if s, weight, err = c.fit(budget.Resident, m.sizing, i >= firstPeer); err != nil {
				return err
			}
		}
		m.setups, m.least = append(m.setups, s), min(m.least, int(weight.Held))
		m.table.set(c.name, "Resident MB", "%.1f", weight.Resident/1e6)
		m.table.set(c.name, "Entries", "%.0f", weight.Held)
	}
	return nil
}

// weigh measures a cache that has just begun to evict. That favours fastcache,
// whose index is then at its smallest.
func weigh(s setup) (reply, error) {
	c, err := startChild(s, s.Entries*6/5)
	if err != nil {
		return reply{}, err
	}
	defer c.kill()
	return c.ask(order{Weigh: true})
}

// fit finds a bound at which a cache's memory is just over, or just under, a budget.
func (c contender) fit(budget float64, sizing sizing, over bool) (best setup, weight reply, err error) {
	bytes, aim := budget, budget*0.995
	if over {
		aim = budget * 1.01
	}
	for range 8 {
		s := c.within(int(bytes), sizing)
		w, err := weigh(s)
		if err != nil {
			return s, w, err
		}
		if (w.Resident >= budget) == over && (best.Name == "" || math.Abs(w.Resident-budget) < math.Abs(weight.Resident-budget)) {
			best, weight = s, w
		}
		if math.Abs(weight.Resident-budget) < budget/40 {
			break
		}
		bytes *= aim / w.Resident
	}
	if best.Name == "" {
		err = fmt.Errorf("found no bound at which %s takes %.0f bytes", c.name, budget)
	}
	return best, weight, err
}

// gets asks full caches for keys that they all hold.
func (m *match) gets() error {
	keys := 2 * m.setups[0].Entries
	t := turn{Goroutines: 2, Operations: 50_000, From: keys - m.least/2, To: keys}
	var children []*child
	for _, s := range m.setups {
		c, err := startChild(s, keys)
		if err != nil {
			return err
		}
		defer c.kill()
		if _, err := c.ask(order{Keep: &t}, order{Warm: true}); err != nil {
			return err
		}
		children = append(children, c)
	}
	progress("timing Get")
	rs := runners(children, gets)
	if err := m.race(t, rs); err != nil {
		return err
	}
	for _, r := range rs {
		m.table.set(r.name, "Get ns", "%.0f", r.series(cpu).Median())
	}
	m.ahead(fmt.Sprint("`NewBytes` Get in equal memory, ", m.sizing), cpu, rs[0], rs[1:], 1)
	return nil
}

// hitRatios makes its traces to suit the caches' size. Those from files are too
// short to fill them with small values.
func (m *match) hitRatios() error {
	traces := m.traces
	if traces == nil || m.sizing != mixed {
		traces = nil
		for _, p := range patterns {
			traces = append(traces, p.trace(m.least, max(8*m.least, 1_500_000)))
		}
	}
	ratios := make([]measure.Series, len(m.setups))
	for _, t := range slices.CompactFunc(slices.Clone(traces), func(a, b trace) bool { return a.name == b.name }) {
		progress("replaying %s with %v", t.name, m.sizing)
		for i, s := range m.setups {
			var ratio float64
			if err := s.replaying(func(c *client) { ratio = c.replay(t.requests) }); err != nil {
				return err
			}
			ratios[i] = append(ratios[i], ratio)
			m.table.set(s.Name, "Hit %, "+t.name, "%.1f", ratio)
		}
	}
	best := 0
	for i := 1; i < len(ratios); i++ {
		if best == 0 || mean(ratios[i]) > mean(ratios[best]) {
			best = i
		}
	}
	if own, theirs := mean(ratios[0]), mean(ratios[best]); best > 0 {
		m.AtLeast(fmt.Sprint("`NewBytes` mean hit ratio above the best peer's, ", m.sizing), measure.Series{own - theirs}, " points", 0,
			fmt.Sprintf("%.2f%% against %.2f%% for %s", own, theirs, m.setups[best].Name))
	}
	return nil
}
