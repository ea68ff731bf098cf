// Package delivery quotes delivery to pickup points, from a tariff book held
// in memory.
//
// This package is the service: its settings, its routes with their parameters,
// and the two stores from which its book can come. The model is in tariff, the
// files in bookfile, PostgreSQL in bookdb, and the JSON in reply.
package delivery

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookdb"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookrows"
	"github.com/evenkeel-go/evenkeel/internal/delivery/reply"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// A Service answers from the latest edition that was put live.
type Service struct {
	// SpareMemory is called before a book is loaded outside a reload, and the function
	// that it returns is called after. Set it before the first Prepare.
	SpareMemory func() (release func())

	dir  string
	db   *postgres.Pool
	log  *slog.Logger
	disk durable.FS

	current atomic.Pointer[edition] // nil until there is a book
	setup   atomic.Pointer[setup]   // nil until the first commit
	// swapping is held to change either, so that neither undoes a change to the other.
	swapping sync.Mutex
	// managing lets one upload at a time into memory.
	managing sync.Mutex

	scratch sync.Pool // of *scratch
	empty   atomic.Uint64
}

// A setup is the settings in force.
type setup struct {
	Config
	store store
}

// A store is where the book comes from: [files], or a [replica] of PostgreSQL's.
type store interface {
	// prepare returns the edition to serve under new settings, or nil for the same one.
	prepare(ctx context.Context, cfg Config, force bool) (next *edition, summary any, err error)
	start(ctx context.Context)
	stop()
	// standing says how the store differs from what is served.
	standing() standing

	writable(ctx context.Context, cfg Config) error
	put(ctx context.Context, cfg Config, d *Draft, force bool) error
	rollback(ctx context.Context, cfg Config, version int64) error
	versions(ctx context.Context) ([]bookdb.Version, error)
}

// An edition is a book and the settings that go with it. A request loads one
// edition and uses no other, so it never mixes two books.
type edition struct {
	book            *tariff.Book
	writer          *reply.Writer
	defaultSize     tariff.Size
	defaultSizeText string

	version  bookrows.Version // zero for a book from files
	warnings int
	slips    []tariff.Finding // those to log when it goes live
	loaded   time.Time
}

func newEdition(book *tariff.Book, size Size) *edition {
	return edition{book: book, writer: reply.NewWriter(book)}.with(size)
}

func (e edition) with(size Size) *edition {
	e.defaultSize = size.orDefault()
	e.defaultSizeText = e.defaultSize.String()
	return &e
}

func (e *edition) summary() *Summary {
	return &Summary{e.book.ID(), e.book.Currency().Code, e.book.Counts(), e.warnings}
}

// New returns a service with no book. Commit its settings before serving its routes.
// With the store in PostgreSQL, it keeps a copy of its book in dir; otherwise it uses
// neither dir nor db.
func New(dir string, db *postgres.Pool, log *slog.Logger) *Service {
	return &Service{
		SpareMemory: func() func() { return func() {} },
		dir:         dir, db: db, log: log, disk: durable.OS,
		scratch: sync.Pool{New: func() any { return new(scratch) }},
	}
}

// Prepare checks the settings and the store, and returns the function that puts them
// in force. From files, it loads the book; unless forced, it refuses one that has lost
// many of its rows, as one does when a file is cut short.
func (s *Service) Prepare(ctx context.Context, cfg Config, force bool) (commit func(), summary any, err error) {
	source, err := s.storeFor(cfg)
	if err != nil {
		return nil, nil, err
	}
	before := s.Book()
	next, summary, err := source.prepare(ctx, cfg, force)
	if err != nil {
		return nil, nil, err
	}
	return func() {
		s.swapping.Lock()
		defer s.swapping.Unlock()
		old := s.setup.Swap(&setup{cfg, source})
		// A book that was put live meanwhile has replaced the files that next was read from.
		if e := s.current.Load(); e != nil && (next == nil || e.book != before && old.Tariffs == cfg.Tariffs) {
			s.current.Store(e.with(cfg.DefaultSize))
		} else if next != nil {
			s.serveLocked(next)
		}
	}, summary, nil
}

func (s *Service) storeFor(cfg Config) (store, error) {
	switch old := s.setup.Load(); {
	case old != nil:
		return old.store, config.NeedRestart(map[string]string{"store": old.Store.String()}, map[string]string{"store": cfg.Store.String()})
	case cfg.Store == config.Embedded:
		return files{s}, nil
	case s.db == nil:
		return nil, errors.New("the store is postgres, and no database is named; add `postgres: {url: \"${DATABASE_URL}\"}`")
	}
	return newReplica(s), nil
}

// serve puts an edition live, with the settings that are in force.
func (s *Service) serve(next *edition) {
	s.swapping.Lock()
	defer s.swapping.Unlock()
	s.serveLocked(next)
}

func (s *Service) serveLocked(next *edition) {
	next.loaded = time.Now()
	s.current.Store(next.with(s.setup.Load().DefaultSize))
	for _, w := range next.slips {
		s.log.Warn("likely slip in the tariff book", "at", w.Place.String(), "warning", w.Message)
	}
}

// Start does not fail: a replica that can find no book waits for one, and is not ready.
func (s *Service) Start(ctx context.Context) error {
	s.setup.Load().store.start(ctx)
	return nil
}

// Stop ends what Start began.
func (s *Service) Stop() error {
	s.setup.Load().store.stop()
	return nil
}

var errNoBook = &access.Problem{
	Status: http.StatusServiceUnavailable, RetryAfter: time.Second,
	Detail: "delivery has no tariff book yet: publish one with `evenkeel delivery publish`, or see the log for why it cannot be read",
}

// Unready returns nil once there is a book.
func (s *Service) Unready() *access.Problem {
	if s.current.Load() == nil {
		return errNoBook
	}
	return nil
}

// Book returns the one that is being served, or nil.
func (s *Service) Book() *tariff.Book {
	if e := s.current.Load(); e != nil {
		return e.book
	}
	return nil
}
