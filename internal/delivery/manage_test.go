package delivery

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// eachStore gives a test a way to start a service, whose first book has the price 1.11.
func eachStore(t *testing.T, test func(t *testing.T, restart func() *running)) {
	t.Run("files", func(t *testing.T) {
		t.Parallel()
		cfg := Config{Tariffs: config.Path(bookWith(t, "1.11"))}
		test(t, func() *running { return start(t, "", nil, cfg) })
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		db := connect(t, testenv.Database(t))
		publishFrom(t, Publisher{DB: db}, bookWith(t, "1.11"))
		test(t, func() *running {
			r := start(t, t.TempDir(), db, onPostgres)
			testenv.Eventually(t, "a book", func() bool { return r.Book() != nil })
			return r
		})
	})
}

func review(t *testing.T, r *running, path string) *Draft {
	t.Helper()
	d, err := r.Review(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestPuttingABookLive(t *testing.T) {
	eachStore(t, func(t *testing.T, restart func() *running) {
		r := restart()
		_, err := r.Rollback(t.Context(), 0)
		wantProblem(t, err, 409, "no ")
		if err := r.Writable(t.Context()); err != nil {
			t.Fatal(err)
		}

		d, late := review(t, r, bookWith(t, "2.22")), review(t, r, bookWith(t, "3.33"))
		if !d.OK || len(d.Diff.Changes) != 1 || d.Diff.Changes[0].Rise != 100 {
			t.Fatalf("got %+v", d.Diff)
		}
		r.mustCharge(t, "1.11")
		if _, err := r.PutLive(t.Context(), d, false); err != nil {
			t.Fatal(err)
		}
		r.awaitPrice(t, "2.22")
		restart().mustCharge(t, "2.22")

		_, err = r.PutLive(t.Context(), late, true)
		wantProblem(t, err, 409, "another book has gone live")
		if _, err := r.Rollback(t.Context(), 0); err != nil {
			t.Fatal(err)
		}
		r.awaitPrice(t, "1.11")
		restart().mustCharge(t, "1.11")
	})
}

func TestDraftsThatAreRefused(t *testing.T) {
	eachStore(t, func(t *testing.T, restart func() *running) {
		r := restart()
		d := review(t, r, bookWith(t, "free"))
		if d.OK || d.Diff != nil || d.Faults[0].Line != 2 {
			t.Fatalf("got %+v", d)
		}
		_, err := r.PutLive(t.Context(), d, true)
		wantProblem(t, err, 422, "rates.csv line 2")

		dir := bookWith(t, "2.22")
		d = review(t, r, dir)
		if err := os.Remove(filepath.Join(dir, "fees.csv")); err != nil {
			t.Fatal(err)
		}
		_, err = r.PutLive(t.Context(), d, true)
		wantProblem(t, err, 409, "changed since it was reviewed")

		d = review(t, r, dir)
		_, err = r.PutLive(t.Context(), d, false)
		wantProblem(t, err, 409, "fees from 3 to 0")
		restart().mustCharge(t, "1.11")

		if _, err := r.PutLive(t.Context(), d, true); err != nil {
			t.Fatal(err)
		}
		if rows := restart().Status().Rows; rows.Fees != 0 {
			t.Errorf("the old fees are still there: %+v", rows)
		}
	})
}

// readOnlyDisk is as a read-only mount is, even to root.
type readOnlyDisk struct{ durable.FS }

func (readOnlyDisk) OpenFile(string, int, fs.FileMode) (durable.File, error) {
	return nil, syscall.EROFS
}
func (readOnlyDisk) Lock(string) (io.Closer, error) { return nil, syscall.EROFS }

func TestAReadOnlyFolderIsNamed(t *testing.T) {
	dir := bookWith(t, "1.11")
	r := start(t, "", nil, Config{Tariffs: config.Path(dir)}, func(s *Service) { s.disk = readOnlyDisk{durable.OS} })
	wantProblem(t, r.Writable(t.Context()), 403, filepath.Base(dir)+" is read-only")
	_, err := r.PutLive(t.Context(), review(t, r, bookWith(t, "2.22")), false)
	wantProblem(t, err, 403, "is read-only")
	if r.mustCharge(t, "1.11"); strings.Contains(r.log.String(), "ERROR") {
		t.Error(r.log.String())
	}
}

func TestASlowReloadDoesNotUndoANewBook(t *testing.T) {
	cfg := Config{Tariffs: config.Path(bookWith(t, "1.11"))}
	r := start(t, "", nil, cfg)
	commit, _, err := r.Prepare(t.Context(), cfg, false)
	if err == nil {
		_, err = r.PutLive(t.Context(), review(t, r, bookWith(t, "2.22")), false)
	}
	if err != nil {
		t.Fatal(err)
	}
	commit()
	r.mustCharge(t, "2.22")
}
