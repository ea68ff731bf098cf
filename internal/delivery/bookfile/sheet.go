package bookfile

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/table"
)

// A sheet is a source being read: its columns, and its current row.
type sheet struct {
	*loader
	src    *source
	reader *table.Reader

	renames  map[string]string // the entry's columns, by key
	bindings [columnCount]binding
	others   []binding // under the headings that name none of our columns
	finish   func()    // if not nil, is called after the last row

	currency tariff.Currency // of its amounts
	cells    []string
	place    tariff.Place
	faulty   bool // a cell of this row has been reported
	marks    marks
}

// A binding says where a sheet has the values of a column.
type binding struct {
	heading  string // "" if it has none
	typed    string // the heading as the file has it, where the manifest renames a zone or an area
	index    int    // of the cell, or absent
	unit     string
	fallback string // for a cell that is absent or empty
}

const absent = -1

func (l *loader) openSheet(src *source) (*sheet, error) {
	f, err := l.openFile(src.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no such file; add it, or take it out of %s", manifestName)
	} else if err != nil {
		return nil, err
	}
	s := &sheet{loader: l, src: src, currency: l.Currency(), renames: map[string]string{}}
	for theirs, ours := range src.Columns {
		s.renames[headingKey(theirs)] = ours
	}
	opts := table.Options{Sheet: src.Sheet, HeaderLine: src.HeaderLine, Encoding: src.Encoding}
	if src.Layout == "" { // else the headings are areas or zones, and a title may well say "Zone"
		opts.Known = func(cell string) bool {
			_, ok := src.kind.spelling(s.rename(cell))
			return ok
		}
	}
	if s.reader, err = f.Read(opts); err != nil {
		return nil, err
	}
	s.place = tariff.Place{File: src.name, Line: s.reader.HeaderLine()}
	return s, nil
}

// headingKey is table.Key, but for headings such as "№" that it leaves nothing of.
func headingKey(heading string) string {
	if key := table.Key(heading); key != "" {
		return key
	}
	return strings.TrimSpace(heading)
}

func (s *sheet) rename(heading string) string {
	if ours, ok := s.renames[headingKey(heading)]; ok {
		return ours
	}
	return heading
}

// faultf reports the current row, which is the header at first.
func (s *sheet) faultf(format string, args ...any) {
	s.Faultf(s.place, format, args...)
	s.faulty = true
}

// next moves to the next row of data.
func (s *sheet) next() bool {
	for s.reader.Next() {
		s.cells, s.place.Line, s.faulty = s.reader.Cells(), s.reader.Line(), false
		s.marks.flush = s.marks.flush || !s.reader.Overhangs()
		if width := len(s.reader.Header()); len(s.cells) > width {
			s.faultf("the row has %d cells, but the header has %d; put quotes around a cell that holds the separator", len(s.cells), width)
		} else if !s.isNote() {
			return true
		}
	}
	return false
}

// isNote reports whether the row is a remark in the first cell, such as carriers
// put under a price list. A row written with another separator is none.
func (s *sheet) isNote() bool {
	for _, cell := range s.cells[1:] {
		if cell != "" {
			return false
		}
	}
	text := s.cells[0]
	if strings.HasPrefix(text, "#") {
		return true
	}
	prose := strings.Contains(text, " ") && !strings.ContainsAny(text, "\t|") && strings.Count(text, ";") < 2 && strings.Count(text, ",") < 3
	if prose {
		s.Warnf(s.place, "%q is taken for a note, and not read; start it with # to say so", brief(text, 60))
	}
	return prose
}

// brief shortens text for a message.
func brief(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
