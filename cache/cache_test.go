package cache

import (
	"context"
	"maps"
	"math"
	"testing"
	"time"
)

func TestBadOptionsAreRefused(t *testing.T) {
	for message, o := range map[string]Options{
		"MaxBytes is -1;":          {MaxBytes: -1},
		"NotFoundTTL is -1s":       {MaxEntries: -1, NotFoundTTL: -time.Second},
		"MaxEntries is -1;":        {MaxEntries: -1, MaxBytes: 1 << 20},
		"the limit is":             {MaxBytes: math.MaxInt},
		"TTL is -1s":               {TTL: -time.Second},
		"StaleFor is -1s":          {StaleFor: -time.Second},
		"TTL is 900ns":             {TTL: 900},
		"NotFoundTTL is 30ns":      {NotFoundTTL: 30},
		"RefreshBefore is 30ns":    {RefreshBefore: 30},
		"StaleFor is 30ns":         {StaleFor: 30},
		"Jitter is 10":             {Jitter: 10},
		"Jitter is NaN":            {Jitter: math.NaN()},
		"every Load would refresh": {TTL: time.Second, RefreshBefore: time.Second},
		"MaxBytes is 100;":         {MaxBytes: 100},
		"MaxBytes":                 {},
	} {
		_, err := New[int, int](o)
		wantMessage(t, err, message)
		_, err = NewBytes(o)
		wantMessage(t, err, message)
	}
	for _, entries := range []int{math.MaxInt, maxMemory / slotsPerBucket} {
		_, err := New[int, int](Options{MaxEntries: entries})
		wantMessage(t, err, "lower MaxEntries")
	}
	_, err := NewBytes(Options{MaxBytes: 1 << 20, MaxEntries: 10})
	wantMessage(t, err, "leave MaxEntries zero")
}

func TestGetManyEqualsGet(t *testing.T) {
	c, r := mustNew[int32, int](t, Options{MaxEntries: 10_000}), seeded(1)
	for key := range 5000 {
		c.Set(int32(2*key), key+1)
	}
	values, found := make([]int, 300), make([]bool, 300)
	for _, n := range []int{0, 1, lead, 2*lead + 1, 4*lead + 1, 63, 64, 65, 128, 300, 50} {
		keys := convert(make([]int, n), func(int) int32 { return r.Int32N(10_000) })
		hits := c.GetMany(keys, values, found)
		for i, key := range keys {
			value, ok := c.Get(key)
			equal(t, "the value", values[i], value)
			if equal(t, "found", found[i], ok); ok {
				hits--
			}
		}
		equal(t, "hits unaccounted for", hits, 0)
	}
}

func TestShortSlicesPanic(t *testing.T) {
	c, b := mustNew[int, int](t, Options{MaxEntries: 10}), mustNewBytes(t, Options{MaxBytes: minBytes})
	two := make([]int, 2)
	for _, call := range []func(){
		func() { c.GetMany(two, two[:1], make([]bool, 2)) },
		func() { c.GetMany(two, two, make([]bool, 1)) },
		func() { _ = c.LoadMany(t.Context(), two, two, make([]error, 1), nil) },
		func() { _ = b.LoadMany(t.Context(), []string{"a", "b"}, make([][]byte, 1), make([]error, 2), nil) },
	} {
		equal(t, "the panic", thrown(call), "cache: 2 keys, but room for 1 answers")
	}
}

func TestStatsCount(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		c := newSubject(t, Options{MaxEntries: 10})
		fill(c, 1000)
		for key := range 1000 {
			c.get(key)
		}
		for range c.all { // which is no use
		}
		held, got := uint64(c.Len()), c.Stats()
		equal(t, "Stats", got, Stats{Hits: held, Misses: 1000 - held, Evictions: 1000 - held, ReservedBytes: got.ReservedBytes, OffHeap: offHeap})
	})
}

func TestClearLeavesACacheUsable(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		c := newSubject(t, Options{MaxEntries: 9000})
		for _, n := range []int{5000, 10, 6000} {
			wantContents(t, c, fill(c, n))
			c.Clear()
			wantValue(t, c, 1, 0)
			equal(t, "Len", c.Len(), 0)
		}
	})
}

func TestAClosedCacheHoldsNothing(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		fill(c, 100)
		c.Close()
		fill(c, 100)
		c.delete(1)
		c.Clear()
		c.Close()
		wantValue(t, c, 2, 0)
		wantContents(t, c, nil)
		equal(t, "Len", c.Len(), 0)
	})
}

func TestALoopOverAllMayCallAnyMethod(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		c := newSubject(t, Options{MaxEntries: 70_000})
		want := fill(c, 2000)
		for key, value := range c.all {
			if key >= 2000 {
				continue
			}
			equal(t, "the value, which comes once", value, want[key])
			delete(want, key)
			c.delete(key)
			for i := 1; i <= 3; i++ { // so that the tables grow
				c.set(key+2000*i, 1)
			}
		}
		equal(t, "the entries that never came", len(want), 0)
		equal(t, "the entries left", len(maps.Collect(c.all)), 6000)
		for range c.all {
			c.Clear()
			break
		}
		equal(t, "Len", c.Len(), 0)
	})
}

func TestAllSkipsWhatExpiresDuringTheLoop(t *testing.T) {
	inBubble(t, Options{TTL: time.Second}, func(t *testing.T, c subject) {
		fill(c, 100)
		seen := 0
		for range c.all {
			seen++
			time.Sleep(time.Second)
		}
		equal(t, "the entries seen", seen, 1)
	})
}

func TestALoadOfNaNIsAnsweredButNotStored(t *testing.T) {
	c := mustNew[float64, int](t, Options{MaxEntries: 10, NotFoundTTL: time.Hour})
	value, err := c.Load(t.Context(), math.NaN(), func(context.Context, float64) (int, error) { return 7, nil })
	must(t, err)
	equal(t, "the value", value, 7)
	equal(t, "entries and pending loads", c.Len()+len(c.loader.pending[0]), 0)
}
