package crashfs

import (
	"maps"
	"math/rand/v2"
	"slices"
)

const sector = 512

// AfterPowerCut returns a new FS with what a power cut would leave now, and leaves
// this one running. Seed 0 loses all that is unsynced. Any other keeps a random
// part: some changes to folders and sizes, some sectors, and the starts of others.
func (d *FS) AfterPowerCut(seed uint64) *FS {
	d.mu.Lock()
	defer d.mu.Unlock()
	cut := powerCut{Rand: rand.New(rand.NewPCG(seed, 0))}
	if seed != 0 {
		cut.share = 0.4 + 0.7*cut.Float64()
	}
	return &FS{root: cut.remains(d.root), capacity: d.capacity}
}

type powerCut struct {
	*rand.Rand
	share float64 // of the changes, that is kept
}

func (c powerCut) keeps() bool { return c.Float64() < c.share }

func (c powerCut) remains(n *node) *node {
	if !n.isFolder() {
		data := slices.Clone(n.storedData)
		for _, e := range n.edits {
			data = c.tear(e, data)
		}
		return &node{data: data, storedData: slices.Clone(data)}
	}
	entries := maps.Clone(n.storedEntries)
	for _, r := range n.relinks {
		if c.keeps() {
			r.apply(entries)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entries[name] = c.remains(entries[name])
	}
	return &node{entries: entries, storedEntries: maps.Clone(entries)}
}

func (c powerCut) tear(e edit, data []byte) []byte {
	if e.data == nil && c.keeps() {
		return e.apply(data)
	}
	for len(e.data) > 0 {
		n := min(len(e.data), sector-e.offset%sector)
		if c.keeps() {
			data = edit{e.offset, e.data[:n]}.apply(data)
		} else if c.keeps() {
			data = edit{e.offset, e.data[:c.IntN(n)]}.apply(data)
		}
		e = edit{e.offset + n, e.data[n:]}
	}
	return data
}

// AfterKill returns a new FS as the next process would find this one: no lock is
// held, and what is unsynced is still there, and still unsynced.
func (d *FS) AfterKill() *FS {
	d.mu.Lock()
	defer d.mu.Unlock()
	return &FS{root: copies{}.of(d.root), capacity: d.capacity}
}

// copies makes one copy of a node, however many names it has.
type copies map[*node]*node

func (c copies) of(n *node) *node {
	if n == nil || c[n] != nil {
		return c[n]
	}
	twin := &node{
		data: slices.Clone(n.data), storedData: slices.Clone(n.storedData), edits: slices.Clone(n.edits),
		entries: c.ofAll(n.entries), storedEntries: c.ofAll(n.storedEntries),
	}
	for _, r := range n.relinks {
		twin.relinks = append(twin.relinks, relink{r.remove, r.add, c.of(r.node)})
	}
	c[n] = twin
	return twin
}

func (c copies) ofAll(entries map[string]*node) map[string]*node {
	entries = maps.Clone(entries)
	for name, n := range entries {
		entries[name] = c.of(n)
	}
	return entries
}
