package params

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/table"
)

func (t *Tape) readTable(path string, wanted Wanted) error {
	file, err := table.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	options := table.Options{Known: wanted.knows}
	rows, err := file.Read(options)
	if err != nil {
		return err
	}
	header := slices.Clone(rows.Header())
	headless := !slices.ContainsFunc(header, wanted.knows) && isData(header)
	if headless && len(header) == t.width {
		wanted.Names = nil
	}
	columns, err := wanted.pick(header)
	if err != nil {
		return fmt.Errorf("line %d: %w", rows.HeaderLine(), err)
	}

	var typed []bool
	row := make([]string, t.width)
	add := func(line int, cells []string, isTyped func(column int) bool) error {
		if len(cells) > len(header) {
			return fmt.Errorf("line %d has %d cells, and line %d has %d; put quotes around a value that has a comma", line, len(cells), rows.HeaderLine(), len(header))
		}
		for i, column := range columns {
			row[i], typed = strings.Clone(cells[column]), append(typed, isTyped(column))
		}
		return t.add(line, row)
	}
	if headless {
		options.KeepRepeats = true
		if rows, err = file.Read(options); err == nil {
			err = add(rows.HeaderLine(), header, func(int) bool { return false })
		}
	}
	for err == nil && rows.Next() {
		err = add(rows.Line(), rows.Cells(), rows.Typed)
	}
	if err != nil {
		return err
	}
	if err := rows.Err(); err != nil {
		return err
	}
	return t.respell(wanted.Types, typed)
}

func (w *Wanted) knows(cell string) bool {
	for i := range w.Types {
		if w.isNamed(i, cell) {
			return true
		}
	}
	return false
}

var unlikeName = regexp.MustCompile(`^[-+.({]?\d|^\{|@|^[[:xdigit:]]{8}-`)

// isData reports whether a table's first row is values and not names. A row of plain
// words is taken for names, which at worst leaves one row of the tape out.
func isData(first []string) bool { return slices.ContainsFunc(first, unlikeName.MatchString) }
