package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// A row is one record of a text file or one row of a sheet.
type row struct {
	line  int
	cells []string // trimmed
	typed []bool   // nil in a text file
	fault error    // matters only if the row turns out to be in the table
}

// A source yields rows, empty ones too, and then io.EOF. It reuses r's slices.
type source interface {
	next(r *row) error
}

// nextFilled reads the next row that is not empty.
func nextFilled(src source, r *row) error {
	for {
		if err := src.next(r); err != nil || len(dropTrailing(r.cells)) > 0 {
			return err
		}
	}
}

func dropTrailing(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// A Reader streams the rows below a header. Columns left of the table that are
// empty in its first rows are dropped: column 0 is the table's first.
type Reader struct {
	src    source
	layout layout
	header []string
	commas int // cells of the header's line, empty ones too, if commas separate them
	row    row
	cells  []string
	err    error

	keepRepeats bool
}

// newReader reads the header, which must be the first row of src.
func newReader(src source, l layout) (*Reader, error) {
	r := &Reader{src: src, layout: l}
	if !r.advance() {
		return nil, r.err
	}
	r.header, r.cells = slices.Clone(r.cells), nil
	if text, ok := src.(*splitter); ok && text.separator == ',' {
		r.commas = len(r.row.cells)
	}
	return r, nil
}

// Header returns the column names, trimmed and without trailing empty ones.
// Names may be empty or repeated.
func (r *Reader) Header() []string { return r.header }

// HeaderLine returns the header's line in the file, or its row in the sheet.
func (r *Reader) HeaderLine() int { return r.layout.headerLine }

// Next moves to the next row, skipping empty rows and repeats of the header.
// It returns false at the end and after an error: see [Reader.Err].
func (r *Reader) Next() bool {
	for r.advance() {
		if !r.keepRepeats && slices.Equal(r.cells, r.header) {
			continue
		}
		for len(r.cells) < len(r.header) {
			r.cells = append(r.cells, "")
		}
		return true
	}
	r.cells = nil
	return false
}

func (r *Reader) advance() bool {
	if r.err == nil {
		r.err = r.readRow()
	}
	return r.err == nil
}

func (r *Reader) readRow() error {
	if err := nextFilled(r.src, &r.row); err != nil {
		return err
	}
	if r.row.fault != nil {
		return r.row.fault
	}
	if first := firstFilled(r.row.cells); first < r.layout.margin {
		return &Error{
			Line:    r.row.line,
			Problem: fmt.Sprintf("%s is left of the table's first column", quote(r.row.cells[first])),
			Mend:    "remove it, or give its column a name",
		}
	}
	// Growing the source's slice lets Next pad a short row without allocating.
	r.row.cells = slices.Grow(r.row.cells, max(0, r.layout.margin+len(r.header)-len(r.row.cells)))
	r.cells = dropTrailing(r.row.cells[r.layout.margin:])
	return nil
}

// Cells returns the row's cells as trimmed, valid UTF-8. There are as many as
// in the header, and more only if the row has filled cells past it.
//
// Next reuses the slice. The strings never change, but share the row's memory:
// use strings.Clone on those that are kept.
func (r *Reader) Cells() []string { return r.cells }

// Typed reports whether a workbook stored the cell as a number, so that its
// mark is a decimal point: "1.234" is then not ambiguous. Dates are not typed.
func (r *Reader) Typed(col int) bool {
	at := r.layout.margin + col
	return col >= 0 && at < len(r.row.typed) && r.row.typed[at]
}

// Overhangs reports whether commas part the row into more cells than the header,
// even if the last are empty. An unquoted decimal comma does that.
func (r *Reader) Overhangs() bool { return r.commas > 0 && len(r.row.cells) > r.commas }

// Line returns the line on which the row starts, or its row in the sheet.
func (r *Reader) Line() int { return r.row.line }

// Err returns the error that stopped Next, if any. It is an [*Error] when the
// fault is in the content.
func (r *Reader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}
