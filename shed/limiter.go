package shed

import (
	"context"
	"errors"
	"hash/maphash"
	"math/rand/v2"
	"sync"
	"time"
)

// ErrOverloaded is the refusal of a request.
var ErrOverloaded = errors.New("shed: overloaded")

// A Limiter guards one back end. It is safe for concurrent use, and needs no closing.
type Limiter struct {
	epoch time.Time
	seed  maphash.Seed

	mu      sync.Mutex
	gate    gate
	latest  time.Duration // the last time that the gate was told
	timer   *time.Timer
	ticking bool // only while requests wait
}

// New returns a limiter, or says which options are wrong.
func New(options Options) (*Limiter, error) {
	options, err := options.withDefaults()
	if err != nil {
		return nil, err
	}
	l := &Limiter{epoch: time.Now(), seed: maphash.MakeSeed()}
	l.gate.init(options, func(e *entry) { e.decided <- struct{}{} })
	return l, nil
}

// A Ticket is a slot for one piece of work. It may be copied, and ended from any goroutine.
type Ticket struct {
	limiter *Limiter
	entry   *entry
	use     uint64
}

// Acquire returns a ticket, at once or after a short wait. It fails with
// [ErrOverloaded], or with the error of ctx if that ends first.
//
// ctx matters only if the request has to wait. If it has a deadline that leaves
// no time for the work, the request is refused rather than started.
func (l *Limiter) Acquire(ctx context.Context, request Request) (Ticket, error) {
	now := l.lock()
	e := l.gate.enter(now)
	l.mu.Unlock()
	if e == nil {
		return l.wait(ctx, request)
	}
	return Ticket{l, e, e.use.Load()}, nil
}

func (l *Limiter) wait(ctx context.Context, request Request) (Ticket, error) {
	client, deadline := maphash.String(l.seed, request.Client), never
	if at, ok := ctx.Deadline(); ok {
		deadline = max(0, at.Sub(l.epoch))
	}
	now := l.lock()
	if e := l.gate.enter(now); e != nil {
		l.mu.Unlock()
		return Ticket{l, e, e.use.Load()}, nil
	}
	e := l.gate.join(now, request.Priority, client, deadline)
	l.keepTicking()
	l.mu.Unlock()

	select {
	case <-e.decided:
	case <-ctx.Done():
		now = l.lock()
		defer l.mu.Unlock()
		if e.state != waiting {
			<-e.decided
		}
		l.gate.cancel(e, now)
		return Ticket{}, ctx.Err()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.state == refused {
		l.gate.spares.put(e)
		return Ticket{}, ErrOverloaded
	}
	return Ticket{l, e, e.use.Load()}, nil
}

// Done gives the slot back, and tells the limiter how the work went. Only the
// first call counts, so one may be deferred in case of a panic. On the zero
// Ticket it does nothing.
func (t Ticket) Done(outcome Outcome) {
	if t.entry == nil || !t.entry.use.CompareAndSwap(t.use, t.use+1) {
		return
	}
	now := t.limiter.lock()
	t.limiter.gate.finish(t.entry, now, outcome)
	t.limiter.mu.Unlock()
}

// RetryAfter is how long a refused client should stay away: 1, 2 or 3 seconds.
// It varies, so that those refused together do not come back together.
func (l *Limiter) RetryAfter() time.Duration { return time.Duration(1+rand.IntN(3)) * time.Second }

// Stats returns the limiter's state and counts.
func (l *Limiter) Stats() Stats {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.gate.snapshot()
}

// lock takes the lock and returns the time, which never runs backwards. The
// clock is read first, since that takes longer than most work under the lock.
func (l *Limiter) lock() time.Duration {
	now := time.Since(l.epoch)
	l.mu.Lock()
	l.latest = max(l.latest, now)
	return l.latest
}

func (l *Limiter) keepTicking() {
	switch {
	case l.ticking || l.gate.stats.Waiting == 0:
		return
	case l.timer == nil:
		l.timer = time.AfterFunc(tickEvery, l.tick)
	default:
		l.timer.Reset(tickEvery)
	}
	l.ticking = true
}

func (l *Limiter) tick() {
	now := l.lock()
	defer l.mu.Unlock()
	l.gate.tick(now)
	l.ticking = false
	l.keepTicking()
}
