package table

import (
	"io"
	"regexp"
	"slices"
	"strings"
)

// separators are in order of preference. A comma is last because it is the
// likeliest to be part of a cell.
const separators = "\t;|,"

// separatorHint is the first line with which Excel is told the separator.
var separatorHint = regexp.MustCompile(`^(?i)"?sep=([\t!#-~])"?[\t,;| ]*$`)

func (f *File) readText(opts Options) (*Reader, error) {
	charset, err := f.charset(opts.Encoding)
	if err != nil {
		return nil, err
	}
	split := func(r io.Reader, separator byte, from int) *splitter {
		return &splitter{lines: newLineReader(r, charset), separator: separator, from: from}
	}

	candidates, from := separators, opts.HeaderLine
	first, _ := newLineReader(f.rewind(), charset).next() // the samples meet any error again
	if hint := separatorHint.FindSubmatch(first); hint != nil {
		candidates, from = string(hint[1]), max(from, 2)
	}
	var best sample
	var separator byte
	for i, candidate := range []byte(candidates) {
		s := takeSample(split(f.rewind(), candidate, from), opts)
		if i == 0 || slices.Compare(s.merit(), best.merit()) > 0 {
			best, separator = s, candidate
		}
	}

	l, err := best.layout(opts)
	if err != nil {
		return nil, err
	}
	content, err := f.stream()
	if err != nil {
		return nil, err
	}
	return newReader(split(content, separator, l.headerLine), l)
}

// merit says how well a separator split the sample, weightiest reason first:
// it gave known names, several columns, rows that fit the header, and cells
// free of quotes.
func (s sample) merit() []int {
	if len(s.rows) == 0 {
		return []int{0, 1} // a fault in the first row outranks a single column
	}
	width := len(s.rows[s.header].cells)
	if width == 1 {
		return []int{s.known, 0}
	}
	misfits, quoted := s.header, 0
	if s.err != nil {
		misfits++
	}
	for _, r := range s.rows[s.header:] {
		if len(r.cells) == 1 || len(dropTrailing(r.cells)) > width {
			misfits++
		}
		quoted += count(r.cells, func(cell string) bool { return strings.Contains(cell, `"`) })
	}
	return []int{s.known, 2, -misfits, -quoted}
}
