package delivery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery/bookdb"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookfile"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

const (
	// askTimeout is for a question that a working database answers at once.
	askTimeout = 10 * time.Second
	// writeTimeout is for a publish or a rollback, and the wait for others before it.
	writeTimeout = 10 * time.Minute
)

// A Publisher changes the book that replicas follow. It needs no running service.
type Publisher struct {
	DB     *postgres.Pool
	Config Config
}

// Read checks a book's files, with its dates in the settings' time zone.
func (p Publisher) Read(ctx context.Context, path string) (*tariff.Book, *tariff.Report, error) {
	return bookfile.Load(ctx, path, bookfile.Options{Timezone: p.Config.Timezone.Location(), Quiet: quietTime})
}

// Publish stores a book as the next version, and puts it live. Unless forced, it gives
// a [LossError] for one that has lost many of the live version's rows.
func (p Publisher) Publish(ctx context.Context, book *tariff.Book, report *tariff.Report, source string, force bool) (bookdb.Switch, error) {
	return p.publish(ctx, book, report, source, func(live bookdb.Version) error { return checkLosses(book.Counts(), live.Rows, force) })
}

func (p Publisher) publish(ctx context.Context, book *tariff.Book, report *tariff.Report, source string, allow func(bookdb.Version) error) (bookdb.Switch, error) {
	return p.write(ctx, func(ctx context.Context) (bookdb.Switch, error) {
		return bookdb.Publish(ctx, p.DB, bookdb.Release{Book: book, Warnings: report.WarningCount, Source: source, Keep: p.Config.versionsKept(), Allow: allow})
	})
}

// Rollback puts a kept version live. Version 0 is the one that the live one replaced.
func (p Publisher) Rollback(ctx context.Context, version int64) (bookdb.Switch, error) {
	return p.write(ctx, func(ctx context.Context) (bookdb.Switch, error) { return bookdb.Rollback(ctx, p.DB, version) })
}

// write first asks a quick question, so that a frozen database is not given all the
// time that a write may take.
func (p Publisher) write(ctx context.Context, do func(context.Context) (bookdb.Switch, error)) (bookdb.Switch, error) {
	if _, err := p.Versions(ctx); err != nil {
		return bookdb.Switch{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	done, err := do(ctx)
	if errors.Is(err, postgres.ErrUnavailable) && !errors.Is(err, bookdb.ErrReadOnly) {
		err = fmt.Errorf("%w; it took effect wholly or not at all, and the list of versions shows which", err)
	}
	return done, err
}

// Versions lists those that are kept, newest first.
func (p Publisher) Versions(ctx context.Context) ([]bookdb.Version, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	return bookdb.Versions(ctx, p.DB)
}
