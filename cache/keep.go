package cache

import (
	"context"
	"sync"
	"time"
)

// KeepFor lets a loader give what it returns for a key a TTL of its own, counted
// from now, in place of TTL or NotFoundTTL. With one of zero or less, the result
// goes to the callers and is not stored. ctx is the loader's, or made from it; with
// any other, KeepFor does nothing.
//
// A loader that called SetWithTTL instead could undo a Delete made while it ran.
func (c *Cache[K, V]) KeepFor(ctx context.Context, key K, ttl time.Duration) {
	c.keepFor(ctx, key, ttl)
}

// KeepFor lets a loader give what it returns for a key a TTL of its own.
func (c *Bytes) KeepFor(ctx context.Context, key string, ttl time.Duration) {
	c.keepFor(ctx, key, ttl)
}

// ownLeases are those that one call's loader has given. Its context holds them,
// under the core.
type ownLeases struct {
	mu    sync.Mutex
	byKey map[any]lease
}

func (c *core) keepFor(ctx context.Context, key any, ttl time.Duration) {
	o, ok := ctx.Value(c).(*ownLeases)
	if !ok {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byKey == nil {
		o.byKey = map[any]lease{}
	}
	o.byKey[key], _ = c.lease(max(ttl, 0))
}

// leaseOf returns a key's own lease, or else the usual one.
func leaseOf[K comparable](o *ownLeases, key K, usual lease) lease {
	o.mu.Lock()
	defer o.mu.Unlock()
	if own, ok := o.byKey[key]; ok {
		return own
	}
	return usual
}
