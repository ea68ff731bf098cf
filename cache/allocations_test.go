package cache

import (
	"context"
	"strconv"
	"testing"
	"time"
)

// wantNoAllocations counts over all the rounds together, since an average would
// round the rare one away.
func wantNoAllocations(t *testing.T, rounds int, f func(round int)) {
	t.Helper()
	least := 1.0
	for try := 0; try < 3 && least > 0; try++ { // the runtime's own are counted too
		least = testing.AllocsPerRun(1, func() {
			for round := range rounds {
				f(round)
			}
		})
	}
	equal(t, "allocations", least, 0)
}

var allOptions = Options{MaxBytes: 128 << 10, TTL: time.Hour, Jitter: 0.1, RefreshBefore: time.Second, StaleFor: time.Second}

func testCacheAllocations[K comparable](t *testing.T, keyOf func(int) K) {
	c, ctx := mustNew[K, [5]int64](t, allOptions), t.Context()
	fail := func(context.Context, K) ([5]int64, error) { return [5]int64{}, errDown }
	wantNoAllocations(t, 8000, func(round int) {
		if round == 0 {
			c.Clear() // so that the table grows, too
		}
		key := keyOf(round)
		c.Set(key, [5]int64{})
		c.SetWithTTL(key, [5]int64{}, time.Minute)
		c.Get(key)
		c.Get(keyOf(-1))
		keys, values, found := [2]K{key, keyOf(round / 2)}, [2][5]int64{}, [2]bool{}
		c.GetMany(keys[:], values[:], found[:])
		if _, err := c.Load(ctx, key, fail); err != nil {
			t.Fatal(err)
		}
		c.Delete(keyOf(round / 3))
	})

	keys, values, errs := []K{keyOf(1)}, make([][5]int64, 1), make([]error, 1)
	c.Set(keys[0], values[0])
	wantNoAllocations(t, 10, func(int) { must(t, c.LoadMany(ctx, keys, values, errs, nil)) })
}

func TestCacheAllocatesNothing(t *testing.T) {
	type key struct {
		shop int8
		at   float64
	}
	testCacheAllocations(t, func(n int) int64 { return int64(n) })
	testCacheAllocations(t, func(n int) key { return key{1, float64(n)} })
}

func TestBytesAllocatesNothing(t *testing.T) {
	c := mustNewBytes(t, allOptions)
	keys, value, buffer := convert(seeded(1).Perm(8000), strconv.Itoa), make([]byte, 2000), make([]byte, 2000)
	wantNoAllocations(t, len(keys), func(round int) {
		size := round / 6000 * len(value) // the table grows, and then shrinks
		must(t, c.Set(keys[round], value[:size]))
		c.Get(buffer[:0], keys[round])
		c.Get(nil, "absent")
		c.Delete(keys[round/9])
	})

	ctx, values, errs := t.Context(), [][]byte{buffer}, make([]error, 1)
	must(t, c.Set(keys[0], value))
	wantNoAllocations(t, 10, func(int) { must(t, c.LoadMany(ctx, keys[:1], values, errs, nil)) })
	equal(t, "Load's allocations, for its copy", testing.AllocsPerRun(100, func() { _, _ = c.Load(ctx, keys[0], nil) }), 1)
}
