package table

import (
	"bytes"
	"fmt"
	"slices"
)

// A splitter is the source of a text file's rows. It forgives the quotes that
// people type as long as the row has one reading. encoding/csv cannot: it
// either refuses `12" box` or, with LazyQuotes, lets an unclosed quote swallow
// the rest of the file.
type splitter struct {
	lines     *lineReader
	separator byte
	from      int // lines before this one are skipped unread
	width     int // of the first row

	// The row being read. Its cells are gathered in text, so that they can
	// share one string.
	line    int
	text    []byte
	ends    []int32 // of each cell in text
	rowLike bool    // each of its lines so far could be a row by itself
}

func (s *splitter) next(r *row) error {
	for s.lines.line+1 < s.from {
		if err := s.lines.skip(); err != nil {
			return err
		}
	}
	line, err := s.lines.next()
	if err != nil {
		return err
	}
	s.line = s.lines.line
	if bytes.IndexByte(line, '"') < 0 {
		err = s.splitPlain(line)
	} else {
		err = s.splitQuoted(line)
	}
	if err != nil {
		return err
	}
	if s.width == 0 {
		s.width = len(s.ends)
	}
	r.line, r.cells = s.line, cutCells(r.cells, string(s.text), s.ends)
	return nil
}

// splitPlain splits a line that has no quotes. Cells are short and of uneven
// length, so a loop with no branch to mispredict beats IndexByte.
func (s *splitter) splitPlain(line []byte) error {
	separator := s.separator
	width := bytes.Count(line, []byte{separator}) + 1
	if width > maxColumns {
		return s.tooWide()
	}
	text, ends := resize(s.text, len(line)), resize(s.ends, width)
	cell := 0
	for i, c := range line {
		text[i-cell], ends[cell] = c, int32(i-cell)
		cell += oneIf(c == separator)
	}
	ends[cell] = int32(len(line) - cell)
	s.text, s.ends = text[:ends[cell]], ends
	return nil
}

func cutCells(cells []string, text string, ends []int32) []string {
	cells = resize(cells, len(ends))
	start := int32(0)
	for i, end := range ends {
		cell := text[start:end]
		if !isTrimmed(cell) {
			cell = trim(cell)
		}
		cells[i], start = cell, end
	}
	return cells
}

func (s *splitter) tooWide() error {
	return &Error{Line: s.line, Problem: fmt.Sprintf("the row has more than %d columns", maxColumns), Mend: "split the table"}
}

// resize returns a slice of n stale elements, in the memory of s if they fit.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// oneIf compiles to no branch.
func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
