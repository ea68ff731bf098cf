// Package delivery quotes delivery to pickup points, from a tariff book held
// in memory.
//
// This package is the service: its settings, its reloads, and its routes with
// their parameters. The model is in tariff, the files in bookfile, and the JSON
// in reply.
package delivery

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery/bookfile"
	"github.com/evenkeel-go/evenkeel/internal/delivery/reply"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

const (
	// quietTime is how long a book's files must be left alone to count as whole.
	quietTime = 200 * time.Millisecond
	// loggedWarnings is as many as are worth a log line each.
	loggedWarnings = 10
)

// A Service answers from the latest edition that was committed.
type Service struct {
	log     *slog.Logger
	current atomic.Pointer[edition]
	scratch sync.Pool // of *scratch
	empty   atomic.Uint64
}

// An edition is a book and the settings that go with it. A request loads one
// edition and uses no other, so it never mixes two books.
type edition struct {
	book            *tariff.Book
	writer          *reply.Writer
	defaultSize     tariff.Size
	defaultSizeText string
	warnings        int
	loaded          time.Time
}

func newEdition(book *tariff.Book, size Size) *edition {
	sides := size.orDefault()
	return &edition{book: book, writer: reply.NewWriter(book), defaultSize: sides, defaultSizeText: sides.String()}
}

// New returns a service with no book. Commit one before serving its routes.
func New(log *slog.Logger) *Service {
	return &Service{log: log, scratch: sync.Pool{New: func() any { return new(scratch) }}}
}

// A Summary describes a book that is fit to serve.
type Summary struct {
	Book     string        `json:"book"`
	Currency string        `json:"currency"`
	Rows     tariff.Counts `json:"rows"`
	Warnings int           `json:"warning_count"`
}

// Summarize describes a book that was loaded with this report.
func Summarize(book *tariff.Book, report *tariff.Report) Summary {
	return Summary{book.ID(), book.Currency().Code, book.Counts(), report.WarningCount}
}

func (s Summary) String() string {
	var parts []string
	for table, rows := range s.Rows.All() {
		parts = append(parts, fmt.Sprintf("%s %d", table, rows))
	}
	return fmt.Sprintf("book %s in %s: %s; warnings %d", s.Book, s.Currency, strings.Join(parts, ", "), s.Warnings)
}

// Prepare loads and checks the book, and returns the function that puts it
// live. Unless forced, it refuses a book that has lost many of its rows, as one
// does when a file is cut short.
func (s *Service) Prepare(ctx context.Context, cfg Config, force bool) (commit func(), summary any, err error) {
	book, report, err := bookfile.Load(ctx, string(cfg.Tariffs), bookfile.Options{Timezone: cfg.Timezone.Location(), Quiet: quietTime})
	if old := s.current.Load(); err == nil && old != nil && !force {
		if losses := book.Counts().Losses(old.book.Counts()); len(losses) > 0 {
			err = fmt.Errorf("the book has lost over a tenth of its rows (%s); if that is meant, POST /reload?force=true", strings.Join(losses, ", "))
		}
	}
	if err != nil {
		return nil, nil, err
	}

	next := newEdition(book, cfg.DefaultSize)
	next.warnings = report.WarningCount
	return func() {
		next.loaded = time.Now()
		s.current.Store(next)
		for _, w := range report.Warnings[:min(len(report.Warnings), loggedWarnings)] {
			s.log.Warn("likely slip in the tariff book", "at", w.Place.String(), "warning", w.Message)
		}
	}, Summarize(book, report), nil
}
