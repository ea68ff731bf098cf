// Package shed keeps a service at full capacity under overload.
package shed

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// ErrOverloaded is the refusal of a request.
var ErrOverloaded = errors.New("shed: overloaded")

// A Limiter guards one back end. It is safe for concurrent use, and needs no closing.
type Limiter struct {
	options Options
	epoch   time.Time

	mu      sync.Mutex
	stats   Stats
	waiting [priorities][]chan struct{}
}

// New returns a limiter, or says which option is wrong.
func New(options Options) (*Limiter, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	return &Limiter{options: options, epoch: time.Now(), stats: Stats{Limit: min(max(32, options.MinLimit), options.MaxLimit)}}, nil
}

// A Ticket is a slot for one piece of work. Do not end two copies of one.
type Ticket struct {
	limiter *Limiter
	start   time.Duration
}

// Acquire returns a ticket, at once or after a short wait. It fails with
// [ErrOverloaded], or with the error of ctx.
func (l *Limiter) Acquire(ctx context.Context, request Request) (Ticket, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	full := l.stats.InFlight >= l.stats.Limit
	switch {
	case !full:
		l.stats.InFlight++
		l.stats.Admitted++
	case l.options.CountOnly:
		l.stats.Refused++
		return Ticket{}, nil
	default:
		if err := l.wait(ctx, &l.waiting[request.Priority.rank()]); err != nil {
			return Ticket{}, err
		}
	}
	return Ticket{l, time.Since(l.epoch)}, nil
}

func (l *Limiter) wait(ctx context.Context, line *[]chan struct{}) error {
	if l.stats.Waiting >= l.options.MaxQueue {
		l.stats.Refused++
		return ErrOverloaded
	}
	turn := make(chan struct{})
	*line = append(*line, turn)
	l.stats.Waiting++
	l.stats.Queued++
	l.mu.Unlock()
	select {
	case <-turn:
	case <-ctx.Done():
	case <-time.After(l.options.MaxWait):
	}
	l.mu.Lock()
	i := slices.Index(*line, turn)
	if i < 0 {
		return nil
	}
	*line = slices.Delete(*line, i, i+1)
	l.stats.Waiting--
	if err := ctx.Err(); err != nil {
		l.stats.Canceled++
		return err
	}
	l.stats.Refused++
	return ErrOverloaded
}

// Done gives the slot back. Only the first call counts, and the zero Ticket may be ended too.
func (t *Ticket) Done(outcome Outcome) {
	l := t.limiter
	if l == nil {
		return
	}
	t.limiter = nil
	took := time.Since(l.epoch) - t.start
	l.mu.Lock()
	defer l.mu.Unlock()
	s := &l.stats
	s.InFlight--
	if outcome == Served {
		s.Latency += (took - s.Latency) / time.Duration(min(s.Admitted, 16))
		if s.InFlight < s.Limit/2 || s.Baseline == 0 {
			s.Baseline = s.Latency
		} else if s.Latency < 2*s.Baseline {
			s.Limit = min(s.Limit+1, l.options.MaxLimit)
		}
	}
	for i := range l.waiting {
		for line := &l.waiting[i]; len(*line) > 0 && s.InFlight < s.Limit; *line = (*line)[:len(*line)-1] {
			close((*line)[len(*line)-1])
			s.Waiting--
			s.InFlight++
			s.Admitted++
		}
	}
}

// RetryAfter is how long a refused client should stay away, in whole seconds.
// It varies, so that those refused together do not come back together.
func (l *Limiter) RetryAfter() time.Duration { return time.Duration(1+rand.IntN(3)) * time.Second }

// Stats returns the limiter's state and counts.
func (l *Limiter) Stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stats
}
