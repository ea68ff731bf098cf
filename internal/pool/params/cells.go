package params

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/evenkeel-go/evenkeel/internal/table"
)

// respell turns cells as spreadsheets write them into what PostgreSQL takes for each
// parameter's type. typed marks the values that a workbook stored as numbers.
func (t *Tape) respell(types []uint32, typed []bool) error {
	for column, oid := range types {
		spell := t.spellingOf(oid, column, typed)
		for i := column; i < len(t.values); i += t.width {
			cell := t.values[i]
			if cell == "" || cell == `\N` || spell != nil && strings.EqualFold(cell, "null") {
				t.values[i] = null
			} else if spell != nil {
				var err error
				if t.values[i], err = spell(cell, typed[i]); err != nil {
					return fmt.Errorf("%s, $%d: %w", t.Place(i/t.width), column+1, err)
				}
			}
		}
	}
	return nil
}

type spelling func(cell string, typed bool) (string, error)

// spellingOf returns nil for a type that is sent as it is written.
func (t *Tape) spellingOf(oid uint32, column int, typed []bool) spelling {
	switch oid {
	case pgtype.Int2OID, pgtype.Int4OID, pgtype.Int8OID:
		return numbers(t.markOf(column, typed), true)
	case pgtype.Float4OID, pgtype.Float8OID, pgtype.NumericOID:
		return numbers(t.markOf(column, typed), false)
	case pgtype.DateOID, pgtype.TimestampOID, pgtype.TimestamptzOID:
		return times(t.orderOf(column))
	case pgtype.BoolOID:
		return func(cell string, _ bool) (string, error) {
			if cell == "t" || cell == "f" { // as psql writes them
				return cell, nil
			}
			truth, err := table.ParseBool(cell)
			return fmt.Sprint(truth), err
		}
	}
	return nil
}

// markOf returns the decimal mark that a column's numbers show beyond doubt, or 0.
func (t *Tape) markOf(column int, typed []bool) byte {
	for i := column; i < len(t.values); i += t.width {
		if n, err := table.ParseNumber(t.values[i], 0); err == nil && !typed[i] && n.Grouped == "" && n.Mark != 0 {
			return n.Mark
		}
	}
	return 0
}

func numbers(mark byte, whole bool) spelling {
	return func(cell string, typed bool) (string, error) {
		if !whole && slices.Contains([]string{"nan", "infinity", "-infinity"}, strings.ToLower(cell)) {
			return cell, nil
		}
		declared := mark
		if typed {
			declared = '.'
		}
		n, err := table.ParseNumber(cell, declared)
		if err != nil {
			return "", err
		}
		digits, fraction, _ := strings.Cut(n.Plain, ".")
		exact := strings.Trim(fraction, "0") == ""
		switch {
		case n.Unit != "":
			return "", fmt.Errorf("%.40q is not a plain number; take its unit or its letters out", cell)
		case n.Grouped != "" && whole && (n.Mark == ',' || !exact):
			return n.Grouped, nil
		case n.Grouped != "" && (whole || n.Mark == ','):
			return "", fmt.Errorf("%q may be %s or %s; write it as one of those", cell, strings.TrimSuffix(strings.TrimRight(n.Plain, "0"), "."), n.Grouped)
		case whole && !exact:
			return "", fmt.Errorf("%.40q is not a whole number, which the query takes there", cell)
		case whole:
			return digits, nil
		}
		return n.Plain, nil
	}
}

// orderOf returns the order of day and month that a column's dates show beyond doubt.
func (t *Tape) orderOf(column int) table.DateOrder {
	for i := column; i < len(t.values); i += t.width {
		if ownTime.MatchString(t.values[i]) {
			continue
		}
		_, _, notDayFirst := table.ParseTime(t.values[i], time.UTC, table.DayFirst)
		_, _, notMonthFirst := table.ParseTime(t.values[i], time.UTC, table.MonthFirst)
		if notDayFirst == nil && notMonthFirst != nil {
			return table.DayFirst
		} else if notDayFirst != nil && notMonthFirst == nil {
			return table.MonthFirst
		}
	}
	return table.AnyOrder
}

// ownTime matches what PostgreSQL reads in one way only, whatever its DateStyle.
var ownTime = regexp.MustCompile(`(?i)^(?:\d{4}-\d\d-\d\d(?:[ T][\d:.]+ ?(?:Z|[-+][\d:]+)?)?|now|today|yesterday|tomorrow|-?infinity)$`)

// times leaves a time with no offset in the server's zone, as PostgreSQL does.
func times(order table.DateOrder) spelling {
	unsaid := time.FixedZone("unsaid", 1) // no real offset is one second
	return func(cell string, _ bool) (string, error) {
		if ownTime.MatchString(cell) {
			return cell, nil
		}
		moment, dateOnly, err := table.ParseTime(cell, unsaid, order)
		if err != nil {
			return "", err
		}
		layout := "2006-01-02 15:04:05.999999"
		if _, offset := moment.Zone(); dateOnly {
			layout = time.DateOnly
		} else if offset != 1 {
			layout += "Z07:00"
		}
		return moment.Format(layout), nil
	}
}
