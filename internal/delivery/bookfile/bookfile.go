// Package bookfile reads a tariff book from a folder of tables, or from one
// workbook. The format is in docs/tariff-book.md.
package bookfile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/table"
)

// errChanged means that the files were written to while they were read, so
// what was read may be part of one book and part of another.
var errChanged = errors.New("changed while the book was being read; finish copying, then try again")

// Options say how to read a book.
type Options struct {
	// Timezone is that of dates without an offset. It must not be nil.
	Timezone *time.Location
	// Quiet is how long the files must have been left alone. If they are newer,
	// Load waits out the rest, to catch a copy that is still under way.
	Quiet time.Duration
}

// A FaultError is the report of a book that has faults.
type FaultError struct{ *tariff.Report }

func (e FaultError) Error() string {
	if e.FaultCount == 1 {
		return e.Report.Faults[0].String()
	}
	return fmt.Sprintf("%v (and %d more; `evenkeel delivery check` lists them)", e.Report.Faults[0], e.FaultCount-1)
}

// Faults lists the first faults, as many as a reply or a log line can carry.
func (e FaultError) Faults() []string {
	lines := make([]string, min(len(e.Report.Faults), 100))
	for i := range lines {
		lines[i] = e.Report.Faults[i].String()
	}
	return lines
}

// Load reads and checks the book at path. The report holds its warnings and,
// if the error is a [FaultError], its faults.
func Load(ctx context.Context, path string, opts Options) (*tariff.Book, *tariff.Report, error) {
	next, replacing := unfinished(path)
	if replacing {
		path = next
	}
	files, err := watch(path)
	if err != nil {
		return nil, nil, err
	}
	l := &loader{Builder: tariff.NewBuilder(opts.Timezone), timezone: opts.Timezone, open: map[string]*table.File{}}
	defer l.close()

	if replacing {
		l.Warnf(tariff.Place{File: nextFolder}, "a replacement of the book is unfinished, so this folder is read in place of the files beside it; start the service where it may write them")
	}
	sources := l.findSources(files)
	for _, kind := range kinds {
		l.readTable(ctx, kind, sources, files.name())
	}
	if err := files.confirm(ctx, opts.Quiet); err != nil {
		return nil, nil, err
	}
	book := l.Build(tariff.Instant(time.Now().Unix()))
	report := l.Report // a copy, so that the builder can be freed
	if book == nil {
		return nil, &report, FaultError{&report}
	}
	return book, &report, nil
}

// A loader carries rows from the files of one book to its builder.
type loader struct {
	*tariff.Builder
	timezone *time.Location
	open     map[string]*table.File // by path, so that a workbook is unzipped once
	lost     bool                   // some file's tables are unknown
}

func (l *loader) openFile(path string) (*table.File, error) {
	if f := l.open[path]; f != nil {
		return f, nil
	}
	f, err := table.Open(path)
	if err == nil {
		l.open[path] = f
	}
	return f, err
}

func (l *loader) close() {
	for _, f := range l.open {
		f.Close()
	}
}

// unreadable reports a file that cannot be read, or not to its end.
func (l *loader) unreadable(file string, err error) {
	if fault, ok := errors.AsType[*table.Error](err); ok {
		l.Faultf(tariff.Place{File: file, Line: fault.Line}, "%s; %s", fault.Problem, fault.Mend)
	} else {
		l.Faultf(tariff.Place{File: file}, "%v", err)
	}
	l.MentionAll()
}

func (l *loader) readTable(ctx context.Context, k *kind, sources []*source, book string) {
	var last *source
	rows, faults := 0, l.FaultCount
	for _, src := range sources {
		if src.kind == k {
			last = src
			rows += l.readSource(ctx, src)
		}
	}
	if rows > 0 || k.optional || l.FaultCount > faults {
		return
	}
	l.MentionAll()
	if last != nil {
		l.Faultf(tariff.Place{File: last.name}, "the %s table has no rows; add some below the header", k.name)
	} else if !l.lost {
		l.Faultf(tariff.Place{File: book}, "the book has no %[1]s table; add %[1]s.csv or, in a workbook, a sheet named %[1]s", k.name)
	}
}

// readSource returns how many rows it met.
func (l *loader) readSource(ctx context.Context, src *source) (rows int) {
	s, err := l.openSheet(src)
	if src.kind.optional && errors.Is(err, table.ErrEmpty) {
		l.Warnf(tariff.Place{File: src.name}, "this is empty, so it adds no %s; export it again, or remove it", src.kind.name)
		return 0
	} else if err != nil {
		l.unreadable(src.name, err)
		return 0
	}
	readRow := s.bind()
	if readRow == nil {
		l.MentionAll()
		return 0
	}
	for done := ctx.Done(); s.next(); rows++ {
		select {
		case <-done:
			return rows
		default:
			readRow()
		}
	}
	if err := s.reader.Err(); err != nil {
		l.unreadable(src.name, err)
	}
	if s.finish != nil {
		s.finish()
	}
	s.judgeDoubts()
	return rows
}
