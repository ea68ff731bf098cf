package bookfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

var errKilled = errors.New("the process is gone")

// A mortalDisk takes so many calls that change it. It syncs nothing, to be quick:
// every change goes through the durable package, whose own tests cut the power.
type mortalDisk struct {
	durable.FS
	left int
}

func (d *mortalDisk) call(do func() error) error {
	if d.left--; d.left < 0 {
		return errKilled
	}
	return do()
}

func (d *mortalDisk) Rename(from, to string) error {
	return d.call(func() error { return d.FS.Rename(from, to) })
}
func (d *mortalDisk) Remove(path string) error {
	return d.call(func() error { return d.FS.Remove(path) })
}
func (*mortalDisk) SyncDir(string) error { return nil }

func (d *mortalDisk) OpenFile(path string, flag int, perm fs.FileMode) (durable.File, error) {
	f, err := d.FS.OpenFile(path, flag, perm)
	return unsynced{f}, err
}

type unsynced struct{ durable.File }

func (unsynced) Sync() error { return nil }

func mortal(calls int) durable.FS { return &mortalDisk{durable.OS, calls} }

func idAt(t *testing.T, path string) string {
	t.Helper()
	book, _, err := Load(t.Context(), path, Options{Timezone: time.UTC})
	if err != nil {
		t.Fatal(err)
	}
	return book.ID()
}

func acceptAny(string) error { return nil }

func TestAReplacementLeavesOneWholeBookWhereverItStops(t *testing.T) {
	// The two books differ in the names of their files, so that any mix is a third, or none.
	next := testenv.Folder(t, map[string]string{
		"points.csv": clean["points.csv"], "tariffs.csv": clean["tariffs.csv"], "routes.csv": clean["routes.csv"],
		"Rates.tsv": strings.ReplaceAll(strings.Replace(clean["rates.csv"], "2.50", "2.60", 1), ",", "\t"),
	})
	for calls, finished := 0, false; !finished; calls++ {
		dir := testenv.Folder(t, clean.with(files{"book.yaml": "files: [{file: more/x.csv, table: fees}]", "notes.txt": "mine"}))
		if err := os.Mkdir(filepath.Join(dir, "more"), 0o700); err != nil {
			t.Fatal(err)
		}
		testenv.WriteFile(t, filepath.Join(dir, "more", "x.csv"), "provider,tariff,name,amount\nkite,*,toll,1\n")
		old, shelf := idAt(t, dir), Shelf{mortal(calls), dir}

		want := old
		if shelf.Replace(next, acceptAny) == nil {
			want, finished = idAt(t, next), shelf.Tidy() == nil
		}
		// Each restart gets a little further, until one gets to the end.
		for restart := 0; ; restart += 5 {
			if got := idAt(t, dir); got != want {
				t.Fatalf("after %d calls and then %d, the book is %s; the old one is %s, and the new %s", calls, restart, got, old, idAt(t, next))
			}
			if !exists(dir, nextFolder) {
				break
			}
			_ = Shelf{mortal(restart), dir}.Tidy()
		}
		if previous, ok := shelf.Previous(); ok != (want != old) || ok && idAt(t, previous) != old || !exists(dir, "notes.txt") {
			t.Fatalf("after %d calls, the previous book or the notes are wrong", calls)
		}
	}
}

func TestAWorkbookIsLeftAloneInItsFolder(t *testing.T) {
	dir := testenv.Folder(t, clean.with(files{"rates (old).csv": "x", "tape.txt": "x"}))
	shelf := Shelf{mortal(1000), dir}
	for _, step := range []struct {
		upload map[string]string
		want   []string
	}{
		{files{"March.xlsx": "x"}, []string{"March.xlsx", "tape.txt"}},
		{files{"April.xlsx": "x"}, []string{"April.xlsx", "tape.txt"}},
		{files{"points.csv": "x", "stray.csv": "x"}, []string{"points.csv", "tape.txt"}},
	} {
		if err := errors.Join(shelf.Replace(testenv.Folder(t, step.upload), acceptAny), shelf.Tidy()); err != nil {
			t.Fatal(err)
		}
		if names, _ := list(dir); !slices.Equal(names, step.want) {
			t.Fatalf("the folder holds %q, want %q", names, step.want)
		}
	}
}

func TestReplacingAWorkbookBehindALink(t *testing.T) {
	dir := t.TempDir()
	live, link := filepath.Join(dir, "prices.xlsx"), filepath.Join(t.TempDir(), "current")
	testenv.WriteFile(t, live, "old")
	if err := os.Symlink(live, link); err != nil {
		t.Skip(err)
	}
	shelf := Shelf{durable.OS, link}
	holds := func(path, want string) {
		t.Helper()
		if got, err := os.ReadFile(path); string(got) != want {
			t.Fatalf("%s holds %q, %v", path, got, err)
		}
	}
	upload, refusal := testenv.Folder(t, map[string]string{"March.xlsx": "new"}), errors.New("no")
	if err := shelf.Replace(testenv.Folder(t, clean), acceptAny); !errors.Is(err, ErrNotWorkbook) {
		t.Fatal(err)
	}
	if err := shelf.Replace(upload, func(string) error { return refusal }); !errors.Is(err, refusal) {
		t.Fatal(err)
	}
	holds(link, "old")

	for _, want := range [][2]string{{"new", "old"}, {"old", "new"}} {
		if err := shelf.Replace(upload, acceptAny); err != nil {
			t.Fatal(err)
		}
		upload, _ = shelf.Previous()
		holds(link, want[0])
		holds(filepath.Join(upload, "prices.xlsx"), want[1])
	}
	if names, _ := durable.OS.List(dir); !slices.Equal(names, []string{lockFile, previousFolder, "prices.xlsx"}) {
		t.Errorf("the folder holds %q", names)
	}
}

func TestAStrayFileThatTheNewBookReplacesIsKept(t *testing.T) {
	dir := testenv.Folder(t, clean.with(files{"extra.csv": "mine"}))
	next := testenv.Folder(t, clean.with(files{"book.yaml": "files: [{file: extra.csv, table: fees}]", "extra.csv": "provider,tariff,name,amount\nkite,*,toll,1\n"}))
	old, shelf := idAt(t, dir), Shelf{mortal(1000), dir}
	if err := errors.Join(shelf.Replace(next, acceptAny), shelf.Tidy()); err != nil {
		t.Fatal(err)
	}
	previous, _ := shelf.Previous()
	if kept, err := os.ReadFile(filepath.Join(previous, displacedFolder, "extra.csv")); string(kept) != "mine" {
		t.Errorf("kept %q: %v", kept, err)
	}
	if idAt(t, dir) != idAt(t, next) || idAt(t, previous) != old {
		t.Error("the books are not the new one and the old")
	}
}
