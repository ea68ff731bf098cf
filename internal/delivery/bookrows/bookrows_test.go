package bookrows

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery/bookfile"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
)

var update = flag.Bool("update", false, "write the golden file")

const goldenPath = "testdata/v1.book"

// source is the book in the golden file. It has a row in every table.
func source(t testing.TB) (Version, *tariff.Book) {
	zone, _ := time.LoadLocation("Europe/Tallinn")
	book, report, err := bookfile.Load(t.Context(), "testdata/source", bookfile.Options{Timezone: zone})
	if err != nil {
		t.Fatal(err)
	}
	return Version{7, Format, book.ID(), "EUR", zone.String(), book.Counts(), report.WarningCount, time.Date(2027, 1, 2, 3, 4, 5, 6000, time.UTC)}, book
}

func golden(t testing.TB) []byte {
	data, err := os.ReadFile(goldenPath)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func fileOf(t testing.TB, data []byte) File {
	f := File{crashfs.New(), "/book"}
	if err := durable.WriteFile(f.FS, f.Path, 0o600, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return f
}

func (f File) contents(t testing.TB) (data []byte) {
	if err := f.read(func(r *io.SectionReader) (err error) {
		data, err = io.ReadAll(r)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return data
}

func TestGoldenVersion1(t *testing.T) {
	v, book := source(t)
	written := File{crashfs.New(), "/a/book"}
	if *update {
		written = File{durable.OS, goldenPath}
	}
	if err := written.Save(v, book); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(written.contents(t), golden(t)) {
		t.Errorf("the format has changed:\n%s", written.contents(t))
	}
	got, loaded, err := File{durable.OS, goldenPath}.Load()
	if err != nil || got != v || loaded.Counts() != book.Counts() || len(tariff.Diff(book, loaded)) > 0 {
		t.Errorf("got %+v, %v", got, err)
	}
	if bytes.Contains(golden(t), []byte(endOfTable+endOfTable)) {
		t.Error("a table is empty")
	}
}

func TestDamageIsFound(t *testing.T) {
	sound := golden(t)
	for i := 0; i < len(sound); i += 3 {
		flipped := slices.Clone(sound)
		flipped[i] ^= 1
		for _, data := range [][]byte{flipped, sound[:i]} {
			if _, _, err := fileOf(t, data).Load(); !errors.Is(err, errDamaged) {
				t.Fatalf("at byte %d: got %v", i, err)
			}
		}
	}
}

func TestANewerFileIsLeftAlone(t *testing.T) {
	newer := []byte("evenkeel tariff book 2\nwho knows")
	f := fileOf(t, newer)
	_, _, loadErr := f.Load()
	if saveErr := f.Save(source(t)); !errors.Is(loadErr, ErrNewer) || !errors.Is(saveErr, ErrNewer) || !bytes.Equal(f.contents(t), newer) {
		t.Errorf("got %v and %v", loadErr, saveErr)
	}
}

func TestAPowerCutLeavesOneWholeVersion(t *testing.T) {
	old, book := source(t)
	next := old
	next.Number++
	for calls, saved := 0, false; !saved; calls++ {
		f := fileOf(t, golden(t))
		disk, left := f.FS.(*crashfs.FS), calls
		disk.OnCall(func(string, string) error {
			if left--; left < 0 {
				return errors.New("the power is cut")
			}
			return nil
		})
		saved = f.Save(next, book) == nil
		for seed := range uint64(4) {
			if got, _, err := (File{disk.AfterPowerCut(seed), f.Path}).Load(); err != nil || got != next && (saved || got != old) {
				t.Fatalf("after %d calls: got version %d, %v", calls, got.Number, err)
			}
		}
	}
}

func TestExtremesComeBackExactly(t *testing.T) {
	for _, s := range []scale{whole, 2, kilograms, litres} {
		for _, n := range []int64{0, 1, -1, 10, -1500, 1e15, math.MaxInt64, -math.MaxInt64} {
			for _, keepZeros := range []bool{false, true} {
				if got, ok := s.parse(s.format(n, keepZeros)); !ok || got != n {
					t.Errorf("%d at scale %d is %q, and then %d", n, s, s.format(n, keepZeros), got)
				}
			}
		}
	}
	for text, want := range map[string]time.Time{
		"0001-12-31 22:21:00+00 BC": time.Date(0, 12, 31, 22, 21, 0, 0, time.UTC),
		"10000-01-01 02:59:59+00":   time.Date(10000, 1, 1, 2, 59, 59, 0, time.UTC),
		"2028-02-29 00:00:00+00":    time.Date(2028, 2, 29, 0, 0, 0, 0, time.UTC),
	} {
		var got tariff.Instant
		w, r := &row{}, &row{reading: true, line: []byte(text)}
		w.instant("", new(tariff.Instant(want.Unix())), 0)
		if r.instant("", &got, 0); string(w.line) != "\t"+text || int64(got) != want.Unix() || r.err != nil {
			t.Errorf("%s: wrote %q, and read %d, %v", text, w.line, got, r.err)
		}
	}
}

// FuzzLoad mends the checksum, to reach what is behind it.
func FuzzLoad(f *testing.F) {
	body, _, _ := strings.Cut(string(golden(f)), "crc32c")
	f.Add(body)
	f.Fuzz(func(t *testing.T, body string) {
		v, book, err := fileOf(t, fmt.Appendf([]byte(body), lastLine, crc32.Checksum([]byte(body), castagnoli))).Load()
		if err == nil && book.ID() != v.Book || err != nil && strings.Contains(err.Error(), "goroutine ") {
			t.Errorf("version %+v gave %v", v, err)
		}
	})
}
