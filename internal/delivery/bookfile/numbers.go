package bookfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/table"
)

// A scale says how large a column's numbers tend to be, which decides what to
// make of 1,500 and 1.500: one and a half, or fifteen hundred.
type scale uint8

const (
	whole          scale = iota // both are faults
	neverThousands              // both are decimals
	mayBeThousands              // 1,500 is a fault; so is 1.500 among decimal commas
	seldomDecimals              // 1,500 is a fault; so is 1.500, unless among decimal points
)

// marks is what a sheet has shown of how it writes numbers, and what waits on that.
type marks struct {
	point, comma bool // it has such a decimal mark
	flush        bool // it has a row that does not overhang the header
	doubts       []doubt
}

// A doubt is a fault if, with the whole sheet seen, it still stands.
type doubt struct {
	tariff.Finding
	stands func(*marks) bool
}

const maxDoubts = 10_000

func (s *sheet) doubt(message string, stands func(*marks) bool) {
	if len(s.marks.doubts) < maxDoubts {
		s.marks.doubts = append(s.marks.doubts, doubt{tariff.Finding{Place: s.place, Message: message}, stands})
	}
}

// number reads a cell that may be empty.
func (c cell) number(scale scale) (n table.Number, ok bool) {
	if c.empty() {
		return n, false
	}
	s := c.sheet
	mark := decimalMarks[s.src.Decimal]
	if i := c.binding.index; i == absent || s.cells[i] == "" {
		mark = 0 // the manifest's own value
	} else if s.reader.Typed(i) {
		mark = '.'
	}
	n, err := table.ParseNumber(c.text, mark)
	switch {
	case err != nil:
		c.passOn(err)
		return n, false
	case mark != 0:
	case n.Grouped == "" || scale == neverThousands:
		s.marks.point, s.marks.comma = s.marks.point || n.Mark == '.', s.marks.comma || n.Mark == ','
	case n.Mark == ',':
		s.faultf("%s", c.ambiguity(n))
		return n, false
	default:
		s.doubt(c.ambiguity(n), func(m *marks) bool { return m.comma || scale == seldomDecimals && !m.point })
	}
	if scale != whole && n.Mark == 0 && s.reader.Overhangs() {
		c.doubtSplit()
	}
	return n, true
}

// doubtSplit looks at a whole number in a row with a cell too many. If every row
// has one and decimals have points, the rows merely end in a comma.
func (c cell) doubtSplit() {
	s, next := c.sheet, c.binding.index+1
	if c.binding.index == absent || next == len(s.cells) || s.cells[next] == "" || strings.Trim(s.cells[next], "0123456789") != "" {
		return
	}
	s.doubt(fmt.Sprintf("the row has more cells than the header, so %s may be %s,%s cut in two; write %[2]s.%[3]s, or remove the row's last comma",
		c.heading(), c.text, s.cells[next]), func(m *marks) bool { return m.flush || !m.point })
}

func (c cell) ambiguity(n table.Number) string {
	decimal := strings.TrimRight(strings.TrimRight(n.Plain, "0"), ".")
	mend := decimal
	if mend == n.Plain {
		mend += "0"
	}
	return fmt.Sprintf("%s %q is ambiguous: it could be %s or %s; write %s or %s, or give the file's decimal mark in %s",
		c.heading(), c.text, decimal, n.Grouped, mend, n.Grouped, manifestName)
}

func (s *sheet) judgeDoubts() {
	for _, d := range s.marks.doubts {
		if d.stands(&s.marks) {
			s.Faultf(d.Place, "%s", d.Message)
		}
	}
}

func (c cell) weight() tariff.Weight {
	w, _ := c.weightAndUnit()
	return w
}

func (c cell) weightAndUnit() (w, unit tariff.Weight) {
	return measure(c, "kg", weightUnits, tariff.ParseWeight)
}

func (c cell) length() tariff.Length {
	l, _ := measure(c, "cm", lengthUnits, tariff.ParseLength)
	return l
}

func (c cell) volume() tariff.Volume {
	v, _ := measure(c, "litres", volumeUnits, tariff.ParseVolume)
	return v
}

// measure reads a number in the unit beside it, or else in that of its column.
func measure[T ~int64](c cell, usual string, units map[string]T, parse func(string, T) (T, error)) (value, unit T) {
	n, ok := c.number(mayBeThousands)
	if !ok {
		return 0, 0
	}
	name := cmp.Or(strings.ReplaceAll(strings.TrimSuffix(strings.ToLower(n.Unit), "."), " ", "_"), c.binding.unit, usual)
	if unit, ok = units[name]; !ok {
		c.refusef("has an unknown unit; write the number alone, or with %s", usual)
		return 0, 0
	}
	value, err := parse(n.Plain, unit)
	c.check(err)
	return value, unit
}

func (c cell) check(err error) {
	if err != nil {
		c.refuse(err)
	}
}

var errUnit = errors.New("has text beside the number; write the number alone")

// plain reads a number that may have one of some units beside it.
func (c cell) plain(scale scale, units ...string) (string, bool) {
	n, ok := c.number(scale)
	if ok && n.Unit != "" && !slices.Contains(units, strings.ToLower(n.Unit)) {
		c.refuse(errUnit)
		return "", false
	}
	return n.Plain, ok
}

// signs lists, by currency, what spreadsheets write beside an amount.
var signs = map[string][]string{
	"EUR": {"€"}, "GBP": {"£"}, "USD": {"$", "us$"}, "CAD": {"$", "c$"}, "AUD": {"$", "a$"}, "NZD": {"$"}, "MXN": {"$"},
	"RUB": {"₽", "руб", "руб.", "р", "р."}, "UAH": {"₴", "грн", "грн."}, "KZT": {"₸"}, "TRY": {"₺", "tl"},
	"PLN": {"zł"}, "CZK": {"kč"}, "HUF": {"ft"}, "RON": {"lei"}, "SEK": {"kr"}, "NOK": {"kr"}, "DKK": {"kr", "kr."},
	"JPY": {"¥", "￥", "円"}, "CNY": {"¥", "￥", "元"}, "KRW": {"₩"}, "INR": {"₹"}, "BRL": {"r$"}, "ILS": {"₪"},
}

func (c cell) money() tariff.Money {
	currency, scale := c.sheet.currency, seldomDecimals
	if currency.Decimals >= 3 {
		scale = mayBeThousands
	}
	n, ok := c.number(scale)
	if !ok {
		return 0
	}
	if n.Unit != "" && currency.Code != "" && !strings.EqualFold(n.Unit, currency.Code) && !slices.Contains(signs[currency.Code], strings.ToLower(n.Unit)) {
		c.refusef("is not an amount in %s, the book's currency; write the number alone", currency.Code)
		return 0
	}
	amount, err := currency.Parse(n.Plain)
	c.check(err)
	return amount
}

func (c cell) percent() tariff.Percent {
	text, ok := c.plain(mayBeThousands, "%")
	if !ok {
		return 0
	}
	p, err := tariff.ParsePercent(text)
	c.check(err)
	return p
}

func (c cell) divisor() tariff.Divisor {
	text, ok := c.plain(seldomDecimals)
	if !ok {
		return tariff.Divisor{}
	}
	unit, per := tariff.CubicCentimetre, tariff.Kilogram
	if c.binding.unit == inchesAPound {
		unit, per = tariff.CubicInch, tariff.Pound
	}
	volume, err := tariff.ParseVolume(text, unit)
	if err == nil && volume < unit {
		err = errors.New("is below 1; give cubic centimetres a kilogram, such as 5000, or leave it empty")
	}
	c.check(err)
	return tariff.Divisor{Volume: volume, Per: per}
}

// degrees reads a coordinate, which may be followed by its side of the globe.
func (c cell) degrees(plus, minus string) float64 {
	n, ok := c.number(neverThousands)
	if !ok {
		return 0
	}
	degrees, err := tariff.ParseFloat(n.Plain)
	switch side := strings.ToUpper(strings.Trim(n.Unit, "° ")); {
	case side == minus && degrees > 0:
		degrees = -degrees
	case side != "" && side != plus:
		err = errUnit
	}
	c.check(err)
	return degrees
}

func (c cell) days() int {
	text, ok := c.plain(whole, "d", "day", "days", "дн", "дн.")
	if !ok {
		return 0
	}
	days, err := tariff.ParseFloat(text)
	if err != nil || days != float64(int(days)) || days < 0 || days > tariff.MaxDays {
		c.refusef("is not a whole number of days from 0 to %d; write it like 2", tariff.MaxDays)
		return 0
	}
	return int(days)
}

// parseDays reads "2" or "2-4", with any dash.
func parseDays(text string) (least, most int, ok bool) {
	first, last := text, text
	if i := strings.IndexAny(text, "-–—"); i >= 0 {
		first, last = text[:i], strings.TrimLeft(text[i:], "-–—")
	}
	a, errFirst := strconv.ParseUint(strings.TrimSpace(first), 10, 16)
	b, errLast := strconv.ParseUint(strings.TrimSpace(last), 10, 16)
	return int(a), int(b), errFirst == nil && errLast == nil && max(a, b) <= tariff.MaxDays
}
