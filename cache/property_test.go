package cache

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"
)

// A twin is a plain map that is given all that a cache is.
type twin struct {
	t       *testing.T
	c       subject
	entries map[int]plainEntry
	// lost counts the entries that the cache turned out not to have. Evictions
	// must account for each.
	lost uint64
}

type plainEntry struct {
	value    stamp
	deadline time.Time
}

func (m *twin) want(key int) stamp {
	if e := m.entries[key]; time.Now().Before(e.deadline) {
		return e.value
	}
	return 0
}

func (m *twin) compare(key int, got stamp) {
	switch want := m.want(key); got {
	case want:
	case 0:
		m.lost++
		delete(m.entries, key)
	default:
		m.t.Fatalf("key %d has %#x, want %#x", key, got, want)
	}
}

func (m *twin) get(key int) {
	got, _ := m.c.get(key)
	m.compare(key, got)
}

func (m *twin) set(key int, value stamp, ttl time.Duration) {
	m.get(key)
	m.c.setFor(key, value, ttl)
	m.entries[key] = plainEntry{value, time.Now().Add(ttl)}
	if got, _ := m.c.get(key); got != m.want(key) {
		m.t.Fatalf("key %d has %#x just after it was set to %#x", key, got, value)
	}
}

func (m *twin) delete(key int) {
	m.get(key)
	m.c.delete(key)
	delete(m.entries, key)
}

// audit compares everything. An entry that expires may have been evicted unseen,
// so with those the evictions are only a bound.
func (m *twin) audit(expiring bool) {
	m.c.checkInvariants()
	held := map[int]stamp{}
	for key, value := range m.c.all {
		if held[key] != 0 {
			m.t.Fatalf("key %d came twice", key)
		}
		held[key] = value
		m.compare(key, value)
	}
	for key := range m.entries {
		m.compare(key, held[key])
	}
	equal(m.t, "Len", m.c.Len(), len(held))
	if evictions := m.c.Stats().Evictions; m.lost > evictions || !expiring && m.lost != evictions {
		m.t.Fatalf("%d entries are gone, and %d were evicted", m.lost, evictions)
	}
}

// A phase is a mix of operations. From one to the next a table grows or shrinks.
type phase struct {
	keys, maxSize, deletes int // deletes are in a hundred
	expiring               bool
}

func (m *twin) run(r *rand.Rand, p phase, steps int) {
	for serial := 1; serial <= steps; serial++ {
		key, value := r.IntN(p.keys), sized(serial, r.IntN(p.maxSize+1))
		switch op := r.IntN(100); {
		case op < p.deletes:
			m.delete(key)
		case op%8 == 0:
			m.get(key)
		case p.expiring && op%8 == 1:
			time.Sleep(time.Millisecond)
		case p.expiring && op%8 < 5:
			m.set(key, value, time.Duration(r.IntN(p.keys/4+5)-1)*time.Millisecond)
		default:
			m.set(key, value, Forever)
		}
	}
}

func TestEqualsAMap(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		for _, entries := range []int{1, 2, 10, 33, 100, 1000, 9000} {
			for _, expiring := range []bool{false, true} {
				t.Run(fmt.Sprint(entries, expiring), func(t *testing.T) {
					synctest.Test(t, func(t *testing.T) {
						m := twin{t: t, c: newSubject(t, Options{MaxEntries: entries}), entries: map[int]plainEntry{}}
						m.wander(seeded(entries), entries, expiring)
					})
				})
			}
		}
	})
}

func (m *twin) wander(r *rand.Rand, entries int, expiring bool) {
	largest := min(max(16*entries, 128)-8, 3000)
	for range max(scaled(min(8000/entries, 40)), 3) {
		p := phase{
			keys:     1 + entries<<r.IntN(5)/2,
			maxSize:  []int{8, 8, 100, largest}[r.IntN(4)],
			deletes:  []int{0, 0, 10, 90}[r.IntN(4)],
			expiring: expiring,
		}
		m.run(r, p, max(scaled(2*entries), min(3*entries, 1500))+20)
		if m.audit(expiring); r.IntN(10) == 0 {
			m.c.Clear()
			clear(m.entries)
		}
	}
}

func TestBytesOfManyShardsEqualsAMap(t *testing.T) {
	c := newUntyped(t, Options{MaxBytes: 3 * minShardBytes})
	m, r := twin{t: t, c: c, entries: map[int]plainEntry{}}, seeded(1)
	for _, p := range []struct {
		phase
		steps int
	}{
		{phase{keys: 1e6, maxSize: 8}, scaled(50_000)},
		{phase{keys: 1000, maxSize: 100_000}, 600},
		{phase{keys: 40, maxSize: maxEntryBytes - 8, deletes: 10}, scaled(100)},
		{phase{keys: 1e5, maxSize: 1000}, scaled(40_000)},
	} {
		m.run(r, p.phase, p.steps)
		m.audit(false)
	}
	if m.lost == 0 {
		t.Error("the cache never filled")
	}
}
