package cache

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"
)

// A target is a cache as loads and restores see it. All but probeOf and clone need
// the lock of the key's shard.
type target[K comparable, V any] interface {
	probeOf(K) probe
	// peek returns a key's lease, and its value, expired or not, which lasts while
	// the lock is held.
	peek(p *probe, key K) (V, lease)
	put(p *probe, key K, value V, l lease, now millis)
	drop(p *probe, key K)
	emptyShard(index int)
	// clone returns a value that shares no memory with the one given.
	clone(V) V
}

// A loader shares loads among callers.
type loader[K comparable, V any] struct {
	*core
	target target[K, V]
	// pending has the loads whose results are still wanted, by shard, under its
	// lock. A write takes a key's load out, and so wins over its result.
	pending []map[K]*load[V]
	closing context.Context
	stop    context.CancelFunc
}

// A load is the loading of one key.
type load[V any] struct {
	call  *call
	value V // these two are set before the call is done
	err   error
}

// A call is one run of a loader's function, for one or more keys. It runs in a
// goroutine of its own, so that it does not end with the caller that began it.
type call struct {
	ctx    context.Context
	cancel context.CancelFunc
	done   chan struct{}
	leases ownLeases
	// waiters is those that want it. At zero it is cancelled, and takes no more.
	waiters atomic.Int64
}

func (c *call) join() bool {
	for n := c.waiters.Load(); n > 0; n = c.waiters.Load() {
		if c.waiters.CompareAndSwap(n, n+1) {
			return true
		}
	}
	return false
}

func (c *call) leave(waiters int) {
	if c.waiters.Add(-int64(waiters)) == 0 {
		c.cancel()
	}
}

// A fetch gives each key's load its value or its error, or fails for all.
type fetch[K comparable, V any] func(context.Context, []K, []*load[V]) error

func newLoader[K comparable, V any](c *core, target target[K, V]) loader[K, V] {
	closing, stop := context.WithCancel(context.Background())
	return loader[K, V]{c, target, make([]map[K]*load[V], len(c.shards)), closing, stop}
}

func (l *loader[K, V]) overrule(p *probe, key K) {
	if pending := l.pending[p.shard.index]; len(pending) > 0 {
		delete(pending, key)
	}
}

func (l *loader[K, V]) clear() {
	l.eachShard(func(i int, _ *shard) {
		l.pending[i] = nil
		l.target.emptyShard(i)
	})
}

// close empties each shard as it closes it, or else a Get could see a value older
// than a Set that was ignored.
func (l *loader[K, V]) close() {
	l.eachShard(func(i int, s *shard) {
		s.closed, l.pending[i] = true, nil
		l.target.emptyShard(i)
	})
	l.stop()
}

// errUnsettled marks, in a caller's list of errors, a key that needs the loader.
var errUnsettled = errors.New("cache: not yet loaded")

// judge says what a load makes of an entry that it has read, and counts that.
// A hit that is due for a refresh is unsettled too.
func (c *core) judge(l lease, now millis) error {
	live := c.live(l, now)
	c.count(live)
	switch {
	case live && l.notFound():
		return ErrNotFound
	case live && !c.dueForRefresh(l, now):
		return nil
	}
	return errUnsettled
}

func (c *core) dueForRefresh(l lease, now millis) bool {
	if c.options.RefreshBefore == 0 || l.deadline() == never {
		return false
	}
	return !c.live(newLease(max(l.deadline()-millis(c.options.RefreshBefore.Milliseconds()), 0)), now)
}

// A batch is one caller's unsettled keys.
type batch[K comparable, V any] struct {
	call      *call // its own, once it needs one
	keys      []K   // of that call
	loads     []*load[V]
	refreshes int // how many of those loads nobody waits for
	waits     []wait[V]
}

type wait[V any] struct {
	index int
	load  *load[V]
}

// settle finishes each key whose error is errUnsettled. It returns the first
// error that is not ErrNotFound.
func (l *loader[K, V]) settle(ctx context.Context, keys []K, values []V, errs []error, fn fetch[K, V]) error {
	var b batch[K, V]
	for i, key := range keys {
		if errs[i] == errUnsettled { //nolint:errorlint // never wrapped
			values[i], errs[i] = l.enlist(ctx, &b, i, key)
		}
	}
	if b.call != nil {
		go l.run(b, fn)
	}
	defer func() {
		for _, w := range b.waits {
			w.load.call.leave(1)
		}
	}()
	for _, w := range b.waits {
		values[w.index], errs[w.index] = l.await(ctx, keys[w.index], w.load)
	}
	for _, err := range errs[:len(keys)] {
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return nil
}

func (l *loader[K, V]) settleOne(ctx context.Context, key K, fn func(context.Context, K) (V, error)) (V, error) {
	values, errs := make([]V, 1), []error{errUnsettled}
	_ = l.settle(ctx, []K{key}, values, errs, func(ctx context.Context, _ []K, loads []*load[V]) (err error) {
		loads[0].value, err = fn(ctx, key)
		return err
	})
	return values[0], errs[0]
}

func (l *loader[K, V]) settleMany(ctx context.Context, keys []K, values []V, errs []error, fn func(context.Context, []K) (map[K]V, error)) error {
	if !slices.Contains(errs[:len(keys)], errUnsettled) {
		return nil
	}
	return l.settle(ctx, keys, values, errs, func(ctx context.Context, keys []K, loads []*load[V]) error {
		found, err := fn(ctx, slices.Clone(keys))
		for i, key := range keys {
			var ok bool
			if loads[i].value, ok = found[key]; !ok {
				loads[i].err = ErrNotFound
			}
		}
		return err
	})
}

// enlist looks at a key again, under the lock, and then has the caller wait for
// its load or leaves one to refresh it.
func (l *loader[K, V]) enlist(ctx context.Context, b *batch[K, V], index int, key K) (V, error) {
	p := l.target.probeOf(key)
	p.shard.mu.Lock()
	defer p.shard.mu.Unlock()

	value, lease := l.target.peek(&p, key)
	pending := l.pending[p.shard.index][key]
	switch live := l.live(lease, 0); {
	case live && lease.notFound():
		return *new(V), ErrNotFound
	case live:
		if pending == nil && l.dueForRefresh(lease, 0) {
			l.begin(ctx, b, &p, key)
			b.refreshes++
		}
		return l.target.clone(value), nil
	case p.shard.closed:
		return *new(V), ErrClosed
	case ctx.Err() != nil:
		return *new(V), ctx.Err()
	case pending == nil || !pending.call.join():
		pending = l.begin(ctx, b, &p, key)
	}
	b.waits = append(b.waits, wait[V]{index, pending})
	return *new(V), nil
}

// begin adds a key to the batch's own call, with one waiter.
func (l *loader[K, V]) begin(ctx context.Context, b *batch[K, V], p *probe, key K) *load[V] {
	if b.call == nil {
		b.call = &call{done: make(chan struct{})}
		b.call.ctx, b.call.cancel = context.WithCancel(context.WithValue(context.WithoutCancel(ctx), l.core, &b.call.leases))
	}
	b.call.waiters.Add(1)
	begun := &load[V]{call: b.call}
	b.keys, b.loads = append(b.keys, key), append(b.loads, begun)
	if l.pending[p.shard.index] == nil {
		l.pending[p.shard.index] = map[K]*load[V]{}
	}
	if key == key { //nolint:gocritic // a key with a NaN could never be taken out
		l.pending[p.shard.index][key] = begun
	}
	return begun
}

// refreshTimeout keeps a refresh that hangs from holding its key's loads for ever.
const refreshTimeout = time.Minute

func (l *loader[K, V]) run(b batch[K, V], fn fetch[K, V]) {
	c, keys, loads := b.call, b.keys, b.loads
	err := errExited
	defer close(c.done)
	defer c.cancel()
	defer context.AfterFunc(l.closing, c.cancel)()
	if b.refreshes > 0 {
		defer time.AfterFunc(refreshTimeout, func() { c.leave(b.refreshes) }).Stop()
	}
	defer func() {
		if v := recover(); v != nil {
			err = &loadPanic{v, debug.Stack()}
		}
		if _, panicked := err.(*loadPanic); panicked || err != nil && !errors.Is(err, ErrNotFound) { //nolint:errorlint // only our own
			l.loadFailures.Add(1)
		}
		for i, key := range keys {
			if err != nil {
				loads[i].value, loads[i].err = *new(V), err
			}
			l.finish(key, loads[i])
		}
	}()
	l.loads.Add(1)
	err = fn(c.ctx, keys, loads)
}

// finish stores a load's result, unless a write has overruled it.
func (l *loader[K, V]) finish(key K, done *load[V]) {
	p := l.target.probeOf(key)
	p.shard.mu.Lock()
	defer p.shard.mu.Unlock()
	if l.pending[p.shard.index][key] != done {
		return
	}
	l.overrule(&p, key)
	value, ttl, notFound := done.value, l.ttl, lease(0)
	if done.err != nil {
		if _, panicked := done.err.(*loadPanic); panicked || !errors.Is(done.err, ErrNotFound) { //nolint:errorlint // only our own
			return
		}
		value, ttl, notFound = *new(V), l.options.NotFoundTTL, 1
	}
	lease, now := l.lease(ttl)
	if lease = leaseOf(&done.call.leases, key, lease); !l.live(lease, now) {
		l.target.drop(&p, key)
		return
	}
	l.target.put(&p, key, value, lease|notFound, now)
}

func (l *loader[K, V]) await(ctx context.Context, key K, pending *load[V]) (V, error) {
	select {
	case <-pending.call.done:
	case <-ctx.Done():
		select {
		case <-pending.call.done:
		default:
			return *new(V), ctx.Err()
		}
	}
	if panicked, ok := pending.err.(*loadPanic); ok { //nolint:errorlint // only our own
		panic(panicked)
	}
	if pending.err == nil || errors.Is(pending.err, ErrNotFound) {
		return l.target.clone(pending.value), pending.err
	}
	return l.fallBack(key, pending.err)
}

// fallBack answers for a failed load with what the cache holds now.
func (l *loader[K, V]) fallBack(key K, failure error) (V, error) {
	p := l.target.probeOf(key)
	p.shard.mu.Lock()
	defer p.shard.mu.Unlock()
	value, lease := l.target.peek(&p, key)
	switch now := l.now(); {
	case p.shard.closed:
		return *new(V), ErrClosed
	case lease == 0 || lease.notFound() || l.keptUntil(lease) <= now:
		return *new(V), withoutValue(failure)
	case l.live(lease, now): // it was set meanwhile
		return l.target.clone(value), nil
	}
	return l.target.clone(value), fmt.Errorf("%w: %w", ErrStale, failure)
}
