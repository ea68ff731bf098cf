package cache

import (
	"context"
	"encoding/binary"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A stamp stands for a value. Each byte of that value follows from the stamp and
// the key, so a value that is torn, or another key's, shows. 0 is the zero value.
type stamp uint64

// sized returns a stamp whose value, in a Bytes, has size bytes. The least is 8.
func sized(serial, size int) stamp { return stamp(size)<<32 | stamp(serial) }

func (s stamp) fill(value []byte, key int) []byte {
	binary.LittleEndian.PutUint64(value, uint64(s))
	word := fold(uint64(s)^0x5555555555555555, uint64(key)*0x9e3779b97f4a7c15+1)
	for n := 8 + copy(value[8:], bytesOf(&word)); n < len(value); {
		n += copy(value[n:], value[:n])
	}
	return value
}

func (s stamp) bytes(key int) []byte { return s.fill(make([]byte, max(s>>32, 8)), key) }

// A wide is a value of several cache lines, which no CPU copies at one moment.
type wide [200]byte

func (s stamp) wide(key int) (w wide) {
	s.fill(w[:], key)
	return w
}

// anyCache has the methods that do not depend on a cache's types.
type anyCache interface {
	Len() int
	Stats() Stats
	Clear()
	Close()
	Save(io.Writer) error
	Restore(io.Reader) error
}

// A subject is a cache of either kind, whose keys are numbers and whose values are
// stamps. It fails the test if it reads a value that was not written for its key.
type subject interface {
	anyCache

	set(key int, s stamp)
	setFor(key int, s stamp, ttl time.Duration)
	get(key int) (stamp, bool)
	delete(key int)
	all(yield func(int, stamp) bool)
	load(ctx context.Context, key int, fn loadOne) (stamp, error)
	loadMany(ctx context.Context, keys []int, fn loadAll) ([]stamp, []error, error)
	keepFor(ctx context.Context, key int, ttl time.Duration)
	checkInvariants()
}

type (
	loadOne = func(context.Context) (stamp, error)
	loadAll = func(context.Context, []int) (map[int]stamp, error)
)

// A kind makes a subject. A Bytes gets 128 bytes for each of o.MaxEntries.
type kind func(t *testing.T, o Options) subject

var kinds = map[string]kind{"Cache": newTyped, "Bytes": newUntyped}

func eachKind(t *testing.T, test func(*testing.T, kind)) {
	for name, kind := range kinds {
		t.Run(name, func(t *testing.T) { test(t, kind) })
	}
}

// inBubble runs a test on a roomy cache of each kind, with a fake clock. The
// bubble fails it if a goroutine is left behind.
func inBubble(t *testing.T, o Options, test func(*testing.T, subject)) {
	o.MaxEntries = 5000
	eachKind(t, func(t *testing.T, newSubject kind) {
		synctest.Test(t, func(t *testing.T) { test(t, newSubject(t, o)) })
	})
}

func mustNew[K comparable, V any](t testing.TB, o Options) *Cache[K, V] {
	t.Helper()
	c, err := New[K, V](o)
	must(t, err)
	t.Cleanup(c.Close)
	return c
}

func mustNewBytes(t testing.TB, o Options) *Bytes {
	t.Helper()
	c, err := NewBytes(o)
	must(t, err)
	t.Cleanup(c.Close)
	return c
}
