package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DateOrder says how to read a date such as 01/02/2027.
type DateOrder uint8

// Under AnyOrder a date with two readings is an error. Under the others, so is
// one that is only possible the other way round, since it casts doubt on the rest.
const (
	AnyOrder DateOrder = iota
	DayFirst
	MonthFirst
)

var (
	serialPattern  = regexp.MustCompile(`^[1-9]\d{4}([.,]\d+)?$`)
	compactPattern = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(?:[t _]?(\d\d)(\d\d)(\d\d)?)?`)
)

// ParseTime reads any spelling that can mean only one day, with an optional
// time and offset: "2027-01-31T10:30:00Z", "31.01.2027", "1/31/2027 3:04 PM",
// "31-Jan-27", "31 января 2027 г.", "2027年1月31日" or the serial "46418".
// Years of two digits fall in 1969 to 2068.
//
// A time with no offset is in loc, and the earlier one if clocks show it twice.
// dateOnly is true with no time of day, and for a midnight with no offset,
// which is how spreadsheets export dates; t is then the day's first instant.
func ParseTime(cell string, loc *time.Location, order DateOrder) (t time.Time, dateOnly bool, err error) {
	day, c, f := readTime(cell, order)
	if f != nil {
		return time.Time{}, false, badValue(cell, f.problem, f.mend)
	}
	wall := day.Add(c.sinceMidnight)
	if c.zone != nil {
		t, _ = firstInstant(wall, c.zone) // a fixed zone skips nothing
		return t, false, nil
	}
	t, exists := firstInstant(wall, cmp.Or(loc, time.UTC))
	if !exists && c.sinceMidnight%(24*time.Hour) != 0 {
		return time.Time{}, false, badValue(cell, fmt.Sprintf("is skipped when clocks change in %s", loc), "move it by an hour, or add an offset")
	}
	return t, c.sinceMidnight == 0, nil
}

// A flaw is what is wrong with a value, short of the value itself.
type flaw struct{ problem, mend string }

// readTime returns a day, as its midnight in UTC, and a time of that day.
func readTime(cell string, order DateOrder) (time.Time, clock, *flaw) {
	const maxBytes = 200
	if day, err := time.Parse(time.DateOnly, cell); err == nil && day.Year() >= minYear {
		return day, clock{}, nil
	}
	if len(cell) > maxBytes {
		return time.Time{}, clock{}, notADate
	}
	s := strings.Map(unifyDash, foldWords(cell))
	if serialPattern.MatchString(s) {
		serial, _ := strconv.ParseFloat(strings.Replace(s, ",", ".", 1), 64) // the pattern has checked it
		days, sinceMidnight := splitSerial(serial, time.Second)
		return epoch1900.AddDate(0, 0, days), clock{sinceMidnight: sinceMidnight}, nil
	}
	s, c, f := cutClock(expandCompact(s))
	if f != nil {
		return time.Time{}, clock{}, f
	}
	day, f := readDate(s, order)
	return day, c, f
}

// expandCompact punctuates 20270131 and 20270131T1030.
func expandCompact(s string) string {
	m := compactPattern.FindStringSubmatch(s)
	if m == nil {
		return s
	}
	date, rest := m[1]+"-"+m[2]+"-"+m[3], s[len(m[0]):]
	if m[4] == "" {
		return date + rest
	}
	return date + "t" + m[4] + ":" + m[5] + ":" + cmp.Or(m[6], "00") + rest
}

func unifyDash(r rune) rune {
	if isMinus(r) {
		return '-'
	}
	return r
}

// epoch1900 is day 0 of spreadsheet serials from March 1900 on.
var epoch1900 = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)

// splitSerial splits a spreadsheet's count of days, rounded to a unit of time.
func splitSerial(serial float64, unit time.Duration) (days int, sinceMidnight time.Duration) {
	perDay := int64(24 * time.Hour / unit)
	units := int64(math.Round(serial * float64(perDay)))
	return int(units / perDay), time.Duration(units%perDay) * unit
}

// firstInstant returns when clocks in loc first show wall, which is given in
// UTC. If they skip it, it returns the instant of the skip. time.Date leaves
// both cases unspecified.
func firstInstant(wall time.Time, loc *time.Location) (t time.Time, exists bool) {
	// No offset reaches a day, so walk through the zones in force from a day before.
	for t = wall.Add(-24 * time.Hour).In(loc); ; {
		_, offset := t.Zone()
		_, end := t.ZoneBounds()
		switch instant := wall.Add(-time.Duration(offset) * time.Second); {
		case instant.Before(t):
			return t, false
		case !end.After(t) || instant.Before(end):
			return instant.In(loc), true
		}
		t = end
	}
}
