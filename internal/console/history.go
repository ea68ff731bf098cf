package console

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// The limits that docs/console.md states.
const (
	sampleEvery  = time.Second
	framesKept   = 300
	watchedAfter = 15 * time.Minute
)

// A history is the last few minutes of the metrics. It reads them only for a while after
// somebody has looked, so a process that nobody watches pays nothing for the console.
type history struct {
	metrics prometheus.Gatherer
	owners  map[string]string
	wake    chan struct{}

	mu      sync.Mutex
	watched time.Time
	latest  *reading // nil while asleep
	frames  []frame
}

// A frame is what happened between two readings.
type frame struct {
	end     time.Time
	seconds float64
	traffic map[subject]tally // of the routes and services that had any
	process vitals
}

// vitals are the process's. Those that are not sizes are for each second.
type vitals struct {
	Heap        float64 `json:"heap"`
	Goal        float64 `json:"goal"`
	Resident    float64 `json:"resident"`
	CPU         float64 `json:"cpu"`
	Collections float64 `json:"collections"`
	Paused      float64 `json:"paused"`
}

func newHistory(metrics prometheus.Gatherer, owners map[string]string) *history {
	return &history{metrics: metrics, owners: owners, wake: make(chan struct{}, 1)}
}

// look returns the latest reading and the frames up to it, none of which change.
func (h *history) look() (*reading, []frame) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watched = time.Now(); h.latest == nil {
		h.latest = h.read()
		select {
		case h.wake <- struct{}{}:
		default:
		}
	}
	return h.latest, h.frames
}

func (h *history) run(ctx context.Context) {
	for {
		var tick <-chan time.Time
		if h.isAwake() {
			tick = time.After(sampleEvery)
		}
		select {
		case <-ctx.Done():
			return
		case <-h.wake:
		case <-tick:
			h.sample()
		}
	}
}

func (h *history) isAwake() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.watched) > watchedAfter {
		h.latest, h.frames = nil, nil
	}
	return h.latest != nil
}

func (h *history) read() *reading {
	families, _ := h.metrics.Gather() // it gives what it can, and /metrics logs the rest
	return newReading(time.Now(), families, h.owners)
}

func (h *history) sample() {
	next := h.read()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.frames = append(h.frames[max(len(h.frames)+1-framesKept, 0):], between(h.latest, next))
	h.latest = next
}

func between(a, b *reading) frame {
	f := frame{end: b.at, seconds: b.at.Sub(a.at).Seconds(), traffic: map[subject]tally{}}
	for route, now := range b.routes {
		t := now.plus(-1, a.routes[route])
		if t.requests < 0 { // a reload has removed the route, and put it back
			t = now
		}
		if t.requests > 0 || t.shed > 0 {
			service := subject{Service: route.Service}
			f.traffic[route], f.traffic[service] = t, f.traffic[service].plus(1, t)
		}
	}
	const cpu, pauses = "process_cpu_seconds_total", "go_gc_duration_seconds"
	before, after := a.only(pauses).GetSummary(), b.only(pauses).GetSummary()
	f.process = vitals{
		Heap: value(b.only("go_memstats_heap_alloc_bytes")), Goal: value(b.only("go_memstats_next_gc_bytes")),
		Resident:    value(b.only("process_resident_memory_bytes")),
		CPU:         (value(b.only(cpu)) - value(a.only(cpu))) / f.seconds,
		Collections: float64(after.GetSampleCount()-before.GetSampleCount()) / f.seconds,
		Paused:      (after.GetSampleSum() - before.GetSampleSum()) / f.seconds,
	}
	return f
}
