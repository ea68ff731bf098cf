package tune

import (
	"fmt"
	"strings"
	"testing"
)

func TestReadQuery(t *testing.T) {
	for file, want := range map[string]string{
		"\uFEFFselect $1\r\n":                                          "select $1\n []",
		"select :a::int, :'b', x=@c, :a":                               "select $1::int, $2, x=$3, $1 [a b c]",
		"select a[1:n], a[m:n], b <@c, d @@e, f::text":                 "select a[1:n], a[m:n], b <@c, d @@e, f::text []",
		"select $1, a[:n]":                                             "select $1, a[:n] []",
		`select ':a', ":b", e'\':c', $x$ :d $1 $x$ /* :e */, :f -- :g`: `select ':a', ":b", e'\':c', $x$ :d $1 $x$ /* :e */, $1 -- :g [f]`,
		"select 'pg_advisory_lock(1)', pg_advisory_xact_lock(1)":       "select 'pg_advisory_lock(1)', pg_advisory_xact_lock(1) []",
		"select pg_catalog.PG_ADVISORY_LOCK (1)":                       "it calls PG_ADVISORY_LOCK, whose effect outlasts a read-only transaction; take that out",
		" \n":                                                          "it is empty",
		"select '\xe9'":                                                "it is not in UTF-8; save it as UTF-8",
	} {
		q, err := ReadQuery(strings.NewReader(file))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(q.SQL, " ", q.Names)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}

func FuzzReadQuery(f *testing.F) {
	f.Add(`select :a, @b, $$ :c $$, e'\'' -- $1`)
	f.Fuzz(func(t *testing.T, text string) {
		if q, err := parseQuery(text); err == nil && q.Names == nil && q.SQL != text {
			t.Errorf("%q has no named parameter, but became %q", text, q.SQL)
		}
	})
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]string{
		"8, 2,2": "2, 8", "1..8": "1, 2, 4, 8", "3-20,5": "3, 5, 6, 12, 20", "0": "", "4..2": "", "1001": "", "x": "", "": "", "-1": "",
	} {
		var sizes Sizes
		if err := sizes.UnmarshalText([]byte(text)); (err != nil) != (want == "") || err == nil && sizes.String() != want {
			t.Errorf("%q: got %v, %v", text, sizes, err)
		}
	}
}

func FuzzSizes(f *testing.F) {
	f.Add("1..8,3")
	f.Fuzz(func(t *testing.T, text string) {
		var sizes, again Sizes
		if sizes.UnmarshalText([]byte(text)) == nil && (again.UnmarshalText([]byte(sizes.String())) != nil || again.String() != sizes.String()) {
			t.Errorf("%v came back as %v", sizes, again)
		}
	})
}
