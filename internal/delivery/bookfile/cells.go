package bookfile

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/table"
)

// maxName bounds an id, and the name of a provider, tariff, area, zone or fee.
const maxName = 256

// A cell is a value in the current row. Its methods report what they cannot
// read, mark the row faulty, and return a zero value.
type cell struct {
	sheet   *sheet
	binding *binding
	text    string // shares the row's memory
}

func (s *sheet) cell(c column) cell { return s.cellAt(&s.bindings[c]) }

func (s *sheet) cellAt(b *binding) cell {
	if b.index != absent && s.cells[b.index] != "" {
		return cell{s, b, s.cells[b.index]}
	}
	return cell{s, b, b.fallback}
}

func (c cell) empty() bool { return c.text == "" }

func (c cell) heading() string {
	return cmp.Or(c.binding.typed, c.binding.heading, "the first column")
}

// refuse reports the value, and what err goes on to say of it.
func (c cell) refuse(err error) {
	c.sheet.faultf("%s %q %v", c.heading(), brief(c.text, 60), err)
}

func (c cell) refusef(format string, args ...any) { c.refuse(fmt.Errorf(format, args...)) }

// passOn reports an error that names the value itself.
func (c cell) passOn(err error) { c.sheet.faultf("%s: %v", c.heading(), err) }

// needed reports the cell if it is empty.
func (c cell) needed() cell {
	if c.empty() {
		c.sheet.faultf("%s is empty; fill it in, or remove the row", c.heading())
	}
	return c
}

// name returns text that may only be used until the next row.
func (c cell) name() string {
	if len(c.text) > maxName {
		c.refusef("is over %d bytes long; shorten it", maxName)
		return ""
	}
	return c.text
}

func (c cell) keptName() string { return strings.Clone(c.name()) }

func (c cell) list() []string {
	return strings.FieldsFunc(strings.Clone(c.text), func(r rune) bool { return strings.ContainsRune(",;|\n", r) })
}

func (c cell) yesUnlessNo() bool {
	if c.empty() {
		return true
	}
	yes, err := table.ParseBool(c.text)
	if err != nil {
		c.passOn(err)
	}
	return yes
}

func (s *sheet) period() tariff.Period {
	p := tariff.Always
	if t, _, ok := s.cell(colActiveFrom).time(); ok {
		p.From = tariff.Instant(t.Unix())
	}
	if t, dateOnly, ok := s.cell(colActiveUntil).time(); ok {
		if dateOnly {
			t = lastSecondOfDay(t)
		}
		p.Until = tariff.Instant(t.Unix())
	}
	return p
}

func (c cell) time() (t time.Time, dateOnly, ok bool) {
	if c.empty() {
		return t, false, false
	}
	t, dateOnly, err := table.ParseTime(c.text, c.sheet.timezone, dateOrders[c.sheet.src.Dates])
	if err != nil {
		c.passOn(err)
	}
	return t, dateOnly, err == nil
}

// lastSecondOfDay searches, since the next midnight may not exist, and 23:59:59
// may come twice. No clock has changed by other than quarters of an hour in decades.
func lastSecondOfDay(start time.Time) time.Time {
	end := start.Add(20 * time.Hour)
	for end.Day() == start.Day() {
		end = end.Add(15 * time.Minute)
	}
	return end.Add(-time.Second)
}

func (s *sheet) limits() tariff.Limits {
	l := tariff.NoLimits
	setIfFilled(&l.MinWeight, s.cell(colMinWeight), cell.weight)
	setIfFilled(&l.MaxWeight, s.cell(colMaxWeight), cell.weight)
	setIfFilled(&l.MaxValue, s.cell(colMaxValue), cell.money)
	setIfFilled(&l.MaxLength, s.cell(colMaxLength), cell.length)
	setIfFilled(&l.MaxWidth, s.cell(colMaxWidth), cell.length)
	setIfFilled(&l.MaxHeight, s.cell(colMaxHeight), cell.length)
	setIfFilled(&l.MaxSum, s.cell(colMaxSum), cell.length)
	setIfFilled(&l.MaxGirth, s.cell(colMaxGirth), cell.length)
	setIfFilled(&l.MaxLongPlusShort, s.cell(colMaxLongPlusShort), cell.length)
	return l
}

func setIfFilled[T any](dst *T, c cell, read func(cell) T) {
	if !c.empty() {
		*dst = read(c)
	}
}
