package cache

import "context"

// Load returns the value of a key, calling fn for it if there is none.
//
// Callers who miss on the same key share one call. It runs in its own goroutine,
// with the values of the first caller's context but not its deadline. A caller
// whose context ends gets that error at once; the call is cancelled when no caller
// is left, or by Close. If fn panics, so do its callers, with an error that holds
// the value and the stack. fn must not load its own key.
//
// Give fn a timeout of its own: callers who keep coming keep one call alive.
// A hit allocates nothing, but a closure made for each call does.
//
// A Set, Delete or Clear during the call wins: the result goes to the callers who
// were waiting, but is not stored. To give an entry its own TTL, fn calls
// [Cache.KeepFor].
//
// A refresh that nobody waits for is cancelled after a minute. An error is not
// stored, but see [ErrNotFound] and [ErrStale].
func (c *Cache[K, V]) Load(ctx context.Context, key K, fn func(context.Context, K) (V, error)) (value V, err error) {
	p := c.probeOf(key)
	p.announce(c.eagerLines)
	now := c.early()
	if err := c.judge(c.read(&p, key, &value), now); err != errUnsettled { //nolint:errorlint // never wrapped
		return value, err
	}
	return c.loader.settleOne(ctx, key, fn)
}

// LoadMany does as Load for each key, into values and errs, with one call of fn
// for those that are neither cached nor being loaded. A key that fn leaves out of
// its map gets [ErrNotFound]. It returns the first other error among errs, and
// panics if values or errs is shorter than keys.
func (c *Cache[K, V]) LoadMany(ctx context.Context, keys []K, values []V, errs []error, fn func(context.Context, []K) (map[K]V, error)) error {
	checkRoom(len(keys), len(values), len(errs))
	c.readMany(keys, values, func(i int, l lease, now millis) { errs[i] = c.judge(l, now) })
	return c.loader.settleMany(ctx, keys, values, errs, fn)
}

func (c *Cache[K, V]) peek(p *probe, key K) (V, lease) {
	if at, e := c.find(p, key); e != nil {
		return e.value, at.lease()
	}
	return *new(V), 0
}

func (c *Cache[K, V]) clone(value V) V { return value }
