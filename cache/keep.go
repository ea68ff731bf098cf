package cache

import (
	"context"
	"sync"
	"time"
)

// KeepFor lets a loader give what it returns for a key a TTL of its own, counted
// from now. With one of zero or less, the result goes to the callers and is not
// stored. ctx is the loader's; with any other, KeepFor does nothing.
//
// A loader that called SetWithTTL instead could undo a Delete made while it ran.
func (c *Cache[K, V]) KeepFor(ctx context.Context, key K, ttl time.Duration) {
	c.keepFor(ctx, key, ttl)
}

// KeepFor lets a loader give what it returns for a key a TTL of its own.
func (c *Bytes) KeepFor(ctx context.Context, key string, ttl time.Duration) {
	c.keepFor(ctx, key, ttl)
}

// ownTTLs are those that one call's loader has given. Its context holds them, under the core.
type ownTTLs struct {
	mu    sync.Mutex
	byKey map[any]ownTTL
}

type ownTTL struct {
	from time.Time
	ttl  time.Duration
}

func (c *core) keepFor(ctx context.Context, key any, ttl time.Duration) {
	o, ok := ctx.Value(c).(*ownTTLs)
	if !ok {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byKey == nil {
		o.byKey = map[any]ownTTL{}
	}
	o.byKey[key] = ownTTL{time.Now(), max(ttl, 0)}
}

// ttlOf returns what is left of a key's own TTL, or the usual one.
func ttlOf[K comparable](o *ownTTLs, key K, usual time.Duration) time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	if own, ok := o.byKey[key]; ok {
		return own.ttl - time.Since(own.from)
	}
	return usual
}
