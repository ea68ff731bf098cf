package table

import (
	"errors"
	"io"
	"slices"
	"strings"
)

const (
	sampleRows  = 50
	sampleBytes = 32 << 10 // a few rows are enough when they are very wide
)

// ErrEmpty is what Read returns for a table with no row at all.
var ErrEmpty = &Error{Problem: "the table is empty", Mend: "add a header row that names the columns"}

// A layout says where a table starts.
type layout struct {
	headerLine int
	margin     int // empty columns on the left
}

// A sample is the first filled rows of a source, with the header picked out.
type sample struct {
	rows   []row
	err    error // what cut the sample short, if not the end of the source
	header int   // index in rows
	known  int   // cells of the header that the caller knows
}

// takeSample reads from src, which starts at opts.HeaderLine if that is set.
func takeSample(src source, opts Options) sample {
	var s sample
	var r row
	for size, last := 0, false; len(s.rows) < sampleRows && !last; {
		last = size >= sampleBytes // one more row, so that the widest header has one below it
		if err := nextFilled(src, &r); err != nil {
			if !errors.Is(err, io.EOF) {
				s.err = err
			}
			break
		}
		s.rows = append(s.rows, row{line: r.line, cells: slices.Clone(r.cells)})
		for _, cell := range r.cells {
			size += len(cell)
		}
		size += len(r.cells) / 8 // empty cells take memory too
	}
	candidates := s.rows
	if opts.HeaderLine > 0 {
		candidates = s.rows[:min(1, len(s.rows))]
	}
	if s.header, s.known = mostKnown(candidates, opts.Known); s.known == 0 {
		s.header = firstWide(candidates)
	}
	return s
}

func (s sample) layout(opts Options) (layout, error) {
	switch {
	case s.err != nil && (len(s.rows) == 0 || opts.Known != nil && s.known == 0):
		return layout{}, s.err // the header may lie past the fault
	case opts.HeaderLine > 0 && (len(s.rows) == 0 || s.rows[0].line != opts.HeaderLine):
		return layout{}, &Error{Line: opts.HeaderLine, Problem: "there is no header here", Mend: "give the line that names the columns"}
	case len(s.rows) == 0:
		return layout{}, ErrEmpty
	}
	return layout{headerLine: s.rows[s.header].line, margin: margin(s.rows[s.header:])}, nil
}

// mostKnown finds the earliest row with the most known cells. A comment that
// lists the columns loses to the header below it.
func mostKnown(rows []row, known func(string) bool) (index, most int) {
	if known == nil {
		return 0, 0
	}
	for i, r := range rows {
		n := count(r.cells, func(cell string) bool { return cell != "" && known(cell) })
		if n > most || n == most && isComment(rows[index]) && !isComment(r) {
			index, most = i, n
		}
	}
	return index, most
}

// firstWide finds the first row that is too wide to be a title. The first
// column does not count, since the corner of a matrix is often empty.
func firstWide(rows []row) int {
	second := margin(rows) + 1
	widths := make([]int, len(rows))
	widest := 0
	for i, r := range rows {
		if widths[i] = -1; !isComment(r) {
			widths[i] = count(r.cells[second:], isFilled)
			widest = max(widest, widths[i])
		}
	}
	return max(0, slices.IndexFunc(widths, func(w int) bool { return w == widest || 2*w > widest }))
}

// isComment tells "# made on Monday" from a header that starts with "#" or "#id".
func isComment(r row) bool {
	first := r.cells[0]
	return strings.HasPrefix(first, "#") && (strings.Contains(first, " ") || len(dropTrailing(r.cells)) == 1)
}

// margin counts the leading columns that are empty in every row.
func margin(rows []row) int {
	least := maxColumns
	for _, r := range rows {
		least = min(least, firstFilled(r.cells))
	}
	return least
}

func firstFilled(cells []string) int { return slices.IndexFunc(cells, isFilled) }

func isFilled(cell string) bool { return cell != "" }

func count(cells []string, match func(string) bool) int {
	n := 0
	for _, cell := range cells {
		if match(cell) {
			n++
		}
	}
	return n
}
