package main

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"time"
)

type workload string

const (
	gets    workload = "Get"     // of uniform keys
	batches workload = "GetMany" // of the same
	mix     workload = "mix"     // of nine Gets to a Set, on Zipf keys
	sets    workload = "Set"     // of new keys
)

const batchSize = 50

// A turn is a short, timed run. Its seed gives every cache the same keys.
type turn struct {
	Workload   workload
	Goroutines int
	Operations int // by each
	From, To   int // the keys to ask for
	Seed       uint64
}

// A script is one goroutine's part in a turn, made before the clock starts.
type script struct {
	workload workload
	client   *client
	keys     []key
}

func (h *holder) write(t turn, goroutine int) *script {
	stream := uint64(goroutine)
	if t.Workload == batches {
		stream += 2 // or it would find its keys fetched by the same child's turn of Gets
	}
	s, random := &h.scripts[goroutine], rand.New(rand.NewPCG(t.Seed, stream))
	*s = script{t.Workload, h.clients[goroutine], s.keys[:0]}
	n := t.To - t.From
	popular := newZipf(n, 0.99)
	for range t.Operations {
		switch t.Workload {
		case gets, batches:
			s.keys = append(s.keys, keyOf(t.From+random.IntN(n)))
		case mix:
			const scatter = 2_654_435_761 // a prime, so that rank says nothing of age
			s.keys = append(s.keys, keyOf(t.From+popular.draw(random)*scatter%n))
		case sets:
			s.keys = append(s.keys, keyOf(h.keys))
			h.keys++
		}
	}
	return s
}

func (s *script) play() {
	if s.workload == batches {
		s.playBatches()
		return
	}
	reads, writes := s.workload != sets, s.workload != gets
	for i := range s.keys {
		if writes && (!reads || i%10 == 9) {
			s.client.set(&s.keys[i])
		} else {
			s.client.get(&s.keys[i])
		}
	}
}

func (s *script) playBatches() {
	var (
		numbers [batchSize]uint64
		values  [batchSize]value
		found   [batchSize]bool
	)
	cache := s.client.store.(*ourStore).cache
	for keys := range slices.Chunk(s.keys, batchSize) {
		for i := range keys {
			numbers[i] = keys[i].number()
		}
		cache.GetMany(numbers[:len(keys)], values[:], found[:])
		for i := range keys {
			if found[i] {
				s.client.check(&keys[i], values[i][:])
			}
		}
	}
}

// take counts the work that a cache does in the background or puts off, and the
// share of a collection that its garbage will cause.
func (h *holder) take(t turn) reply {
	var parts []*script
	for goroutine := range t.Goroutines {
		parts = append(parts, h.write(t, goroutine))
	}
	found := h.found()
	var others sync.WaitGroup
	var before, after runtime.MemStats

	runtime.ReadMemStats(&before)
	cpu, start := cpuTime(), time.Now()
	for _, s := range parts[1:] {
		others.Go(s.play)
	}
	parts[0].play()
	others.Wait()
	elapsed := float64(time.Since(start))
	h.clients[0].store.settle()
	cpu = cpuTime() - cpu
	runtime.ReadMemStats(&after)

	gc, n := h.gcPerByte*float64(after.TotalAlloc-before.TotalAlloc), float64(t.Goroutines*t.Operations)
	return reply{
		CPU:         (cpu + gc) / n,
		Elapsed:     (elapsed + gc/float64(runtime.GOMAXPROCS(0))) / n,
		Allocations: float64(after.Mallocs-before.Mallocs) / n,
		Hit:         100 * float64(h.found()-found) / n,
	}
}

func (h *holder) found() int { return h.clients[0].found + h.clients[1].found }
