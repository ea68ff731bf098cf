package bookrows

import (
	"bytes"
	"errors"
	"fmt"
	"runtime/debug"
	"time"
	_ "time/tzdata" // the publisher's machine may know zones that this one does not

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// ErrNewer is in the error for a book that a later release has stored.
var ErrNewer = errors.New("upgrade Evenkeel")

// maxLine is above any row that a book's files can give.
const maxLine = 128 << 20

// A Loader builds a book of its rows. For each of [Tables], call Begin, and write the
// rows to it in pieces of any size. It keeps its first error for [Loader.Book], so
// that a stream can always be read to its end.
type Loader struct {
	version Version
	builder *tariff.Builder
	row     row
	place   tariff.Place
	read    func(*row)
	partial []byte // a line that has not ended yet

	areas    map[string][]string // by provider
	matrices map[plan]*matrix
	cells    []tariff.Cell
}

// NewLoader starts on a version's rows.
func NewLoader(v Version) (*Loader, error) {
	if v.Format > Format {
		return nil, fmt.Errorf("it is in format %d, and this release reads %d at most; %w", v.Format, Format, ErrNewer)
	}
	timezone, err := time.LoadLocation(v.Timezone)
	if err != nil {
		return nil, err
	}
	currency, err := tariff.ParseCurrency(v.Currency)
	if err != nil {
		return nil, fmt.Errorf("currency %q %w", v.Currency, err)
	}
	return &Loader{
		version: v, builder: tariff.NewBuilder(timezone), row: row{reading: true, money: scale(currency.Decimals)},
		areas: map[string][]string{}, matrices: map[plan]*matrix{},
	}, nil
}

// Begin starts the next table.
func (l *Loader) Begin(t *Table) {
	if l.end(); l.row.err == nil {
		l.place, l.read = tariff.Place{File: t.Name}, t.read(l)
	}
}

func (l *Loader) end() {
	if len(l.partial) > 0 {
		l.row.failf("the last row is cut short")
	}
}

// Write never fails.
func (l *Loader) Write(p []byte) (int, error) {
	l.split(p)
	return len(p), nil
}

// survive keeps rows that trip a bug from ending every replica at once.
func survive(err *error) {
	if v := recover(); v != nil {
		*err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
	}
}

func (l *Loader) split(p []byte) {
	defer survive(&l.row.err)
	for rest := p; len(rest) > 0 && l.row.err == nil; {
		line, after, ended := bytes.Cut(rest, []byte{'\n'})
		if rest = after; len(l.partial) > 0 || !ended {
			l.partial = append(l.partial, line...)
			line = l.partial
		}
		if len(line) > maxLine {
			l.row.failf("a row is over %d MiB", maxLine>>20)
		} else if ended {
			l.readLine(line)
			l.partial = l.partial[:0]
		}
	}
}

func (l *Loader) readLine(line []byte) {
	r := &l.row
	l.place.Line++
	r.line, r.ended = line, false
	r.take("version")
	if l.read(r); !r.ended {
		r.failf("it has too many columns")
	}
}

// Book returns the book, if it is the one that was published.
func (l *Loader) Book() (_ *tariff.Book, err error) {
	defer survive(&err)
	if l.end(); l.row.err != nil {
		return nil, fmt.Errorf("row %d of %s: %w", l.place.Line, l.place.File, l.row.err)
	}
	book := l.builder.Rebuild(l.version.Rows)
	if book == nil {
		return nil, fmt.Errorf("its rows have changed since it was published: %v", l.builder.Faults[0])
	}
	if book.ID() != l.version.Book {
		return nil, fmt.Errorf("its rows have changed since it was published: they make book %s, not %s", book.ID(), l.version.Book)
	}
	return book, nil
}
