package table

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

const minYear = 1

var (
	dateToken = regexp.MustCompile(`\d+|[\pL\pM]+|[^\s,./'’()-]`)

	notADate  = &flaw{"is not a date", "write one such as 2027-01-31"}
	noSuchDay = &flaw{"is not a day in the calendar", "check the day and the month"}
)

// dateParts are the tokens of a date that carry meaning.
type dateParts struct {
	numbers []string
	month   int // from its name, or 0
	weekday int // from its name, with Monday as 1, or 0
}

// readDate reads a folded cell that has no time of day.
func readDate(s string, order DateOrder) (time.Time, *flaw) {
	p, f := splitDate(s)
	if f != nil {
		return time.Time{}, f
	}
	var day time.Time
	switch n := p.numbers; {
	case p.month != 0 && len(n) == 2 && len(n[0]) == 4:
		day, f = makeDay(n[0], p.month, n[1])
	case p.month != 0 && len(n) == 2:
		day, f = makeDay(n[1], p.month, n[0])
	case p.month != 0 || len(n) != 3 || len(n[1]) > 2:
		f = notADate
	case len(n[0]) == 4 || strings.ContainsAny(s, "年년"):
		day, f = makeDay(n[0], atoi(n[1]), n[2])
	default:
		day, f = orderNumbers(n, strings.Contains(s, n[0]+"."), order)
	}
	if f == nil && p.weekday != 0 && time.Weekday(p.weekday%7) != day.Weekday() {
		f = &flaw{"falls on a " + day.Weekday().String(), "correct the date or the weekday"}
	}
	return day, f
}

func splitDate(s string) (dateParts, *flaw) {
	var p dateParts
	for i, token := range dateToken.FindAllString(s, -1) {
		_, isFiller := fillerWords[token]
		switch month, weekday := monthWords[token], weekdayWords[token]; {
		case allDigits(token):
			p.numbers = append(p.numbers, token)
		case token == "mar" && i == 0 && namesMonths(s) > 1: // martes or mardi
			p.weekday = int(time.Tuesday)
		case month != 0 && p.month == 0:
			p.month = month
		case weekday != 0 && p.weekday == 0:
			p.weekday = weekday
		case !isFiller && len(p.numbers) >= 2 && token[0] >= 'a':
			return p, &flaw{"has the unknown word " + quote(token), "write a date such as 2027-01-31, and a zone as an offset such as +02:00"}
		case !isFiller:
			return p, notADate
		}
	}
	return p, nil
}

func namesMonths(s string) int {
	return count(dateToken.FindAllString(s, -1), func(token string) bool { return monthWords[token] != 0 })
}

// orderNumbers reads three numbers that do not start with a full year.
func orderNumbers(n []string, dotted bool, order DateOrder) (time.Time, *flaw) {
	if len(n[0]) > 2 || len(n[2]) > 4 {
		return time.Time{}, notADate
	}
	dayFirst, dayFlaw := makeDay(n[2], atoi(n[1]), n[0])
	monthFirst, monthFlaw := makeDay(n[2], atoi(n[0]), n[1])
	switch {
	case order == MonthFirst && monthFlaw == nil:
		return monthFirst, nil
	case (order == DayFirst || dotted) && dayFlaw == nil:
		return dayFirst, nil
	case order == DayFirst && monthFlaw == nil:
		return time.Time{}, &flaw{"has the month first, but dates are set to day first", "write " + monthFirst.Format(time.DateOnly)}
	case order == MonthFirst && dayFlaw == nil:
		return time.Time{}, &flaw{"has the day first, but dates are set to month first", "write " + dayFirst.Format(time.DateOnly)}
	case order != AnyOrder:
		return time.Time{}, dayFlaw
	}

	var readings []string
	var day time.Time
	add := func(d time.Time, f *flaw) {
		if text := d.Format(time.DateOnly); f == nil && !slices.Contains(readings, text) {
			day, readings = d, append(readings, text)
		}
	}
	add(dayFirst, dayFlaw)
	add(monthFirst, monthFlaw)
	if !dotted {
		add(makeDay(n[0], atoi(n[1]), n[2]))
	}
	switch len(readings) {
	case 0:
		return time.Time{}, dayFlaw
	case 1:
		return day, nil
	}
	return time.Time{}, &flaw{"could be " + strings.Join(readings, " or "), "write the one that you mean"}
}

// makeDay returns midnight in UTC.
func makeDay(yearDigits string, month int, dayDigits string) (time.Time, *flaw) {
	year, day := atoi(yearDigits), atoi(dayDigits)
	switch {
	case len(dayDigits) > 2, len(yearDigits) != 2 && len(yearDigits) != 4:
		return time.Time{}, notADate
	case len(yearDigits) == 2 && year < 69:
		year += 2000
	case len(yearDigits) == 2:
		year += 1900
	}
	t := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if year < minYear || int(t.Month()) != month || t.Day() != day {
		return time.Time{}, noSuchDay
	}
	return t, nil
}
