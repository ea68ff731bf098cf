package delivery

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookdb"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookfile"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// A Status says what is being served.
type Status struct {
	Store    string    `json:"store"`
	*Summary           // nil with no book
	Version  int64     `json:"version,omitempty"`
	Loaded   time.Time `json:"loaded_at,omitzero"`
	// Problem is why a replica may not be on the live version, or could not restart on it.
	Problem string `json:"problem,omitempty"`
}

func (s Status) String() string {
	var parts []string
	if s.Summary != nil {
		parts = append(parts, fmt.Sprintf("version %d, %v", s.Version, s.Summary))
	}
	if s.Problem != "" {
		parts = append(parts, s.Problem)
	}
	return strings.Join(parts, "; ")
}

// Status asks nothing of the store.
func (s *Service) Status() Status {
	in := s.setup.Load()
	status := Status{Store: in.Store.String()}
	if e := s.current.Load(); e != nil {
		status.Summary, status.Version, status.Loaded = e.summary(), e.version.Number, e.loaded
	}
	if err := in.store.standing().err; err != nil {
		status.Problem = err.Error()
	}
	return status
}

// A Draft is a book that has been reviewed. It holds no more of it than its path.
type Draft struct {
	Verdict
	Diff *Diff `json:"diff"` // nil if the book has faults, or none was being served

	path string
}

// Review checks the book at path, and compares it with the one being served. A book
// with faults is no error.
func (s *Service) Review(ctx context.Context, path string) (*Draft, error) {
	defer s.manage()()
	book, report, err := bookfile.Load(ctx, path, bookfile.Options{Timezone: s.setup.Load().Timezone.Location()})
	if report == nil {
		return nil, err
	}
	d := &Draft{Verdict: Judge(book, report), path: path}
	if live := s.Book(); live != nil && d.OK {
		d.Diff = Compare(live, book)
	}
	return d, nil
}

func (s *Service) manage() (done func()) {
	s.managing.Lock()
	release := s.SpareMemory()
	return func() {
		release()
		s.managing.Unlock()
	}
}

// load reads the draft again, from its own files or a copy of them.
func (d *Draft) load(ctx context.Context, cfg Config, path string) (*tariff.Book, *tariff.Report, error) {
	book, report, err := bookfile.Load(ctx, path, bookfile.Options{Timezone: cfg.Timezone.Location()})
	if err == nil && (!d.OK || book.ID() != d.Book) {
		err = conflict("the book has changed since it was reviewed; review it again")
	}
	return book, report, err
}

// mayReplace refuses a live book other than the one that the draft was compared with.
func (d *Draft) mayReplace(live string, rows tariff.Counts, force bool) error {
	if d.Diff == nil || d.Diff.Old != live {
		return conflict("another book has gone live since this one was reviewed; review it again")
	}
	return checkLosses(d.Rows, rows, force)
}

// A LossError refuses a book that has lost many of its rows.
type LossError []string

func (e LossError) Error() string {
	return "the book has lost over a tenth of its rows (" + strings.Join(e, ", ") + ")"
}

func checkLosses(next, old tariff.Counts, force bool) error {
	if losses := next.Losses(old); len(losses) > 0 && !force {
		return LossError(losses)
	}
	return nil
}

// PutLive stores a draft in place of the book that it was compared with, and serves it.
// Like the other calls that change the book, it gives an [*access.Problem] for whatever
// a manager can mend.
func (s *Service) PutLive(ctx context.Context, d *Draft, force bool) (Status, error) {
	defer s.manage()()
	in := s.setup.Load()
	err := in.store.put(ctx, in.Config, d, force)
	return s.Status(), asProblem(err)
}

// Rollback puts a kept version live. Version 0 is the one before.
func (s *Service) Rollback(ctx context.Context, version int64) (Status, error) {
	defer s.manage()()
	in := s.setup.Load()
	err := in.store.rollback(ctx, in.Config, version)
	return s.Status(), asProblem(err)
}

// HasPrevious reports whether a book in files has one before it to go back to.
func (s *Service) HasPrevious() bool {
	in := s.setup.Load()
	f, kept := in.store.(files)
	if kept {
		_, kept = f.shelf(in.Config).Previous()
	}
	return kept
}

// Writable says why the book could not be changed from here, if it could not.
func (s *Service) Writable(ctx context.Context) error {
	in := s.setup.Load()
	return asProblem(in.store.writable(ctx, in.Config))
}

// Versions lists those that PostgreSQL keeps, newest first. Files have none.
func (s *Service) Versions(ctx context.Context) ([]bookdb.Version, error) {
	versions, err := s.setup.Load().store.versions(ctx)
	return versions, asProblem(err)
}

func conflict(detail string) *access.Problem {
	return &access.Problem{Status: http.StatusConflict, Detail: detail}
}

func asProblem(err error) error {
	if faulty, ok := errors.AsType[bookfile.FaultError](err); ok {
		return &access.Problem{Status: http.StatusUnprocessableEntity, Detail: err.Error(), Faults: faulty.Faults()}
	}
	if _, ok := errors.AsType[LossError](err); ok {
		return &access.Problem{Status: http.StatusConflict, Field: "force", Detail: err.Error()}
	}
	switch {
	case errors.Is(err, bookfile.ErrReadOnly), errors.Is(err, bookdb.ErrReadOnly):
		return &access.Problem{Status: http.StatusForbidden, Detail: err.Error()}
	case errors.Is(err, bookfile.ErrNotWorkbook):
		return &access.Problem{Status: http.StatusUnprocessableEntity, Detail: err.Error()}
	case errors.Is(err, bookdb.ErrNoVersion), errors.Is(err, bookdb.ErrNoBook):
		return conflict(err.Error())
	case errors.Is(err, postgres.ErrUnavailable):
		return &access.Problem{Status: http.StatusServiceUnavailable, Detail: err.Error(), RetryAfter: time.Second}
	}
	return err
}
