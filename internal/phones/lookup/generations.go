package lookup

import "sync/atomic"

// generations let a seller's labelled numbers be dropped from the cache without
// knowing the labels. Each of their refs includes a count, which the seller shares
// with a few others; raising it leaves the old entries out of reach.
type generations [1 << 16]atomic.Uint32

// A generation is a count and, above it, its index. It is never 0.
type generation uint64

func (g generation) index() uint64 { return uint64(uint16(g >> 32)) }

func (g *generations) of(seller *ref) generation { return g.at(seller.hash() >> 48) }

func (g *generations) at(index uint64) generation {
	return generation(1<<63 | index<<32 | uint64(g[index].Load()))
}

func (g *generations) raise(seller *ref) { g[seller.hash()>>48].Add(1) }

func (g *generations) isCurrent(old generation) bool { return g.at(old.index()) == old }
