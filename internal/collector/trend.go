package collector

import (
	"context"
	"math"
	"sync"
	"time"
)

// A trend is how fast a size has grown over the last minute.
type trend struct {
	size func() int64
	stop func()

	mu      sync.Mutex
	samples [30]sample // a ring
	oldest  int
}

type sample struct {
	at   time.Time
	size int64
}

func watch(size func() int64) *trend {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	t := &trend{size: size, stop: func() { cancel(); running.Wait() }}
	for i := range t.samples {
		t.samples[i] = t.sample()
	}
	running.Go(func() {
		for ticks := time.Tick(time.Minute / time.Duration(len(t.samples))); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
				t.mu.Lock()
				t.samples[t.oldest], t.oldest = t.sample(), (t.oldest+1)%len(t.samples)
				t.mu.Unlock()
			}
		}
	})
	return t
}

func (t *trend) sample() sample { return sample{time.Now(), t.size()} }

// secondsToFill is infinite for a size that is not growing.
func (t *trend) secondsToFill(room int64) float64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	then, now := t.samples[t.oldest], t.sample()
	switch {
	case room == 0:
		return 0
	case now.size <= then.size:
		return math.Inf(1)
	}
	return float64(room) / float64(now.size-then.size) * now.at.Sub(then.at).Seconds()
}
