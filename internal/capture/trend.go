package capture

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A Trend is a program's heap, collections and CPU over time.
type Trend struct {
	Heap   []HeapSample `json:"heap"`
	CPU    []CPUSample  `json:"cpu"`
	Faults []string     `json:"faults,omitempty"` // what could not be read
}

// A HeapSample is the heap at one moment.
type HeapSample struct {
	At        float64 `json:"at_seconds"`
	Bytes     uint64  `json:"bytes"`
	GoalBytes uint64  `json:"goal_bytes"`
	GCCycles  uint64  `json:"gc_cycles"` // since the program started
}

// A CPUSample is the CPU used around one moment, in cores.
type CPUSample struct {
	At      float64 `json:"at_seconds"`
	Cores   float64 `json:"cores"`
	GCCores float64 `json:"gc_cores"`
}

// Watch samples a program every so many seconds, until ctx ends. Moments count from origin.
func (p *Port) Watch(ctx context.Context, origin time.Time, seconds int) *Trend {
	t, period := new(Trend), time.Duration(seconds)*time.Second
	var heapErr, cpuErr error
	var heap sync.WaitGroup
	heap.Go(func() {
		heapErr = repeat(ctx, period, func() error {
			stats, err := p.MemStats(ctx)
			if err == nil {
				t.Heap = append(t.Heap, HeapSample{time.Since(origin).Seconds(), stats.HeapAlloc, stats.NextGC, stats.NumGC})
			}
			return err
		})
	})
	cpuErr = repeat(ctx, period, func() error {
		middle := time.Since(origin) + period/2
		taken, err := p.CPUProfile(ctx, seconds)
		if err == nil {
			all, collector := cpuTime(taken)
			span := max(time.Duration(taken.DurationNanos), period).Seconds()
			t.CPU = append(t.CPU, CPUSample{middle.Seconds(), all.Seconds() / span, collector.Seconds() / span})
		}
		return err
	})
	heap.Wait()
	for _, err := range []error{heapErr, cpuErr} {
		if err != nil {
			t.Faults = append(t.Faults, err.Error())
		}
	}
	return t
}

// repeat calls f at most once a period until ctx ends, and returns its first error before that.
func repeat(ctx context.Context, period time.Duration, f func() error) (first error) {
	for ticks := time.Tick(period); ctx.Err() == nil; {
		if err := f(); first == nil && ctx.Err() == nil {
			first = err
		}
		select {
		case <-ctx.Done():
		case <-ticks:
		}
	}
	return first
}

// Shift returns the trend with every moment later by d, less those that fall well before zero.
func (t *Trend) Shift(d time.Duration) *Trend {
	const margin = -0.5
	shifted := &Trend{Heap: []HeapSample{}, CPU: []CPUSample{}, Faults: slices.Clone(t.Faults)}
	for _, s := range t.Heap {
		if s.At += d.Seconds(); s.At > margin {
			s.At = max(s.At, 0)
			shifted.Heap = append(shifted.Heap, s)
		}
	}
	for _, s := range t.CPU {
		if s.At += d.Seconds(); s.At >= 0 {
			shifted.CPU = append(shifted.CPU, s)
		}
	}
	return shifted
}
