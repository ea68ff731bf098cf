package delivery

import (
	"context"
	"fmt"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery/bookdb"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookfile"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

const (
	// quietTime is how long a book's files must be left alone to count as whole.
	quietTime = 200 * time.Millisecond
	// loggedWarnings is as many as are worth a log line each.
	loggedWarnings = 10
)

// files is the embedded store: the book is the folder or workbook that the settings name.
type files struct{ *Service }

func editionOf(book *tariff.Book, report *tariff.Report) *edition {
	e := newEdition(book, Size{})
	e.warnings, e.slips = report.WarningCount, append(e.slips, report.Warnings[:min(len(report.Warnings), loggedWarnings)]...)
	return e
}

func (f files) prepare(ctx context.Context, cfg Config, force bool) (*edition, any, error) {
	book, report, err := bookfile.Load(ctx, string(cfg.Tariffs), bookfile.Options{Timezone: cfg.Timezone.Location(), Quiet: quietTime})
	if err != nil {
		return nil, nil, err
	}
	if old := f.Book(); old != nil {
		if err := checkLosses(book.Counts(), old.Counts(), force); err != nil {
			return nil, nil, fmt.Errorf("%w; if that is meant, POST /reload?force=true", err)
		}
	}
	return editionOf(book, report), Summarize(book, report), nil
}

func (f files) shelf(cfg Config) bookfile.Shelf {
	return bookfile.Shelf{FS: f.disk, Path: string(cfg.Tariffs)}
}

func (f files) start(context.Context) { f.tidy(f.setup.Load().Config) }
func (files) stop()                   {}
func (files) standing() standing      { return standing{} }

func (files) versions(context.Context) ([]bookdb.Version, error) { return []bookdb.Version{}, nil }

func (f files) writable(_ context.Context, cfg Config) error { return f.shelf(cfg).Writable() }

func (f files) put(ctx context.Context, cfg Config, d *Draft, force bool) error {
	return f.replace(cfg, d.path, func(path string) (*tariff.Book, *tariff.Report, error) {
		book, report, err := d.load(ctx, cfg, path)
		if live := f.Book(); err == nil {
			err = d.mayReplace(live.ID(), live.Counts(), force)
		}
		return book, report, err
	})
}

func (f files) rollback(ctx context.Context, cfg Config, version int64) error {
	previous, ok := f.shelf(cfg).Previous()
	if version != 0 {
		return conflict("a book in files has no numbered versions, only the one before")
	} else if !ok {
		return conflict("no earlier book is kept; one is, each time that a book is put live from here")
	}
	return f.replace(cfg, previous, func(path string) (*tariff.Book, *tariff.Report, error) {
		return bookfile.Load(ctx, path, bookfile.Options{Timezone: cfg.Timezone.Location()})
	})
}

// replace serves what it has read from the shelf's own copy, which is what a restart would read.
func (f files) replace(cfg Config, from string, load func(path string) (*tariff.Book, *tariff.Report, error)) error {
	defer f.tidy(cfg)
	var next *edition
	err := f.shelf(cfg).Replace(from, func(path string) error {
		book, report, err := load(path)
		if err == nil {
			next = editionOf(book, report)
		}
		return err
	})
	if err != nil {
		return err
	}
	f.serve(next)
	f.log.Info("replaced the tariff book", "book", next.book.ID())
	return nil
}

func (f files) tidy(cfg Config) {
	if err := f.shelf(cfg).Tidy(); err != nil {
		f.log.Error("cannot finish replacing the tariff book's files; until that is done, changes made to them by hand are not read", "error", err)
	}
}
