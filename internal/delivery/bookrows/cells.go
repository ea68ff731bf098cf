package bookrows

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
	"unique"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

func (r *row) null(column string) {
	if r.reading {
		r.take(column)
	} else {
		r.put(column, null)
	}
}

func (r *row) text(column string, value *string) {
	if !r.reading {
		r.checkText(column, *value)
		r.putEscaped(column, *value)
	} else if text, _ := r.takeUnescaped(column); string(text) != *value { // else share the last row's
		*value = string(text)
	}
}

// checkText refuses what a workbook can hold, and PostgreSQL cannot.
func (r *row) checkText(column, text string) {
	if strings.Contains(text, "\x00") || !utf8.ValidString(text) {
		r.failf("%s %.60q has a character that PostgreSQL cannot store; type it again", column, text)
	}
}

func (r *row) optionalText(column string, value *string) {
	if !r.reading && *value == "" {
		r.null(column)
	} else {
		r.text(column, value)
	}
}

// label is text that is only shown, such as a file's name, which may be in any encoding.
func (r *row) label(column string, value *string) {
	if !r.reading {
		value = new(strings.ToValidUTF8(*value, "\uFFFD"))
	}
	r.text(column, value)
}

func (r *row) boolean(column string, value *bool) {
	if !r.reading {
		r.put(column, strconv.FormatBool(*value)[:1])
		return
	}
	cell, _ := r.take(column)
	if *value = string(cell) == "t"; !*value && string(cell) != "f" {
		r.refuse(column, cell)
	}
}

func (r *row) degrees(column string, value *float64) {
	if !r.reading {
		r.put(column, strconv.FormatFloat(*value, 'g', -1, 64))
		return
	}
	cell, _ := r.take(column)
	var err error
	if *value, err = strconv.ParseFloat(string(cell), 64); err != nil {
		r.refuse(column, cell)
	}
}

// A scale is how many decimals of a column's unit the model counts.
type scale int

const (
	whole            scale = 0
	centimetres      scale = 4
	percent          scale = 6
	kilograms        scale = 12
	cubicCentimetres scale = 12
	litres           scale = 15
)

type integer interface {
	~int | ~int32 | ~int64 | ~uint32
}

func number[T integer](r *row, column string, value *T, s scale) {
	if !r.reading {
		r.put(column, s.format(int64(*value), s == r.money))
		return
	}
	cell, _ := r.take(column)
	n, ok := s.parse(string(cell))
	if *value = T(n); !ok || int64(*value) != n {
		r.refuse(column, cell)
	}
}

// optional is a number that is null when it has the value none.
func optional[T integer](r *row, column string, value *T, s scale, none T) {
	if r.reading && bytes.HasPrefix(r.line, []byte(null)) || !r.reading && *value == none {
		r.null(column)
		*value = none
	} else {
		number(r, column, value, s)
	}
}

func (s scale) format(n int64, keepZeros bool) string {
	if n < 0 && n != math.MinInt64 {
		return "-" + s.format(-n, keepZeros)
	}
	digits := strconv.FormatInt(n, 10)
	digits = strings.Repeat("0", max(0, int(s)+1-len(digits))) + digits
	units, decimals := digits[:len(digits)-int(s)], digits[len(digits)-int(s):]
	if !keepZeros {
		decimals = strings.TrimRight(decimals, "0")
	}
	return strings.TrimSuffix(units+"."+decimals, ".")
}

func (s scale) parse(text string) (int64, bool) {
	units, decimals, _ := strings.Cut(text, ".")
	if decimals = strings.TrimRight(decimals, "0"); units == "" || len(decimals) > int(s) {
		return 0, false
	}
	n, err := strconv.ParseInt(units+decimals+strings.Repeat("0", int(s)-len(decimals)), 10, 64)
	return n, err == nil
}

// instant is null at an open end. Its year is read apart, since a book's first or
// last day may fall in 1 BC or in 10000 in UTC.
func (r *row) instant(column string, value *tariff.Instant, open tariff.Instant) {
	const afterYear = "-01-02 15:04:05+00"
	if !r.reading {
		switch t := time.Unix(int64(*value), 0).UTC(); {
		case *value == open:
			r.null(column)
		case t.Year() < 1:
			r.put(column, fmt.Sprintf("%04d%s BC", 1-t.Year(), t.Format(afterYear)))
		default:
			r.put(column, t.Format("2006"+afterYear))
		}
		return
	}
	cell, isNull := r.take(column)
	if *value = open; isNull {
		return
	}
	text, bc := strings.CutSuffix(string(cell), " BC")
	digits, rest, _ := strings.Cut(text, "-")
	year, yearErr := strconv.ParseInt(digits, 10, 16)
	t, err := time.Parse("2006"+afterYear, "2000-"+rest) // a leap year
	if err != nil || yearErr != nil {
		r.refuse(column, cell)
	}
	if bc {
		year = 1 - year
	}
	*value = tariff.Instant(t.AddDate(int(year)-2000, 0, 0).Unix())
}

func (r *row) currency(value *tariff.Currency) {
	code := value.Code
	if r.text("currency", &code); r.reading && code != value.Code {
		var err error
		if *value, err = tariff.ParseCurrency(code); err != nil {
			r.refuse("currency", []byte(code))
		}
	}
}

func (r *row) basis(column string, value *tariff.Basis) {
	name := value.String()
	r.text(column, &name)
	for _, *value = range [...]tariff.Basis{tariff.OfBase, tariff.OfValue, tariff.OfSubtotal} {
		if value.String() == name {
			return
		}
	}
	r.refuse(column, []byte(name))
}

func (r *row) list(column string, value *[]string) {
	if r.reading {
		*value = nil
	}
	for _, item := range *value {
		r.checkText(column, item)
	}
	r.json(column, value, len(*value) == 0)
}

// fields come back in any order, which the builder sorts.
func (r *row) fields(column string, value *tariff.Fields) {
	object := map[string]string{}
	if !r.reading {
		for _, f := range *value {
			r.checkText(column, f.Name+": "+f.Value)
			object[f.Name] = f.Value
		}
	}
	if r.json(column, &object, len(object) == 0); r.reading {
		*value = nil
		for name, text := range object {
			*value = append(*value, tariff.Field{Name: unique.Make(name).Value(), Value: text})
		}
	}
}

func (r *row) json(column string, value any, empty bool) {
	switch {
	case r.reading:
		if text, isNull := r.takeUnescaped(column); !isNull && json.Unmarshal(text, value) != nil {
			r.refuse(column, text)
		}
	case empty:
		r.null(column)
	default:
		text, _ := json.Marshal(value) // strings cannot fail
		r.putEscaped(column, string(text))
	}
}

// bytes reuses the memory of the last row's.
func (r *row) bytes(column string, value *[]byte) {
	const prefix = `\\x`
	if !r.reading {
		r.put(column, prefix)
		r.line = hex.AppendEncode(r.line, *value)
		return
	}
	cell, _ := r.take(column)
	digits, ok := bytes.CutPrefix(cell, []byte(prefix))
	var err error
	if *value, err = hex.AppendDecode((*value)[:0], digits); !ok || err != nil {
		r.refuse(column, cell)
	}
}
