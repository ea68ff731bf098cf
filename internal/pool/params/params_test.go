package params

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgtype"
	"golang.org/x/text/encoding/unicode"
)

const (
	integer = pgtype.Int8OID
	decimal = pgtype.Float8OID
	text    = pgtype.TextOID
)

func read(file, names string, types ...uint32) string {
	wanted := Wanted{Types: types}
	if names != "" {
		wanted.Names = strings.Split(names, ",")
	}
	tape, err := Read(strings.NewReader(file), wanted)
	if err != nil {
		return err.Error()
	}
	var rows []string
	for i := range tape.Len() {
		row := tape.Row(i)
		for j := range row {
			if row[j] == nil {
				row[j] = []byte("NULL")
			}
		}
		rows = append(rows, string(bytes.Join(row, []byte("|"))))
	}
	return strings.Join(rows, " ")
}

func TestEveryFormGivesTheSameRows(t *testing.T) {
	const plain, want = "id,city\n7,Zürich\n7,Zürich\n1200,Bern\n", "7|Zürich 7|Zürich 1200|Bern"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	fmt.Fprint(w, plain)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	logged := func(target string) string {
		return `10.0.0.1 - - [01/Mar/2027:12:00:00 +0000] "GET ` + target + ` HTTP/1.1" 200 5` + "\n"
	}
	for _, tt := range []struct{ file, names string }{
		{plain, ""},
		{utf16, ""},
		{zipped.String(), ""},
		{"7,Zürich\n7,Zürich\n1200,Bern", ""},
		{"7\tZürich\r\n7\tZürich\r\n1200\tBern\r\n", "id,city"},
		{"Export\n\nCity;Note;ID\nZ\xfcrich;;7\nZ\xfcrich;;7,0\nBern;;1.200\n", "id,city"},
		{"$2,x,$1\nZürich,,7\nZürich,,7\nBern,,\"1,200\"\n", ""},
		{"\uFEFF[7, \"Zürich\"]\n\n[\"7\", \"Zürich\"]\n[1200, \"Bern\"]", ""},
		{"[\n [7, \"Zürich\"], [7, \"Zürich\"],\n [1200, \"Bern\"]\n]", ""},
		{`{"id":7,"city":"Zürich"} {"city":"Zürich","id":7} {"id":1200,"city":"Bern","x":1}`, ""},
		{`{"url":"/a?b=c","id":7,"city":"Zürich"} {"id":7,"city":"Zürich"} {"id":1200,"city":"Bern"}`, "id,city"},
		{"/a?id=7&city=Z%C3%BCrich\n/health\n/a?city=Zürich&id=7\n/a?id=1200&city=Bern&x=1\n", ""},
		{logged("/") + strings.Repeat(logged("/a?page=2&city=Z%C3%BCrich&id=7"), 2) + logged("/a?id=1200&city=Bern"), "id,city"},
	} {
		if got := read(tt.file, tt.names, integer, text); got != want {
			t.Errorf("%q: got %q", tt.file, got)
		}
	}
}

func TestValuesAreSpelledForTheirType(t *testing.T) {
	for _, tt := range []struct {
		file string
		oid  uint32
		want string
	}{
		{"5", integer, "5"},
		{"[1, 2, null]", integer, "1 2 NULL"},
		{"n\n\\N\nNULL\n9007199254740993", integer, "NULL NULL 9007199254740993"},
		{"n\n1.500\n-0.25", decimal, "1.500 -0.25"},
		{"n;\n1,500;\n2,5;", decimal, "1.500 2.5"},
		{"code\n007\nnull", text, "007 null"},
		{"on\nYes\nf", pgtype.BoolOID, "true f"},
		{"day\n01/02/2027\n31/01/2027\n2027-03-04", pgtype.DateOID, "2027-02-01 2027-01-31 2027-03-04"},
		{"at\n31.01.2027 10:30\n2027-01-31 10:30:00+03", pgtype.TimestamptzOID, "2027-01-31 10:30:00 2027-01-31 10:30:00+03"},
		{`{"ids": [1, null, "a\"b"]}`, pgtype.TextArrayOID, `{"1",NULL,"a\"b"}`},
		{"[[1,2]]\n[[3]]", pgtype.JSONBOID, "[1,2] [3]"},
	} {
		if got := read(tt.file, "", tt.oid); got != tt.want {
			t.Errorf("%q: got %q, want %q", tt.file, got, tt.want)
		}
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for _, tt := range []struct {
		file, names string
		oid         uint32
		want        string
	}{
		{"", "", integer, "no row"},
		{"id\n", "", integer, "no row"},
		{"id\n1\nseven\n", "", integer, "line 3, $1"},
		{"id\n1.5\n", "", integer, `line 2, $1: "1.5" is not a whole number`},
		{"n\n\"1,500\"\n", "", decimal, "may be 1.5 or 1500"},
		{"day\n01/02/2027\n", "", pgtype.DateOID, "line 2, $1"},
		{"a,b\n1,2\n", "", integer, "--params"},
		{"a,b\n1,2\n", "c", integer, `no column is named "c"; there are "a, b"`},
		{"a,b\n1,2\n3,4,5\n", "a", integer, "line 3 has 3 cells"},
		{"[1]\n[2,3]\n", "", integer, "row 2: the query takes 1 values, and there are 2"},
		{"[1]\n[2\n", "", integer, "row 2 is not valid JSON"},
		{"/a?x=1\n", "id", integer, `request 1: no column is named "id"`},
	} {
		if got := read(tt.file, tt.names, tt.oid); !strings.Contains(got, tt.want) {
			t.Errorf("%q: got %q, want %q", tt.file, got, tt.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"a,b\n1,x\n", `[1,["x"]]`, `{"a":1,"b":null}`, "/a?a=1&b=2\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		tape, err := Read(strings.NewReader(file), Wanted{Types: []uint32{integer, text}})
		if err == nil && (len(tape.values) != 2*tape.Len() || tape.Distinct() < 1) {
			t.Errorf("%d values in %d rows", len(tape.values), tape.Len())
		}
	})
}
