package cache

import (
	"container/list"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// zipf returns keys whose popularity falls with their rank, as real ones' does.
func zipf(r *rand.Rand, keys int) func() int {
	cumulative, sum := make([]float64, keys), 0.0
	for rank := range cumulative {
		sum += math.Pow(float64(rank+1), -0.9)
		cumulative[rank] = sum
	}
	return func() int {
		key, _ := slices.BinarySearch(cumulative, r.Float64()*sum)
		return key
	}
}

func lruHitRatio(trace []int, entries int) float64 {
	order, places, hits := list.New(), map[int]*list.Element{}, 0
	for _, key := range trace {
		if place, ok := places[key]; ok {
			order.MoveToFront(place)
			hits++
		} else if places[key] = order.PushFront(key); order.Len() > entries {
			delete(places, order.Remove(order.Back()).(int))
		}
	}
	return 100 * float64(hits) / float64(len(trace))
}

func hitRatio(c anyCache) float64 {
	stats := c.Stats()
	return 100 * float64(stats.Hits) / float64(stats.Hits+stats.Misses)
}

func TestHitRatioAgainstLRU(t *testing.T) {
	if raceDetector {
		t.Skip("it runs on one goroutine, and would take long")
	}
	const entries, length = 1000, 100_000
	r := seeded(1)
	popular := zipf(r, 30*entries)
	for _, test := range []struct {
		name string
		key  func(i int) int
		lead float64 // over LRU, in points
	}{
		{"Zipf", func(int) int { return popular() }, 4},
		{"scans", func(i int) int { return []int{popular(), -i}[i/(2*entries)%2] }, 3},
		{"a loop", func(i int) int { return i % (entries * 3 / 2) }, 30},
		{"a hot set that shifts", func(i int) int { return popular() + i/(20*entries)*1e6 }, 0},
		{"recency alone", func(i int) int { return i/8 - int(r.ExpFloat64()*entries/4) }, -2},
	} {
		trace := make([]int, length)
		c, b := mustNew[int, int](t, Options{MaxEntries: entries}), mustNewBytes(t, Options{MaxBytes: 128 * entries})
		value, buffer := make([]byte, 70), make([]byte, 70)
		for i := range trace {
			trace[i] = test.key(i)
			if _, ok := c.Get(trace[i]); !ok {
				c.Set(trace[i], i)
			}
			key := strconv.Itoa(1e8 + trace[i])
			if _, ok := b.Get(buffer[:0], key); !ok {
				must(t, b.Set(key, value))
			}
		}
		for name, held := range map[string]anyCache{"Cache": c, "Bytes": b} {
			got, lru := hitRatio(held), lruHitRatio(trace, held.Len())
			if t.Logf("%s, %s: %.1f%%, and %.1f%% for an LRU of %d", name, test.name, got, lru, held.Len()); got < lru+test.lead {
				t.Errorf("%s, %s: want a lead of %v points", name, test.name, test.lead)
			}
		}
	}
}

// Ghosts that match by chance are the only hits here, and must not make old
// entries look worth keeping.
func TestWithNoReadsTheOldestGo(t *testing.T) {
	const entries = 1000
	c, last := mustNew[int, int](t, Options{MaxEntries: entries}), 0
	for range scaled(20) {
		for range 5 * entries {
			last++
			c.Set(last, last)
		}
		for key := range c.All() {
			if last-key > 4*entries {
				t.Fatalf("key %d is still held after key %d", key, last)
			}
		}
	}
}
