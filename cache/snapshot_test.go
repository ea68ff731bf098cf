package cache

import (
	"bytes"
	"io"
	"maps"
	"testing"
	"testing/iotest"
	"time"
)

func saved(t testing.TB, c anyCache) []byte {
	t.Helper()
	var snapshot bytes.Buffer
	must(t, c.Save(&snapshot))
	return snapshot.Bytes()
}

func restoreFrom(c anyCache, snapshot []byte) error {
	return c.Restore(bytes.NewReader(snapshot))
}

func TestASnapshotComesBackWhole(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		for _, entries := range []int{1, 10, 1000, 10_000} {
			c := newSubject(t, Options{MaxEntries: entries})
			want := fill(c, entries*8/10)
			snapshot := saved(t, c)
			c.Clear()
			for _, to := range []subject{c, newSubject(t, Options{MaxEntries: entries}), newSubject(t, Options{MaxEntries: 7 * entries})} {
				must(t, restoreFrom(to, snapshot))
				wantContents(t, to, want)
				to.checkInvariants()
			}
		}
	})
}

func TestRestoreIntoASmallerCache(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		large, small := newSubject(t, Options{MaxEntries: 20_000}), newSubject(t, Options{MaxEntries: 100})
		fill(large, 1000)
		large.set(-1, sized(1, 100_000))
		must(t, restoreFrom(small, saved(t, large)))
		if n := len(maps.Collect(small.all)); n < 90 {
			t.Errorf("it holds %d entries", n)
		}
		small.checkInvariants()
	})
}

func TestTheLargestEntriesComeBack(t *testing.T) {
	c := newUntyped(t, Options{MaxBytes: 32 << 20})
	want := fill(c, 3000)
	for _, key := range []int{1, 2} {
		want[key] = sized(1, maxEntryBytes-1)
		c.set(key, want[key])
	}
	snapshot := saved(t, c)
	c.Clear()
	must(t, restoreFrom(c, snapshot))
	wantContents(t, c, want)
}

func TestDowntimeCountsAgainstTheTimeLeft(t *testing.T) {
	inBubble(t, Options{StaleFor: time.Hour, NotFoundTTL: time.Hour}, func(t *testing.T, c subject) {
		wantLoad(t, c, after(0, 0, ErrNotFound), 0, ErrNotFound)
		for key, ttl := range map[int]time.Duration{2: time.Second, 3: time.Minute, 4: time.Hour, 5: Forever} {
			c.setFor(key, stamp(key), ttl)
		}
		expiry := time.Now().Add(time.Hour)
		time.Sleep(2*time.Second + 300*time.Microsecond)
		snapshot := saved(t, c)
		time.Sleep(10*time.Minute + 900*time.Microsecond)

		_, isTyped := c.(typed)
		next := map[bool]kind{true: newTyped, false: newUntyped}[isTyped](t, Options{MaxEntries: 100, TTL: time.Second})
		must(t, restoreFrom(next, snapshot))
		equal(t, "Len", next.Len(), 2)
		time.Sleep(time.Until(expiry) - 5*time.Millisecond)
		wantContents(t, next, map[int]stamp{4: 4, 5: 5})
		time.Sleep(5 * time.Millisecond)
		wantContents(t, next, map[int]stamp{5: 5})
	})
}

func TestRestoreLeavesHeldKeysAlone(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		fill(c, 3)
		r := bytes.NewBuffer(append(saved(t, c), "what follows"...))
		c.set(0, 9)
		c.setFor(1, 9, time.Second)
		c.delete(2)
		time.Sleep(time.Second)
		must(t, c.Restore(iotest.OneByteReader(r)))
		wantContents(t, c, map[int]stamp{0: 9, 1: 2, 2: 3})
		equal(t, "what is left unread", r.String(), "what follows")
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }

func TestErrorsOfWritersAndReadersComeThrough(t *testing.T) {
	inBubble(t, Options{}, func(t *testing.T, c subject) {
		fill(c, 4000)
		snapshot := saved(t, c)
		for _, room := range []int{0, 100, len(snapshot) - 20, len(snapshot) - 1} {
			wantError(t, c.Restore(io.MultiReader(bytes.NewReader(snapshot[:room]), iotest.ErrReader(errDown))), errDown)
			wantError(t, c.Save(writerFunc(func(b []byte) (int, error) {
				if room -= len(b); room < 0 {
					return 0, errDown
				}
				return len(b), nil
			})), errDown)
		}
	})
}

func TestCloseFailsASaveAndARestore(t *testing.T) {
	eachKind(t, func(t *testing.T, newSubject kind) {
		c, other := newSubject(t, Options{MaxEntries: 10}), newSubject(t, Options{MaxEntries: 10})
		fill(c, 5)
		whole := saved(t, c)
		var partial bytes.Buffer
		wantError(t, c.Save(writerFunc(func(b []byte) (int, error) { c.Close(); return partial.Write(b) })), ErrClosed)
		wantError(t, other.Restore(&partial), ErrSnapshot)
		wantError(t, c.Save(io.Discard), ErrClosed)
		wantError(t, restoreFrom(c, whole), ErrClosed)

		closing := writerFunc(func(b []byte) (int, error) { other.Close(); return len(b), nil })
		wantError(t, other.Restore(io.TeeReader(bytes.NewReader(whole), closing)), ErrClosed)
	})
}
