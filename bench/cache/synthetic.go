package main

import (
	"math"
	"math/rand/v2"
)

// A zipf draws ranks below n, each as often as rank to the power of -skew. Unlike
// the standard library's, it takes the skews below 1 that caches mostly see.
type zipf struct {
	n          int
	span, root float64
}

func newZipf(n int, skew float64) zipf {
	return zipf{n, math.Pow(float64(n+1), 1-skew) - 1, 1 / (1 - skew)}
}

func (z zipf) draw(r *rand.Rand) int {
	return min(int(math.Pow(1+z.span*r.Float64(), z.root))-1, z.n-1)
}

// A pattern makes traffic for a cache of about size entries. Its function gives
// the key of the i-th request.
type pattern struct {
	name  string
	start func(size int, r *rand.Rand) func(i int) int
}

var patterns = []pattern{
	{"popular", popular}, {"recent", recent}, {"scans", scans}, {"loop", loop}, {"shifting", shifting},
}

// popular is a catalogue whose favourites never change.
func popular(size int, r *rand.Rand) func(int) int {
	z := newZipf(20*size, 0.9)
	return func(int) int { return z.draw(r) }
}

// recent is a feed: new keys keep coming, and each is wanted less as it ages.
// LRU is hard to beat on it.
func recent(size int, r *rand.Rand) func(int) int {
	newest := 0
	return func(int) int {
		if r.IntN(4) == 0 {
			newest++
			return newest
		}
		return max(newest-int(r.ExpFloat64()*float64(size)/2), 0)
	}
}

// scans is popular, with a crawler that now and then reads keys that no one else does.
func scans(size int, r *rand.Rand) func(int) int {
	usual := popular(size, r)
	return func(i int) int {
		if i/size%4 == 3 {
			return 20*size + i
		}
		return usual(i)
	}
}

// loop is popular, beside a job that goes round and round more keys than fit.
func loop(size int, r *rand.Rand) func(int) int {
	usual := popular(size, r)
	return func(i int) int {
		if i%2 == 0 {
			return 20*size + i/2%(size*3/2)
		}
		return usual(i)
	}
}

// shifting has wholly new favourites from time to time.
func shifting(size int, r *rand.Rand) func(int) int {
	z := newZipf(4*size, 0.8)
	return func(i int) int { return i/(6*size)*z.n + z.draw(r) }
}

// trace is the same in every run.
func (p pattern) trace(size, length int) trace {
	next, requests := p.start(size, rand.New(rand.NewPCG(1, uint64(size)))), make([]int32, length)
	for i := range requests {
		requests[i] = int32(next(i))
	}
	return trace{name: p.name, capacity: size, requests: requests}
}

func syntheticTraces() (traces []trace) {
	for _, p := range patterns {
		traces = append(traces, p.trace(2048, 300_000), p.trace(16384, 600_000))
	}
	return traces
}
