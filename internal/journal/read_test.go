package journal

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
)

// history stores 60 records in several segments, two in each second from start.
func history(t *testing.T, disk *crashfs.FS) (start time.Time) {
	j, start := open(t, disk, Options{SegmentBytes: 4096}), time.Now()
	for range 30 {
		add(t, j, 2)
		time.Sleep(time.Second)
	}
	must(t, j.Close())
	return start
}

func TestRangesEqualAPlainFilter(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		start, random := history(t, disk), rand.New(rand.NewPCG(1, 2))
		second := func(n int) time.Time { return start.Add(time.Duration(n) * time.Second) }
		someTime := func() time.Time {
			return []time.Time{{}, second(random.IntN(34) - 2), second(random.IntN(30)), start.AddDate(9000, 0, 0)}[random.IntN(4)]
		}
		for range 500 {
			r := Range{uint64(random.IntN(2) * random.IntN(64)), someTime(), someTime()}
			want := slices.DeleteFunc(span(1, 60), func(seq uint64) bool {
				at := second(int(seq-1) / 2)
				return seq < r.From || at.Before(r.Since) || !r.Until.IsZero() && !at.Before(r.Until)
			})
			if got, lost := collect(t, Read(disk, dir, r)); !slices.Equal(got, want) || lost != nil {
				t.Fatalf("%+v gave %v and lost %v, want %v", r, got, lost, want)
			}
		}
	})
}

func TestSegmentsOutOfRangeAreNotRead(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		start, segments := history(t, disk), len(segmentPaths(t, disk))
		for r, headers := range map[Range]int{
			{From: 60}:                           1,
			{Until: start.Add(time.Second)}:      1,
			{Since: start.Add(29 * time.Second)}: segments,
		} {
			var read int
			if good, _ := collect(t, Read(countingFS{disk, &read}, dir, r)); good == nil || read > headers*headerSize+2*3072 {
				t.Errorf("%+v read %d bytes for %v", r, read, good)
			}
		}
	})
}

func TestReaderKeepsItsPlace(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		j, r := open(t, disk, Options{SegmentBytes: 4096}), NewReader(disk, dir, Range{From: 3})
		next := uint64(3)
		for round := range 40 {
			add(t, j, round%5)
			for rec, err := range r.Records() {
				if err != nil || rec.Seq != next {
					t.Fatalf("got %d (%v), want %d", rec.Seq, err, next)
				}
				if next++; next%2 == 0 {
					break
				}
			}
		}
		add(t, j, 60)
		j.Release(next + 30) // takes the reader's segment from under it
		synctest.Wait()
		if good, lost := collect(t, r.Records()); !slices.Equal(good, span(j.Stats().First, 140)) || lost != nil {
			t.Errorf("read %v and lost %v", good, lost)
		}
	})
}

func TestSegmentsDroppedDuringAReadAreNoDamage(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		history(t, disk)
		j, last := open(t, disk, Options{}), uint64(0)
		for rec, err := range Read(disk, dir, Range{}) {
			must(t, err)
			j.Release(40)
			synctest.Wait()
			last = rec.Seq
		}
		if last != 60 {
			t.Errorf("ended at %d", last)
		}
	})
}

// owners returns the record that each byte of a segment belongs to, or 0.
func owners(b []byte) []uint64 {
	seqs := slices.Repeat([]uint64{0}, headerSize)
	for len(seqs) < len(b) {
		f := frame(b[len(seqs):])
		seqs = append(seqs, slices.Repeat([]uint64{f.seq()}, f.size())...)
	}
	return seqs
}

// checkDamage spoils a copy of a segment, and expects to lose just the records
// whose bytes changed, before and after the journal has been written to again.
func checkDamage(t *testing.T, disk *crashfs.FS, path string, spoil func([]byte) []byte) {
	t.Helper()
	disk = disk.AfterKill()
	var want []uint64
	edit(t, disk, path, func(b []byte) []byte {
		spoilt := spoil(slices.Clone(b))
		for i, seq := range owners(b) {
			if seq > 0 && (i >= len(spoilt) || spoilt[i] != b[i]) {
				want = append(want, seq)
			}
		}
		return spoilt
	})
	want = slices.Compact(want)
	for _, total := range []int{60, 61} {
		if good, lost := collect(t, Read(disk, dir, Range{})); !slices.Equal(lost, want) || len(good)+len(lost) != total {
			t.Fatalf("%s: read %v and lost %v, want to lose %v", path, good, lost, want)
		}
		j := open(t, disk, Options{})
		add(t, j, 1)
		must(t, j.Close())
	}
}

func TestDamageLosesOnlyWhatItTouches(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		history(t, disk)
		paths, random := segmentPaths(t, disk), rand.New(rand.NewPCG(3, 4))
		for _, path := range []string{paths[2], paths[len(paths)-1]} {
			flip := func(at int) {
				checkDamage(t, disk, path, func(b []byte) []byte {
					b[at%len(b)] ^= 1 << random.IntN(8)
					return b
				})
			}
			for i := range headerSum + 4 {
				flip(i)
				flip(headerSize + i)
				flip(random.IntN(4096))
			}
			for range 20 {
				checkDamage(t, disk, path, func(b []byte) []byte { return b[:headerSize+random.IntN(len(b)-headerSize)] })
				checkDamage(t, disk, path, func(b []byte) []byte {
					at := copySize + random.IntN(len(b)-copySize)
					clear(b[at:min(len(b), at+700)])
					return b
				})
			}
			checkDamage(t, disk, path, func(b []byte) []byte { return append(make([]byte, headerSize), b[headerSize:]...) })
		}
		checkDamage(t, disk, paths[2], func([]byte) []byte { return nil })
	})
}

func TestLostHeadersKeepTheIdentity(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		history(t, disk)
		paths, id := segmentPaths(t, disk), FindID(disk, dir)
		for _, path := range []string{paths[0], paths[len(paths)-1]} {
			edit(t, disk, path, func(b []byte) []byte { return append(make([]byte, headerSize), b[headerSize:]...) })
		}
		for rec, err := range Read(disk, dir, Range{}) {
			must(t, err)
			if rec.Journal != id {
				t.Fatalf("record %d is of %v, want %v", rec.Seq, rec.Journal, id)
			}
		}
		if j := open(t, disk, Options{}); j.ID() != id || j.Stats().DamagedHeaders != 2 {
			t.Errorf("%v became %v: %+v", id, j.ID(), j.Stats())
		}
	})
}

func TestMissingSegmentIsReported(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		history(t, disk)
		segments, err := listSegments(disk, dir)
		must(t, errors.Join(err, disk.Remove(segmentPaths(t, disk)[1])))
		if _, lost := collect(t, Read(disk, dir, Range{})); !slices.Equal(lost, span(segments[1].first, segments[2].first-1)) {
			t.Errorf("lost %v", lost)
		}
	})
}

func TestTornTailIsCutAtEveryLength(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		j := open(t, disk, Options{})
		add(t, j, 3)
		must(t, j.Close())
		segments, err := listSegments(disk, dir)
		must(t, err)
		tail := frame(appendFrame(nil, 4, time.Now().UnixNano(), payloadOf(4)))
		tail.seal(segments[0].salt)
		for n := range len(tail) + 1 {
			torn := disk.AfterKill()
			edit(t, torn, segmentPaths(t, torn)[0], func(b []byte) []byte { return append(b, tail[:n]...) })
			wantRecords(t, torn, 1, 3)
			j := open(t, torn, Options{})
			add(t, j, 1)
			wantRecords(t, torn, 1, 4+uint64(n/len(tail)))
		}
	})
}

func TestPayloadCannotPassForARecord(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		forged := frame(appendFrame(nil, 2, 0, []byte("forged")))
		forged.seal(0)
		j := open(t, disk, Options{})
		_, err := j.Append(forged)
		must(t, err)
		add(t, j, 1)
		must(t, j.Close())
		edit(t, disk, segmentPaths(t, disk)[0], func(b []byte) []byte {
			b[headerSize] ^= 1
			return b
		})
		if good, lost := collect(t, Read(disk, dir, Range{})); !slices.Equal(good, span(2, 2)) || len(lost) != 1 {
			t.Errorf("read %v and lost %v", good, lost)
		}
	})
}

func TestNewerVersionIsLeftUntouched(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		history(t, disk)
		for _, path := range segmentPaths(t, disk) {
			newer := disk.AfterKill()
			edit(t, newer, path, func(b []byte) []byte {
				b[8], b[copySize+8] = version+1, version+1
				return b
			})
			calls := countCalls(newer)
			for range 2 { // and the lock is let go
				_, err := Open(newer, dir, small)
				wantErr(t, err, ErrNewerVersion)
			}
			var last error
			for _, last = range Read(newer, dir, Range{}) { //nolint:revive // only the last counts
			}
			wantErr(t, last, ErrNewerVersion)
			if calls["write"]+calls["truncate"]+calls["remove"]+calls["rename"] > 0 {
				t.Errorf("made the calls %v", calls)
			}
		}
	})
}

const goldenName = "00000000000000000007-0badcafe.seg"

func golden(t testing.TB) []byte {
	b, err := os.ReadFile(filepath.Join("testdata", "v1", goldenName))
	must(t, err)
	return b
}

func TestGoldenVersion1(t *testing.T) {
	var id ID
	copy(id[:], "0123456789abcdef")
	at := time.Date(2026, 1, 2, 3, 4, 5, 6, time.UTC)
	want := []Record{{id, 7, at, []byte("first")}, {id, 8, at, nil}, {id, 9, at.Add(time.Second), []byte("\x00\xff third")}}

	var got []Record
	for rec, err := range Read(durable.OS, "testdata/v1", Range{}) {
		must(t, err)
		rec.Payload = slices.Clone(rec.Payload)
		got = append(got, rec)
	}
	if !slices.EqualFunc(got, want, func(a, b Record) bool {
		return a.Journal == b.Journal && a.Seq == b.Seq && a.Time.Equal(b.Time) && bytes.Equal(a.Payload, b.Payload)
	}) {
		t.Errorf("read %v, want %v", got, want)
	}

	h, written := header{id: id, end: headerSize, expiryClock: at.UnixNano()}, make([]byte, headerSize)
	for _, rec := range want {
		written = appendFrame(written, rec.Seq, rec.Time.UnixNano(), rec.Payload)
		frame(written[h.end:]).seal(0x0badcafe)
		h.include(written[h.end:])
	}
	h.encode((*[headerSize]byte)(written), 0x0badcafe)
	if !bytes.Equal(written, golden(t)) {
		t.Error("version 1 is no longer written as it was")
	}
}

// FuzzRead reads and recovers any segment. With mend, the header's sum is made
// right, so that the fuzzer gets at what lies behind it.
func FuzzRead(f *testing.F) {
	f.Add(golden(f), false)
	f.Add(golden(f)[:headerSize+40], true)
	f.Fuzz(func(t *testing.T, b []byte, mend bool) {
		if b = slices.Clone(b); mend && len(b) >= headerSize {
			le.PutUint32(b[headerSum:], salt(0x0badcafe).sum(b[:headerSum]))
		}
		disk := crashfs.New()
		must(t, durable.MkdirAll(disk, dir))
		edit(t, disk, filepath.Join(dir, goldenName), func([]byte) []byte { return b })
		last := uint64(6)
		for rec, err := range Read(disk, dir, Range{}) {
			if _, isDamage := errors.AsType[*DamageError](err); isDamage || errors.Is(err, ErrNewerVersion) {
				continue
			}
			if err != nil || rec.Seq <= last || !bytes.Contains(b, rec.Payload) {
				t.Fatalf("after %d came %+v: %v", last, rec, err)
			}
			last = rec.Seq
		}
		j, err := Open(disk, dir, Options{})
		if err != nil {
			wantErr(t, err, ErrNewerVersion)
			return
		}
		must(t, j.Close())
	})
}
