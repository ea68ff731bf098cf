package flight

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

const goldenID = "20270314T092653.589Z-slow"

func filled(name string, size int) *part {
	return &part{name, [][]byte{make([]byte, size)}, int64(size)}
}

func TestLayoutVersion1(t *testing.T) {
	want := Recording{
		Format: format, Version: version, Time: time.Date(2027, 3, 14, 9, 26, 53, 589_793_000, time.UTC),
		Cause: Slow, Note: "GET /search", TookMillis: 2500.25, Unfinished: true, Program: "shop", PID: 4242, Go: "go1.26.1",
	}
	s := store{t.TempDir(), 1 << 20, 1}
	if err := s.put(&want, []*part{filled(TraceFile, 4000), filled(HeapFile, 300), filled(GoroutineFile, 20), filled(MetricsFile, 1)}); err != nil {
		t.Fatal(err)
	}
	written, _ := os.ReadFile(s.path(goldenID, ManifestFile))
	golden, _ := os.ReadFile(filepath.Join("testdata", goldenID, ManifestFile))
	if diff := cmp.Diff(string(golden), string(written)); diff != "" {
		t.Error(diff)
	}
	if got, err := List("testdata"); err != nil || !cmp.Equal(got, []Recording{want}) {
		t.Errorf("read %+v, with error %v", got, err)
	}
}

func TestReadRefuses(t *testing.T) {
	for manifest, want := range map[string]string{
		`{"format":"evenkeel-flight","version":2,"files":[]}`:           "version 2: a later version wrote it",
		`{"format":"evenkeel-flight","vers`:                             "recording.json is damaged",
		`{"format":"other","version":1}`:                                "does not have the format",
		`{"format":"evenkeel-flight","version":1,"files":{"../key":1}}`: "not a plain file name",
	} {
		if _, err := Read(testenv.Folder(t, map[string]string{ManifestFile: manifest})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", manifest, err, want)
		}
	}
	if _, err := Read(t.TempDir()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an empty folder: got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	golden, _ := os.ReadFile(filepath.Join("testdata", goldenID, ManifestFile))
	f.Add(golden)
	f.Fuzz(func(t *testing.T, manifest []byte) {
		r, err := decode(bytes.NewReader(manifest))
		for name := range r.Files {
			if err == nil && (filepath.Base(name) != name || name == "..") {
				t.Errorf("took the file name %q", name)
			}
		}
	})
}

func TestStoreKeepsTheNewestThatFit(t *testing.T) {
	newDir := t.TempDir
	rapid.Check(t, func(t *rapid.T) {
		dir := newDir()
		s := store{dir, 10_000, rapid.IntRange(1, 4).Draw(t, "keep")}
		var want []string
		sizes := map[string]int64{}
		for range 4 {
			r := Recording{Format: format, Version: version, Cause: Asked, Time: time.Unix(rapid.Int64Range(0, 2).Draw(t, "clock"), 0)}
			size := rapid.SampledFrom([]int{0, 3000, 4500, 9000, 10_000}).Draw(t, "size")
			if err := s.put(&r, []*part{filled(TraceFile, size)}); (err != nil) != (size == 10_000) {
				t.Fatalf("%d bytes: %v", size, err)
			} else if err == nil {
				want, sizes[r.ID] = append(want, r.ID), sizeOf(s.path(r.ID))
			}
			for len(want) > s.keep || sum(sizes) > s.maxBytes {
				delete(sizes, want[0])
				want = want[1:]
			}
			var got []string
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				got = append(got, entry.Name())
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}

func sum(sizes map[string]int64) (total int64) {
	for _, size := range sizes {
		total += size
	}
	return total
}

func TestFolderFromAnEarlierRun(t *testing.T) {
	dir := t.TempDir()
	kept := map[string]bool{
		"notes.txt":      true,
		"mine/trace.out": true,
		"19990101T000000.000Z-slow/recording.json": true,
		"19990102T000000.000Z-slow/trace.out":      false,
		partial + "/trace.out":                     false,
	}
	for name := range kept {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700); err != nil {
			t.Fatal(err)
		}
		testenv.WriteFile(t, filepath.Join(dir, name), `{"format":"evenkeel-flight","version":2}`)
	}
	synctest.Test(t, func(t *testing.T) {
		r := startFake(t, Options{Dir: dir, Keep: 1}, nil)
		r.Trigger("new")
		expectSaved(t, r, "asked: new")
	})
	for name, want := range kept {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFailedSaveLosesNothingAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		size := 0
		r := startFake(t, Options{MaxBytes: 1 << 20}, func(w io.Writer) (int64, error) { return io.Copy(w, bytes.NewReader(make([]byte, size))) })
		save := func(note string) error {
			time.Sleep(time.Minute)
			_, err := r.Save(t.Context(), note)
			return err
		}
		first := save("first")
		size = 1 << 20
		if err := save("huge"); first != nil || err == nil || !strings.Contains(err.Error(), "may have only 1048576") {
			t.Errorf("got %v, and then %v", first, err)
		}
		expectSaved(t, r, "asked: first")

		size = 0
		if err := errors.Join(os.RemoveAll(r.Dir()), save("after the folder was deleted")); err != nil {
			t.Error(err)
		}
		if got, want := r.Stats(), (Stats{Saved: 2, Failed: 1}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func readJSON(t *testing.T, name string, v any) {
	t.Helper()
	text, err := os.ReadFile(name)
	if err = errors.Join(err, json.Unmarshal(text, v)); err != nil {
		t.Fatal(err)
	}
}
