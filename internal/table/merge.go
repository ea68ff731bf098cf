package table

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
)

const maxMerges = 1 << 21

// A merge is a block of merged cells, edges included.
type merge struct {
	top, bottom, left, right int

	text  string // of the top left cell, once its row is read
	typed bool
}

var mergeTag = regexp.MustCompile(`^(?:\w+:)?mergeCell\s[^>]*\bref\s*=\s*["']([A-Z]+\d+):([A-Z]+\d+)["']`)

// readMerges returns a sheet's merges from the top down. They are stored after
// its rows, so this is a pass of its own; it looks only at tags, which is many
// times quicker than parsing the XML. It also verifies the part's checksum.
func readMerges(parts archive, part string) ([]merge, error) {
	r, err := parts.open(part, maxSheetBytes)
	if err != nil {
		return nil, err
	}
	var merges []merge
	for in := bufio.NewReader(r); len(merges) <= maxMerges; {
		tag, err := in.ReadSlice('<')
		switch {
		case errors.Is(err, io.EOF):
			slices.SortFunc(merges, func(a, b merge) int { return cmp.Compare(a.top, b.top) })
			return merges, nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return nil, damaged(err)
		}
		if m, ok := parseMerge(tag); ok {
			merges = append(merges, m)
		}
	}
	return nil, &Error{Problem: "the sheet has too many merged cells", Mend: "unmerge them"}
}

func parseMerge(tag []byte) (m merge, ok bool) {
	if !bytes.Contains(tag, []byte("mergeCell")) {
		return merge{}, false
	}
	corners := mergeTag.FindSubmatch(tag)
	if corners == nil {
		return merge{}, false
	}
	m.left, m.top = parseCellName(string(corners[1]))
	m.right, m.bottom = parseCellName(string(corners[2]))
	return m, m.left <= m.right && m.right < maxSheetColumns
}

// A merger repeats the value of merged cells in each cell that they cover,
// with three exceptions that match what a person sees. A row with no value of
// its own stays empty. A row with one value, such as a note under the table,
// keeps one. And the columns under a merged header cell count as one.
type merger struct {
	src    source
	from   int  // rows before this line are skipped
	across bool // fill to the right too; the header must then be at from

	pending, active []merge
	unnamed         map[int]bool // columns that a header cell to their left covers
}

func (m *merger) next(r *row) error {
	for {
		if err := m.src.next(r); err != nil {
			return err
		}
		if err := m.advance(r); err != nil {
			return err
		}
		if r.line >= m.from {
			break
		}
	}
	if len(m.active) == 0 || len(dropTrailing(r.cells)) == 0 {
		return nil
	}
	for _, a := range m.active {
		r.set(a.left, a.text, a.typed)
	}
	if m.across && r.line == m.from {
		m.noteUnnamed()
	}
	if m.across && count(r.cells, isFilled) > 1 {
		m.fillAcross(r)
	}
	return nil
}

// advance makes active the merges that cover r and have a value.
func (m *merger) advance(r *row) error {
	for ; len(m.pending) > 0 && m.pending[0].top <= r.line; m.pending = m.pending[1:] {
		if a := m.pending[0]; a.top == r.line && a.left < len(r.cells) && r.cells[a.left] != "" {
			a.text, a.typed = r.cells[a.left], r.typed[a.left]
			m.active = append(m.active, a)
		}
	}
	m.active = slices.DeleteFunc(m.active, func(a merge) bool { return a.bottom < r.line })
	width := 0
	for _, a := range m.active {
		width += a.right - a.left + 1
	}
	if width > maxSheetColumns {
		return &Error{Line: r.line, Problem: "merged cells overlap", Mend: "unmerge them"}
	}
	return nil
}

func (m *merger) noteUnnamed() {
	m.unnamed = make(map[int]bool)
	for _, a := range m.active {
		for column := a.left + 1; column <= a.right; column++ {
			m.unnamed[column] = true
		}
	}
}

func (m *merger) fillAcross(r *row) {
	for _, a := range m.active {
		for column := a.left + 1; column <= a.right; column++ {
			if !m.unnamed[column] {
				r.set(column, a.text, a.typed)
			}
		}
	}
}
