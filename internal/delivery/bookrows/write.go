package bookrows

import (
	"bufio"
	"cmp"
	"io"
	"iter"
	"math"
	"strconv"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// newTable joins a table's columns to where its rows come from, and where they go.
func newTable[T any](name, order string, columns func(*row, *T), rows func(*tariff.Book) iter.Seq[T], add func(*Loader, *T)) *Table {
	heading := &row{naming: true, names: []string{"version"}}
	columns(heading, new(T))
	return &Table{
		Name: name, Columns: heading.names, Order: order,
		write: func(r *row, book *tariff.Book) {
			var value T
			for value = range rows(book) {
				if columns(r, &value); !r.flush() {
					return
				}
			}
		},
		read: func(l *Loader) func(*row) {
			var value T
			return func(r *row) {
				if columns(r, &value); r.err == nil {
					add(l, &value)
				}
			}
		},
	}
}

// Write writes the table's rows of a book, under a version's number.
func (t *Table) Write(to io.Writer, book *tariff.Book, version int64) error {
	w := bufio.NewWriterSize(to, 64<<10)
	r := &row{money: scale(book.Currency().Decimals), line: strconv.AppendInt(nil, version, 10)}
	start := len(r.line)
	r.flush = func() bool {
		if r.err == nil {
			r.line = append(r.line, '\n')
			_, r.err = w.Write(r.line)
		}
		r.line = r.line[:start]
		return r.err == nil
	}
	t.write(r, book)
	return cmp.Or(r.err, w.Flush())
}

// A fee is a row of fees, with its place in their order.
type fee struct {
	tariff.Fee
	ordinal int
	least   tariff.Money // Min, or noLeast
}

const noLeast tariff.Money = math.MinInt64

func feesOf(book *tariff.Book) iter.Seq[fee] {
	return func(yield func(fee) bool) {
		var next fee
		for next.Fee = range book.FeeRows() {
			if next.ordinal, next.least = next.ordinal+1, noLeast; next.HasMin {
				next.least = next.Min
			}
			if !yield(next) {
				return
			}
		}
	}
}
