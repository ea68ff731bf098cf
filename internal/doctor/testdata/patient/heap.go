package main

import (
	"net/http"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

type listing struct {
	next, seller *listing
	price        [2]int64
}

// linked returns listings that take 32 bytes each, and 8 for their index.
func linked(n int) []*listing {
	all := make([]*listing, n)
	for i := range all {
		all[i] = new(listing) // pointers limit
	}
	for i, l := range all {
		l.next, l.seller = all[(i+1)%n], all[i*7919%n]
	}
	return all
}

var (
	kept any
	page atomic.Pointer[[]byte]
)

func keep(data any) {
	kept = data
	runtime.GC()
}

func render(size int) {
	buffer := make([]byte, size) // small-heap assists
	page.Store(&buffer)
}

func smallHeap(cured bool) http.HandlerFunc {
	keep(linked(100_000))
	if cured {
		debug.SetGCPercent(2000)
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		render(400 << 10)
		honestWork(w, 96)
	}
}

func forcedCycles(cured bool) http.HandlerFunc {
	keep(linked(200_000))
	return func(w http.ResponseWriter, _ *http.Request) {
		honestWork(w, 64)
		if !cured {
			runtime.GC() // forced-cycles
		}
	}
}

func pointers(cured bool) http.HandlerFunc {
	const listings = 4_000_000
	if cured {
		keep(make([]struct {
			next, seller int32
			price        [4]int64
		}, listings))
	} else {
		keep(linked(listings))
	}
	return func(w http.ResponseWriter, _ *http.Request) { honestWork(w, 64) }
}

// assists takes its memory in bursts, each about as large as all the collector's headroom.
func assists(cured bool) http.HandlerFunc {
	keep(linked(600_000))
	var mu sync.Mutex
	var reused [1 << 20]byte
	return func(w http.ResponseWriter, _ *http.Request) {
		for range 30 {
			if cured {
				mu.Lock()
				clear(reused[:])
				mu.Unlock()
			} else {
				render(len(reused))
			}
		}
		honestWork(w, 256)
	}
}

func limit(cured bool) http.HandlerFunc {
	keep(linked(1_000_000))
	if debug.SetMemoryLimit(48 << 20); cured {
		debug.SetMemoryLimit(112 << 20)
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		render(32 << 10)
		honestWork(w, 64)
	}
}
