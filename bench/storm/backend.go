package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

const (
	workers  = 8
	meanWork = 40 * time.Millisecond
	capacity = workers * int(time.Second/meanWork) // requests a second
)

// A work is the times that requests take, in equal shares.
type work struct {
	name  string
	times []time.Duration
}

var works = []work{
	{"even", []time.Duration{meanWork}},
	{"mixed", []time.Duration{4 * time.Millisecond, 76 * time.Millisecond}},
}

// A pool is workers behind a queue with no bound, which go on working for clients
// who have left. It books each request's time in advance, so that late timers
// take nothing from its capacity.
type pool struct {
	mu   sync.Mutex
	free [workers]time.Time
	work work
	deck []time.Duration // dealt at random, so that any long run has the true mean
}

// book returns when a request that comes now will be done.
func (p *pool) book(now time.Time) time.Time {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.deck) == 0 {
		p.deck = slices.Repeat(p.work.times, 100)
		rand.Shuffle(len(p.deck), func(i, j int) { p.deck[i], p.deck[j] = p.deck[j], p.deck[i] })
	}
	slices.SortFunc(p.free[:], time.Time.Compare)
	if p.free[0].Before(now) {
		p.free[0] = now
	}
	p.free[0], p.deck = p.free[0].Add(p.deck[0]), p.deck[1:]
	return p.free[0]
}

var page = bytes.Repeat([]byte{'x'}, 1<<10)

func (p *pool) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	select {
	case <-time.After(time.Until(p.book(time.Now()))):
		_, _ = w.Write(page) // a client that has gone cannot be told
	case <-r.Context().Done(): // its worker stays booked
	}
}

func serveBackend(name string) error {
	i := slices.IndexFunc(works, func(w work) bool { return w.name == name })
	if i < 0 {
		return fmt.Errorf("the work is even or mixed, not %q", name)
	}
	return measure.Announce((&http.Server{Handler: &pool{work: works[i]}}).Serve)
}
