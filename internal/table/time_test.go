package table

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"
)

func zone(t interface{ Fatal(...any) }, name string) *time.Location {
	loc, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return loc
}

var dateCases = []struct {
	order DateOrder
	want  string
	cells []string
}{
	{AnyOrder, "2027-01-31", []string{
		"2027-01-31", "2027/1/31", "2027.01.31", "2027. 1. 31.", "20270131", "'2027–01–31 ", "46418", "46418,0",
		"31/01/2027", "1/31/2027", "31-1-2027", "31.01.2027", "01.31.2027", "31.01.27", "1/31/27", "31.01.2027г.",
		"31-Jan-27", "31JAN2027", "Jan. 31, '27", "January 31st, 2027", "Sunday, 31 January 2027", "2027-Jan-31",
		"the 31st of January 2027", "31 января 2027 г.", "вс, 31 янв. 2027", "Sonntag, 31. Januar 2027",
		"dimanche 31 janv. 2027", "31 de enero de 2027", "2027年1月31日", "２０２７年１月３１日", "2027년 1월 31일",
		"2027-01-31 00:00:00", "2027-01-31T00:00:00.000", "1/31/2027 12:00:00 AM", "31.01.2027 0:00",
	}},
	{AnyOrder, "2027-05-05", []string{"05/05/2027", "5 мая 2027"}},
	{AnyOrder, "2027-02-01", []string{"01.02.2027", "1er février 2027"}},
	{AnyOrder, "2027-03-02", []string{"Mar 2 2027", "mar, 2 mar 2027", "mar. 2 mars 2027", "2. März 2027"}},
	{AnyOrder, "1999-12-31", []string{"31.12.99", "12/31/99"}},
	{AnyOrder, "9999-12-31", []string{"9999-12-31", "31.12.9999"}},
	{DayFirst, "2027-02-01", []string{"01/02/2027", "1/2/27", "2027-02-01", "Feb 1 2027"}},
	{MonthFirst, "2027-01-02", []string{"01/02/2027", "1/2/27", "01.02.2027", "2 Jan 2027"}},
	{MonthFirst, "2027-01-31", []string{"31.01.2027"}},
}

func TestParseDate(t *testing.T) {
	loc := zone(t, "Europe/Tallinn")
	for _, tt := range dateCases {
		want, _ := time.ParseInLocation(time.DateOnly, tt.want, loc)
		for _, cell := range tt.cells {
			if got, dateOnly, err := ParseTime(cell, loc, tt.order); !got.Equal(want) || !dateOnly || err != nil {
				t.Errorf("%q: got %v, %v, %v; want the day %s", cell, got, dateOnly, err, tt.want)
			}
		}
	}
}

var timeCases = map[string][]string{
	"2027-01-31T15:30:00+02:00": {
		"2027-01-31T15:30", "2027-01-31 15:30:00", "1/31/2027 3:30 PM", "1/31/2027, 3:30\u202Fp.m.", "15:30 31.01.2027",
		"January 31, 2027 at 3:30pm", "31 janvier 2027 à 15h30", "31.01.2027 15.30", "31.01.2027, 15:30 Uhr",
		"2027年1月31日15:30", "20270131T153000", "20270131153000", "46418.645833333",
		"2027-01-31T15:30:00+02", "2027-01-31 15:30:00 +0200 EET", "Sun Jan 31 2027 15:30:00 GMT+0200 (Eastern European Time)",
		"2027-01-31T15:30:00+02:00[Europe/Tallinn]", "31.01.2027 15:30 UTC+2",
	},
	"2027-01-31T15:00:00+02:00":     {"Jan 31 2027 3pm"},
	"2027-01-31T12:05:00+02:00":     {"1/31/2027 12:05 PM"},
	"2027-01-31T23:59:59.999+02:00": {"2027-01-31T23:59:59.999", "31.01.2027 23:59:59,999"},
	"2027-02-01T00:00:00+02:00":     {"2027-01-31 24:00"},
	"2027-01-31T00:00:00Z":          {"2027-01-31T00:00:00Z", "20270131T0000Z", "Sun, 31 Jan 2027 00:00:00 GMT", "Sun Jan 31 00:00:00 UTC 2027"},
	"2027-01-31T10:00:00-03:30":     {"2027-01-31T10:00:00-03:30", "2027-01-31 10:00 −0330"},
	"2027-10-31T03:30:00+03:00":     {"2027-10-31 03:30"}, // clocks show it twice
}

func TestParseTimeOfDay(t *testing.T) {
	loc := zone(t, "Europe/Tallinn")
	for want, cells := range timeCases {
		for _, cell := range cells {
			if got, dateOnly, err := ParseTime(cell, loc, AnyOrder); got.Format(time.RFC3339Nano) != want || dateOnly || err != nil {
				t.Errorf("%q: got %v, %v, %v; want %s", cell, got, dateOnly, err, want)
			}
		}
	}
}

func TestDayStartsWhenClocksChange(t *testing.T) {
	for _, tt := range []struct{ zone, cell, want string }{
		{"America/Sao_Paulo", "2018-11-04", "2018-11-04T01:00:00-02:00"}, // no midnight
		{"Asia/Beirut", "2024-03-31", "2024-03-31T01:00:00+03:00"},
		{"America/Havana", "2024-11-03", "2024-11-03T00:00:00-04:00"}, // two midnights
		{"America/Sao_Paulo", "2018-02-18", "2018-02-18T00:00:00-03:00"},
	} {
		if got, dateOnly, err := ParseTime(tt.cell, zone(t, tt.zone), AnyOrder); got.Format(time.RFC3339) != tt.want || !dateOnly || err != nil {
			t.Errorf("%s in %s: got %v, %v, %v; want %s", tt.cell, tt.zone, got, dateOnly, err, tt.want)
		}
	}
}

func TestParseTimeRefuses(t *testing.T) {
	loc := zone(t, "Europe/Tallinn")
	for _, tt := range []struct {
		order DateOrder
		words string
		cells []string
	}{
		{AnyOrder, "could be 2027-02-01 or 2027-01-02", []string{"01/02/2027", "1-2-2027 10:00"}},
		{AnyOrder, "could be 2027-01-31 or 2031-01-27", []string{"31/01/27"}},
		{AnyOrder, "could be 2003-02-01 or 2003-01-02 or 2001-02-03", []string{"01/02/03"}},
		{DayFirst, "set to day first; write 2027-01-31", []string{"1/31/2027"}},
		{MonthFirst, "set to month first; write 2027-01-31", []string{"31/1/2027"}},
		{AnyOrder, "not a date", []string{"", "soon", "2027", "2027-01", "January 2027", "31 Jan", "10:30", "1.2.3", "1800000000", "2027-01-31+02:00", strings.Repeat("1", 999)}},
		{AnyOrder, "not a day in the calendar", []string{"2027-02-29", "31.04.2027", "13/13/2027", "0000-00-00", "31012027"}},
		{AnyOrder, "time of day", []string{"2027-01-31 24:01", "2027-01-31 10:60", "2027-01-31 13:00 AM"}},
		{AnyOrder, "offset that does not exist", []string{"2027-01-31T10:00+25:00"}},
		{AnyOrder, `unknown word "cst"`, []string{"2027-01-31 10:00 CST"}},
		{AnyOrder, "falls on a Sunday", []string{"Monday, 31 January 2027"}},
		{AnyOrder, "skipped when clocks change in Europe/Tallinn", []string{"2027-03-28 03:30"}},
	} {
		for _, cell := range tt.cells {
			_, _, err := ParseTime(cell, loc, tt.order)
			wantRefusal(t, cell, err, tt.words)
		}
	}
}

// A formatted time comes back. Without its order it may be refused, but never misread.
func TestTimeRoundTrip(t *testing.T) {
	orders := map[string]DateOrder{
		"2006-01-02": AnyOrder, "2006/1/2": AnyOrder, "02.01.2006": AnyOrder, "2.1.06": AnyOrder, "02-Jan-06": AnyOrder,
		"Monday, January 2, 2006": AnyOrder, "02/01/2006": DayFirst, "02-01-06": DayFirst, "1/2/2006": MonthFirst, "1/2/06": MonthFirst,
	}
	layouts := slices.Sorted(maps.Keys(orders))
	rapid.Check(t, func(t *rapid.T) {
		loc := zone(t, rapid.SampledFrom([]string{"UTC", "America/Havana", "Asia/Kathmandu", "Australia/Lord_Howe"}).Draw(t, "zone"))
		want := time.Unix(rapid.Int64Range(0, 3e9).Draw(t, "unix"), 0).In(loc)
		layout := rapid.SampledFrom(layouts).Draw(t, "date")
		full := layout + rapid.SampledFrom([]string{" 15:04:05", " 3:04:05 PM", " 15:04:05Z07:00", " 15:04:05 -0700"}).Draw(t, "clock")
		cell := want.Format(full)

		got, _, err := ParseTime(cell, loc, orders[layout])
		if err != nil || got.Format(full) != cell || got.After(want) {
			t.Fatalf("%q: got %v, %v", cell, got, err)
		}
		if guess, _, err := ParseTime(cell, loc, AnyOrder); err == nil && !guess.Equal(got) {
			t.Fatalf("%q in any order: got %v", cell, guess)
		}
	})
}

func FuzzParseTime(f *testing.F) {
	for _, tt := range dateCases {
		for _, cell := range tt.cells {
			f.Add(cell, uint8(tt.order))
		}
	}
	for _, cells := range timeCases {
		for _, cell := range cells {
			f.Add(cell, uint8(AnyOrder))
		}
	}
	loc := zone(f, "America/Havana")
	f.Fuzz(func(t *testing.T, cell string, order uint8) {
		got, dateOnly, err := ParseTime(cell, loc, DateOrder(order%3))
		if err != nil || got.Year() < 1970 || got.Year() > 9999 { // RFC 3339 cannot spell the old offsets
			return
		}
		if dateOnly && got.Add(-time.Nanosecond).Day() == got.Day() {
			t.Fatalf("%q: %v does not start its day", cell, got)
		}
		if again, _, err := ParseTime(got.Format(time.RFC3339Nano), loc, AnyOrder); err != nil || !again.Equal(got) {
			t.Fatalf("%q: got %v, and from that %v, %v", cell, got, again, err)
		}
	})
}
