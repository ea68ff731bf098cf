package journal

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
)

const dir = "data/journal"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantErr(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

// onDisk runs a test on an empty disk, under a clock that only sleeping moves.
func onDisk(t *testing.T, test func(t *testing.T, disk *crashfs.FS)) {
	synctest.Test(t, func(t *testing.T) { test(t, crashfs.New()) })
}

func open(t testing.TB, fsys durable.FS, opts Options) *Journal {
	t.Helper()
	return openAt(t, fsys, dir, opts)
}

func openAt(t testing.TB, fsys durable.FS, dir string, opts Options) *Journal {
	t.Helper()
	j, err := Open(fsys, dir, opts)
	must(t, err)
	t.Cleanup(func() { _ = j.Close() })
	return j
}

// payloadOf is what the tests store under a number: from 0 to about 700 bytes.
func payloadOf(seq uint64) []byte {
	return bytes.Repeat(fmt.Appendf(nil, "<%d>", seq), int(seq*37%150))
}

func appendNext(j *Journal) (uint64, error) { return j.Append(payloadOf(j.Stats().Last + 1)) }

// add appends n records, and waits for them.
func add(t testing.TB, j *Journal, n int) {
	t.Helper()
	for range n {
		_, err := appendNext(j)
		must(t, err)
	}
	must(t, j.Sync())
}

// collect checks the records' payloads and order, and returns their numbers and
// those reported as damaged.
func collect(t testing.TB, records func(func(Record, error) bool)) (good, lost []uint64) {
	t.Helper()
	var last Record
	for rec, err := range records {
		if damage, ok := errors.AsType[*DamageError](err); ok {
			lost = append(lost, span(damage.First, damage.First+damage.Records-1)...)
			continue
		}
		must(t, err)
		if !bytes.Equal(rec.Payload, payloadOf(rec.Seq)) || rec.Seq <= last.Seq || rec.Time.Before(last.Time) {
			t.Fatalf("record %d at %v follows %d at %v, and holds %q", rec.Seq, rec.Time, last.Seq, last.Time, rec.Payload)
		}
		good, last = append(good, rec.Seq), rec
	}
	return good, lost
}

func span(first, last uint64) (seqs []uint64) {
	for seq := first; seq <= last; seq++ {
		seqs = append(seqs, seq)
	}
	return seqs
}

func wantRecords(t testing.TB, fsys durable.FS, first, last uint64) {
	t.Helper()
	if good, lost := collect(t, Read(fsys, dir, Range{})); !slices.Equal(good, span(first, last)) || lost != nil {
		t.Fatalf("read %v and lost %v, want %d to %d", good, lost, first, last)
	}
}

// segmentPaths returns the segments' files, oldest first.
func segmentPaths(t testing.TB, fsys durable.FS) (paths []string) {
	segments, err := listSegments(fsys, dir)
	must(t, err)
	for _, s := range segments {
		paths = append(paths, filepath.Join(dir, s.name()))
	}
	return paths
}

// edit replaces a file's bytes with what change makes of them.
func edit(t testing.TB, fsys durable.FS, path string, change func([]byte) []byte) {
	f, err := fsys.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	must(t, err)
	size, err := f.Size()
	b := make([]byte, size)
	_, readErr := f.ReadAt(b, 0)
	b = change(b)
	_, writeErr := f.WriteAt(b, 0)
	must(t, errors.Join(err, readErr, writeErr, f.Truncate(int64(len(b))), f.Sync(), f.Close()))
}

// countCalls counts the disk's calls by op from now on.
func countCalls(disk *crashfs.FS) map[string]int {
	calls := map[string]int{}
	disk.OnCall(func(op, _ string) error {
		calls[op]++
		return nil
	})
	return calls
}

func TestReopeningGoesOn(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		ids := map[ID]bool{}
		for round := range uint64(3) {
			j := open(t, disk, Options{SegmentBytes: 4096, Window: time.Hour})
			add(t, j, 29)
			_, err := appendNext(j) // left to Close
			must(t, errors.Join(err, j.Close(), j.Close()))
			_, err = appendNext(j)
			wantErr(t, err, ErrClosed)
			wantRecords(t, disk.AfterPowerCut(0), 1, 30*(round+1))
			ids[j.ID()] = true
		}
		for rec, err := range Read(disk, dir, Range{}) {
			must(t, err)
			ids[rec.Journal] = true
		}
		if len(ids) != 1 || ids[open(t, crashfs.New(), Options{}).ID()] {
			t.Errorf("want one identity, and another for a wiped folder: %v", ids)
		}
	})
}

func TestSecondOpenerIsRefused(t *testing.T) {
	dir := t.TempDir()
	j := openAt(t, durable.OS, dir, Options{})
	_, err := Open(durable.OS, dir, Options{})
	wantErr(t, err, durable.ErrLocked)
	must(t, j.Close())
	openAt(t, durable.OS, dir, Options{})
}

func TestLimits(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		for _, opts := range []Options{{MaxBytes: 100}, {MaxAge: -1}, {BufferBytes: -1}} {
			if _, err := Open(disk, dir, opts); err == nil {
				t.Errorf("opened with %+v", opts)
			}
		}
		j := open(t, disk, Options{SegmentBytes: 4096})
		_, err := j.Append(make([]byte, MaxPayload+1))
		wantErr(t, err, ErrTooLarge)
		if j.Wait(1) == nil {
			t.Error("waited for a record that was never appended")
		}
		_, err = j.Append(make([]byte, MaxPayload))
		must(t, errors.Join(err, j.Sync()))
		var sizes []int
		for rec, err := range Read(disk, dir, Range{}) {
			must(t, err)
			sizes = append(sizes, len(rec.Payload))
		}
		if !slices.Equal(sizes, []int{MaxPayload}) {
			t.Errorf("read records of %v bytes", sizes)
		}
	})
}

func TestWindowGroupsCommits(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		const window = 50 * time.Millisecond
		j := open(t, disk, Options{Window: window, BufferBytes: 1 << 20})
		var writers sync.WaitGroup
		for range 1000 {
			time.Sleep(time.Millisecond)
			start := time.Now()
			seq, err := appendNext(j)
			must(t, err)
			writers.Go(func() {
				if err := j.Wait(seq); err != nil || time.Since(start) > window {
					t.Errorf("record %d took %v: %v", seq, time.Since(start), err)
				}
			})
		}
		writers.Wait()
		if commits := j.Stats().Commits; commits > 21 {
			t.Errorf("%d commits in 20 windows", commits)
		}

		start := time.Now()
		add(t, j, 1)
		seq, err := j.Append(make([]byte, 300<<10))
		must(t, errors.Join(err, j.Wait(seq)))
		if took := time.Since(start); took > 0 {
			t.Errorf("Sync and a filling buffer waited %v", took)
		}
	})
}

func TestIdleJournalIsSmallAndStill(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		add(t, open(t, disk, Options{MaxAge: 90 * day, MaxBytes: 10 << 30}), 10)
		synctest.Wait()
		calls := countCalls(disk)
		time.Sleep(10 * day)
		if len(calls) > 0 || disk.Used() > 32<<10 {
			t.Errorf("made the calls %v, and takes %d bytes", calls, disk.Used())
		}
		disk.OnCall(nil)
	})
}

// countingFS counts the bytes that are read.
type countingFS struct {
	durable.FS
	read *int
}

type countingFile struct {
	durable.File
	read *int
}

func (c countingFS) OpenFile(path string, flag int, perm os.FileMode) (durable.File, error) {
	f, err := c.FS.OpenFile(path, flag, perm)
	return countingFile{f, c.read}, err
}

func (c countingFile) ReadAt(b []byte, offset int64) (int, error) {
	*c.read += len(b)
	return c.File.ReadAt(b, offset)
}

func TestOpenReadsOnlyHeadersAndTheTail(t *testing.T) {
	for _, records := range []int{2000, 20_000} {
		disk := crashfs.New()
		j := open(t, disk, Options{SegmentBytes: 2 << 20, BufferBytes: 16 << 20, MaxStall: time.Hour})
		add(t, j, records)
		var read int
		again := open(t, countingFS{disk.AfterKill(), &read}, Options{})
		if stats := again.Stats(); read > (stats.Segments+1)*headerSize+readAhead || stats.Synced != uint64(records) {
			t.Errorf("read %d bytes to find %+v", read, stats)
		}
	}
}

func TestWritersBesideAFollower(t *testing.T) {
	const writers, each = 16, 100
	dir := t.TempDir()
	j := openAt(t, durable.OS, dir, Options{SegmentBytes: 8 << 10, MaxStall: time.Hour})
	var all sync.WaitGroup
	var sent sync.Map
	for w := range writers {
		all.Go(func() {
			for i := range each {
				payload := fmt.Sprint("writer ", w, " record ", i)
				seq, err := j.Append([]byte(payload))
				if err == nil && i%4 == 0 {
					err = j.Wait(seq)
				}
				if _, taken := sent.LoadOrStore(seq, payload); taken || err != nil {
					t.Errorf("record %d: given twice, or %v", seq, err)
				}
			}
		})
	}
	var got []string
	for follower := NewReader(durable.OS, dir, Range{}); len(got) < writers*each && !t.Failed(); {
		for rec, err := range follower.Records() {
			if got = append(got, string(rec.Payload)); err != nil || rec.Seq != uint64(len(got)) {
				t.Errorf("record %d came as number %d: %v", rec.Seq, len(got), err)
			}
		}
		j.Release(uint64(len(got)))
	}
	all.Wait()
	for i, payload := range got {
		if want, _ := sent.Load(uint64(i + 1)); payload != want {
			t.Fatalf("record %d is %q, want %q", i+1, payload, want)
		}
	}
}

func TestAppendAndWaitAllocateNothing(t *testing.T) {
	j := openAt(t, durable.OS, t.TempDir(), Options{MaxAge: day, MaxStall: time.Hour})
	payload := make([]byte, 1024)
	// The committer's allocations count too, and each round is a commit.
	allocs := testing.AllocsPerRun(100, func() {
		seq, err := j.Append(payload)
		if err != nil || j.Wait(seq) != nil || j.Err() != nil {
			t.Error("a record was refused")
		}
	})
	must(t, j.Close())
	refused := testing.AllocsPerRun(100, func() { _, _ = j.Append(payload) })
	if allocs != 0 || refused != 0 {
		t.Errorf("%v allocations a record, and %v a refusal", allocs, refused)
	}
}

func TestOnlySmallCommitsAreZeroedAhead(t *testing.T) {
	for size, wantZeros := range map[int]bool{100: true, 1 << 20: false} {
		onDisk(t, func(t *testing.T, disk *crashfs.FS) {
			j := open(t, disk, Options{})
			for range 8 {
				_, err := j.Append(make([]byte, size))
				must(t, errors.Join(err, j.Sync()))
			}
			segments, err := listSegments(disk, dir)
			must(t, err)
			f, err := segments[0].open(disk, dir, os.O_RDONLY)
			must(t, errors.Join(err, f.Close()))
			if zeros := segments[0].size - segments[0].end; zeros > 0 != wantZeros {
				t.Errorf("commits of %d bytes are followed by %d zeros", size, zeros)
			}
		})
	}
}
