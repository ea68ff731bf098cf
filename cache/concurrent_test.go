package cache

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

// during runs each of the background jobs over and over, until work returns.
func during(work func(), background ...func(round int)) {
	var done atomic.Bool
	var started, jobs sync.WaitGroup
	started.Add(len(background))
	for _, job := range background {
		jobs.Go(func() {
			started.Done()
			for round := 0; !done.Load(); round++ {
				if job(round); round%64 == 63 {
					runtime.Gosched()
				}
			}
		})
	}
	started.Wait()
	work()
	done.Store(true)
	jobs.Wait()
}

// The subject checks each value that is read. What is left is that a key's values
// come in order, and that moving an entry never hides it.
func TestReadersSeeWholeValuesInOrder(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		c := newSubject(t, Options{MaxEntries: 200})
		const hot = 2
		fill(c, hot)
		reader := func() func(int) {
			var last [hot]uint32
			return func(round int) {
				key := round % hot
				s, ok := c.get(key)
				if !t.Failed() && (!ok || uint32(s) < last[key]) {
					t.Errorf("key %d went from version %d to %d", key, last[key], uint32(s))
				}
				last[key] = uint32(s)
			}
		}
		during(func() {
			for serial := hot + 1; serial < scaled(150_000) && !t.Failed(); serial++ {
				c.set(serial%hot, sized(serial, 300+serial/8%2))
				if other := hot + serial%120; serial/120%2 == 0 {
					c.set(other, 1)
				} else {
					c.delete(other)
				}
			}
		}, reader(), reader())
		equal(t, "evictions", c.Stats().Evictions, 0)
	})
}

func TestGrowthHidesNoEntry(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		for range scaled(20) {
			c := newSubject(t, Options{MaxEntries: 4000})
			var written atomic.Int64
			during(func() {
				for key := range 3000 {
					c.set(key, stamp(key+1))
					written.Add(1)
				}
			}, func(round int) {
				if n := int(written.Load()); n > 0 && !t.Failed() {
					wantValue(t, c, round%n, stamp(round%n+1))
				}
			})
		}
	})
}

// churn returns a job for each way to use a cache, on more keys than it holds.
func churn(t *testing.T, c subject, keys int) []func(int) {
	allow := func(err error) {
		if err != nil && !errors.Is(err, ErrClosed) {
			t.Error(err)
		}
	}
	size := func(round int) int { return 8 + round>>10%2*(round%700) }
	return []func(int){
		func(round int) { c.set(round*7%keys, sized(round+1, size(round))) },
		func(round int) { c.setFor(round*11%keys, sized(round+1, 8), 1e6) },
		func(round int) { c.get(round % keys) },
		func(round int) { c.delete(round * 101 % keys) },
		func(round int) {
			s, err := c.load(t.Context(), round%keys, func(context.Context) (stamp, error) { return 1, nil })
			if allow(err); err == nil && s == 0 {
				t.Error("Load gave neither a value nor an error")
			}
		},
		func(round int) {
			_, _, err := c.loadMany(t.Context(), []int{round % keys, (round + 1) % keys}, tenfold)
			allow(err)
		},
		func(int) {
			var snapshot bytes.Buffer
			if err := c.Save(&snapshot); err == nil {
				allow(c.Restore(&snapshot))
			} else {
				allow(err)
			}
			for range c.all {
			}
			c.Len()
			c.Stats()
			runtime.Gosched()
		},
	}
}

func TestEverythingAtOnceWithClear(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		c := newSubject(t, Options{MaxEntries: 300})
		during(func() {
			for round := range scaled(20_000) {
				if c.set(round%2000, stamp(round+1)); round%3000 == 0 {
					c.Clear()
				}
				if c.get(round * 3 % 2000); round%500 == 0 {
					runtime.Gosched()
				}
			}
		}, churn(t, c, 2000)...)
		c.checkInvariants()
	})
}

func TestCloseDuringUse(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		for range scaled(10) {
			c := newSubject(t, Options{MaxEntries: 9000})
			during(func() {
				fill(c, 500)
				during(c.Close, func(int) { c.Close() })
				runtime.GC()
			}, churn(t, c, 2000)...)
			equal(t, "Len", c.Len(), 0)
			c.checkInvariants()
		}
	})
}

// A Set that Close has made a no-op must not leave the older value to be read.
func TestCloseLeavesNoOlderValue(t *testing.T) {
	c := mustNew[int, int](t, Options{MaxEntries: 2 * minShardEntries})
	key := 0
	for c.probeOf(key).shard.index != 0 {
		key++
	}
	c.Set(key, 1)

	var closing sync.WaitGroup
	c.shards[1].mu.Lock() // holds Close up halfway
	closing.Go(c.Close)
	for !c.isClosed() {
		runtime.Gosched()
	}
	c.Set(key, 2)
	value, _ := c.Get(key)
	c.shards[1].mu.Unlock()
	closing.Wait()
	equal(t, "the value", value, 0)
}
