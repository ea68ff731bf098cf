package delivery

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookdb"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookrows"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

const (
	// pollEvery is how often a replica asks which version is live. LISTEN would not get
	// through pgbouncer.
	pollEvery = 500 * time.Millisecond
	// pollTimeout is also the longest that a frozen database delays a start.
	pollTimeout = 2 * time.Second
	// retryAfter is the pause before a version that failed is loaded or saved again.
	retryAfter = 10 * time.Second
)

// What can be wrong with a replica, as its gauge names it.
const (
	causeDatabase = "database" // it cannot learn which version is live
	causeNoBook   = "no_book"  // none is
	causeLoad     = "load"     // it cannot load the one that is
	causeCopy     = "copy"     // it cannot save that to its disk
)

// A standing is the outcome of a replica's last look at the database.
type standing struct {
	live    int64     // the last version known to be
	checked time.Time // when the database last said so
	cause   string
	err     error
}

// A replica serves whichever version PostgreSQL says is live, even an earlier one, and
// keeps a copy of it to restart from. When it cannot, it goes on with the one it has.
type replica struct {
	*Service
	copy    bookrows.File
	last    atomic.Pointer[standing]
	atStart standing // what prepare found
	quit    func()

	following sync.Mutex
	failed    failure // guarded by following
}

// A failure is a version that could not be loaded, or saved.
type failure struct {
	version bookrows.Version
	at      time.Time
	cause   string
	err     error
}

func newReplica(s *Service) *replica {
	r := &replica{Service: s, copy: bookrows.File{FS: s.disk, Path: filepath.Join(s.dir, "book")}}
	r.last.Store(&standing{})
	return r
}

// prepare says what a start would serve. A database that is down is no reason to
// refuse the settings: that is when a replica most needs to start.
func (r *replica) prepare(ctx context.Context, _ Config, _ bool) (*edition, any, error) {
	if r.setup.Load() != nil {
		return nil, r.Status(), nil
	}
	status := Status{Store: config.Postgres.String()}
	v, now := r.askLive(ctx)
	if r.atStart = now; now.err != nil {
		status.Problem = now.err.Error()
		var err error
		if v, err = r.copy.Version(); err != nil {
			status.Problem += "; it will not be ready until it has read a book"
			return nil, status, nil //nolint:nilerr // see above
		}
		status.Problem = "that is its copy, since " + status.Problem
	}
	status.Summary, status.Version = &Summary{v.Book, v.Currency, v.Rows, v.Warnings}, v.Number
	return nil, status, nil
}

func (r *replica) askLive(ctx context.Context) (bookrows.Version, standing) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	switch live, err := bookdb.Live(ctx, r.db); {
	case err == nil:
		return live.Version, standing{live: live.Number, checked: time.Now()}
	case errors.Is(err, bookdb.ErrNoBook):
		return bookrows.Version{}, standing{0, time.Now(), causeNoBook, err}
	default:
		was := r.standing()
		return bookrows.Version{}, standing{was.live, was.checked, causeDatabase, err}
	}
}

// start serves the copy only if the database cannot give the live version, so that a
// restart never brings back old prices while it can.
func (r *replica) start(ctx context.Context) {
	if r.atStart.err == nil {
		r.follow(ctx)
	}
	if r.Book() == nil {
		r.restore()
	}
	if r.atStart.err != nil {
		r.record(r.atStart)
	}

	// Requests that drain after ctx has ended must still get a new version.
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var polling sync.WaitGroup
	r.quit = func() {
		cancel()
		polling.Wait()
	}
	polling.Go(func() {
		for ctx.Err() == nil {
			r.follow(ctx)
			select {
			case <-ctx.Done():
			case <-time.After(pollEvery):
			}
		}
	})
}

func (r *replica) stop() { r.quit() }

func (r *replica) standing() standing { return *r.last.Load() }

// restore serves the copy, if there is a sound one.
func (r *replica) restore() bool {
	defer r.SpareMemory()()
	v, book, err := r.copy.Load()
	if err == nil {
		r.adopt(v, book, "copy")
	} else if !errors.Is(err, fs.ErrNotExist) {
		r.log.Error("cannot read the copy of the tariff book", "error", err)
	}
	return err == nil
}

func (r *replica) adopt(v bookrows.Version, book *tariff.Book, from string) {
	e := newEdition(book, Size{})
	e.version, e.warnings = v, v.Warnings
	r.serve(e)
	r.log.Info("serving a version of the tariff book", "version", v.Number, "book", v.Book, "from", from)
}

// follow looks at the database once, catches up with it, and records how that went.
func (r *replica) follow(ctx context.Context) {
	r.following.Lock()
	defer r.following.Unlock()

	live, now := r.askLive(ctx)
	if now.err == nil {
		now.cause, now.err = r.catchUp(ctx, live)
	}
	if ctx.Err() == nil {
		r.record(now)
	}
}

// record logs only what has changed.
func (r *replica) record(now standing) {
	was := r.last.Swap(&now)
	switch {
	case now.err != nil && (now.cause != was.cause || now.live != was.live):
		r.log.Error("cannot follow the published tariff book", "cause", now.cause, "serving", r.Status().Version, "error", now.err)
	case now.err == nil && was.err != nil:
		r.log.Info("following the published tariff book", "version", now.live)
	}
}

func (r *replica) catchUp(ctx context.Context, live bookrows.Version) (cause string, _ error) {
	if !r.failed.version.Is(live) {
		r.failed = failure{}
	} else if time.Since(r.failed.at) < retryAfter {
		return r.failed.cause, r.failed.err
	}
	e := r.current.Load()
	switch {
	case e != nil && e.version.Is(live):
		if r.failed.cause == causeCopy {
			r.save(live, e.book)
		} else {
			r.failed = failure{}
		}
	case e == nil && r.hasCopyOf(live) && r.restore():
	default:
		if err := r.load(ctx, live); err != nil {
			return causeDatabase, err
		}
	}
	return r.failed.cause, r.failed.err
}

func (r *replica) hasCopyOf(v bookrows.Version) bool {
	saved, err := r.copy.Version()
	return err == nil && saved.Is(v)
}

// load returns an error only if the version may not be at fault. It saves before it
// serves, so that no restart goes back to a book older than one that has been quoted.
func (r *replica) load(ctx context.Context, live bookrows.Version) error {
	defer r.SpareMemory()()
	v, book, err := bookdb.Load(ctx, r.db)
	switch {
	case errors.Is(err, postgres.ErrUnavailable):
		return err
	case err != nil:
		r.failed = failure{live, time.Now(), causeLoad, fmt.Errorf("version %d cannot be loaded: %w", live.Number, err)}
	default:
		r.save(v.Version, book)
		r.adopt(v.Version, book, "postgres")
	}
	return nil
}

// save removes a copy that it cannot replace, since that has the wrong prices now.
func (r *replica) save(v bookrows.Version, book *tariff.Book) {
	r.failed = failure{}
	err := r.copy.Save(v, book)
	if err == nil {
		return
	}
	r.failed = failure{v, time.Now(), causeCopy, fmt.Errorf("version %d is served, but a restart will need PostgreSQL: %w", v.Number, err)}
	if !errors.Is(err, bookrows.ErrNewer) {
		_ = durable.Remove(r.disk, r.copy.Path) // the disk has just refused a write, and that is reported
	}
}

func (r *replica) writable(ctx context.Context, _ Config) error {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	return bookdb.Writable(ctx, r.db)
}

func (r *replica) put(ctx context.Context, cfg Config, d *Draft, force bool) error {
	book, report, err := d.load(ctx, cfg, d.path)
	if err != nil {
		return err
	}
	_, err = Publisher{r.db, cfg}.publish(ctx, book, report, "console", func(live bookdb.Version) error {
		// A replica that cannot load the live version must be able to replace it.
		if now := r.standing(); now.cause == causeLoad && now.live == live.Number {
			return checkLosses(d.Rows, live.Rows, force)
		}
		return d.mayReplace(live.Book, live.Rows, force)
	})
	if err == nil {
		r.follow(ctx)
	}
	return err
}

func (r *replica) rollback(ctx context.Context, cfg Config, version int64) error {
	_, err := Publisher{r.db, cfg}.Rollback(ctx, version)
	if err == nil {
		r.follow(ctx)
	}
	return err
}

func (r *replica) versions(ctx context.Context) ([]bookdb.Version, error) {
	return Publisher{DB: r.db}.Versions(ctx)
}
