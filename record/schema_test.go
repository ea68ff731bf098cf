package record_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/evenkeel-go/evenkeel/record"
)

const offTheWire = `/// A doc comment.
native_include "x.h";
attribute "priority";
attribute other;
namespace a.b;
enum E : uint8 (priority: 1) { X = 0x1, Y, }
/* A comment
   of two lines. */
table T (original_order, other) {
  n: int = -0x10 (priority: "high", cpp_type: "N", hash: "fnv1_32", cpp_ptr_type: "naked");
  e: E = Y;
  f: double = -inf;
  s: string = "a\tb" (shared);
  v: [ubyte] = [] (force_align: 16);
}
rpc_service Shop { Find(T): T (streaming: "server", idempotent); }
file_extension "bin";
root_type T;
`

func TestDeclarationsOffTheWireAreAccepted(t *testing.T) {
	saved := []string{
		offTheWire, "\ufeff" + offTheWire,
		strings.ReplaceAll(offTheWire, "\n", "\r\n"), strings.ReplaceAll(offTheWire, "\n", "\r"),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(offTheWire)),
	}
	for _, text := range saved {
		r := open(must(parse(text)).Root(), `{}`)
		equal(t, fmt.Sprintln(must(r.Get("n")), must(r.Get("e")), must(r.Get("f")), must(r.Get("s"))), "-16 2 -Inf a\tb\n")
	}
}

var refusals = map[string]string{
	"table T {\n  a: int\n}":                              `a.fbs line 3, column 1: want ";", found "}"`,
	"table T {\r\n  a: Money;\r\n}":                       `line 2, column 6: unknown type "Money"`,
	`table T { a: [ubyte] (flexbuffer); }`:                "line 1, column 23: the attribute flexbuffer is not supported",
	`table T { a: [ubyte] (nested_flatbuffer: "T"); }`:    "nested_flatbuffer is not supported",
	`table T { a: [ubyte] (vector64); }`:                  "vector64 is not supported",
	`table T { a: string (offset64); }`:                   "offset64 is not supported",
	`table T {} union U : int { T }`:                      "underlying type for a union",
	`table T { a: [[int]]; }`:                             "vector of vectors",
	`table T { a: float = rad(180); }`:                    "column 22: the function rad is not supported",
	" \n":                                                 "the file is empty",
	`table T { a: int (mine); }`:                          `unknown attribute "mine"`,
	`table T {} { a: 1 }`:                                 "JSON object",
	`message T {}`:                                        `unknown declaration "message"`,
	`table T {} table T {}`:                               "declared twice",
	`table T { a: int; a: int; }`:                         "two fields called a",
	`table T { u_type: int; u: U; } union U { T }`:        "two fields called u_type",
	`table T { a: int (id: 0); b: int; }`:                 "every field",
	`table T { a: int (id: 1); }`:                         "id 1 where 0 is next",
	`table T { a: int (id: x); }`:                         "an id is a whole number",
	`union U { T } table T { u: U (id: 0); }`:             "a union takes the id before",
	`table T { a: int (required); }`:                      "cannot be required",
	`table T { a: byte = 300; }`:                          "overflows int8",
	`table T { a: T = 1; }`:                               "only a scalar or a string",
	`table T { a: [int:2]; }`:                             "belongs in a struct",
	`table T { a: int (key); b: int (key); }`:             "two keys",
	`enum E : byte { A = 1 } table T { e: E; }`:           "E has no value 0",
	`enum E { A }`:                                        "needs an integer type",
	`enum E : byte { A = 127, B }`:                        "B overflows int8",
	`enum E : byte { A, B = 0 }`:                          "same value as A",
	`enum E : ubyte (bit_flags) { A = 8 }`:                "bit 8, which uint8 lacks",
	`union U { N: int }`:                                  "only tables, structs and strings",
	`table T {} union U { Many: [T] }`:                    "only tables, structs and strings",
	`struct S {}`:                                         "no fields",
	`struct S { s: string; }`:                             "make S a table",
	`struct S { u: U; } union U { S }`:                    "make S a table",
	`struct S { a: int = 1; }`:                            "cannot have a default",
	`struct S { r: R; } struct R { s: S; }`:               "holds itself",
	`struct S (force_align: 3) { a: byte; }`:              "power of two",
	`struct S { a: [long:9000]; }`:                        "at most 65535 bytes",
	`struct S { a: [long:5000]; } table T { a:S; b:S; }`:  "over 65535 bytes",
	`struct S { a: int; } root_type S;`:                   "not a table",
	`file_identifier "ABC";`:                              "exactly 4 bytes",
	`include "b.fbs";`:                                    `line 1, column 9: cannot find the included file "b.fbs"`,
	`/* open`:                                             "comment is not closed",
	`attribute "open`:                                     "string is not closed",
	"table “T” {}":                                        `unexpected character '\u201c'`,
	"t\x00a\x00":                                          "save it as UTF-8",
	"table " + strings.Repeat("T", 256) + " {}":           "at most 255 characters",
	"namespace a" + strings.Repeat(".a", 16) + "; table ": "in 16 parts",
}

func TestRefusals(t *testing.T) {
	for text, want := range refusals {
		fails(t, errOf(parse(text)), want)
	}
	fails(t, errOf(parse(strings.Repeat(" ", 5<<20))), "at most 4 MiB")

	var structs, fields strings.Builder
	for i := range 8193 {
		fmt.Fprintf(&structs, "struct S%d { s: S%d; }\n", i, i+1)
		fmt.Fprintf(&fields, "f%d: bool;", i)
	}
	fails(t, errOf(parse(structs.String())), "nested over 32 deep")
	fails(t, errOf(parse("table T {"+fields.String()+"}")), "over 8192 fields")
	if err := errOf(record.ParseSchema(files(), "a.fbs")); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
}

func TestIncludesAndNamespaces(t *testing.T) {
	schema := must(record.ParseSchema(files(
		"shop/a.fbs", `include "parts/b.fbs"; include "../common.fbs"; namespace shop.ads;
			table Item { own: Tag; outer: Price; full: other.Tag; } table Tag { n: int; } root_type Item;`,
		"shop/parts/b.fbs", `include "a.fbs"; include "common.fbs"; namespace shop; table Price { cents: long; }`,
		"common.fbs", `namespace other; table Tag { s: string; } root_type Tag; file_identifier "OTHR";`,
	), "shop/a.fbs"))
	var names []string
	for _, f := range schema.Root().Fields() {
		names = append(names, f.Type.Table.Name())
	}
	equal(t, names, []string{"shop.ads.Tag", "shop.Price", "other.Tag"})
	equal(t, strings.Contains(string(encode(schema.Root(), `{}`)), "OTHR"), false)
	equal(t, must(schema.Table("Price")).Name(), "shop.Price")
	equal(t, must(schema.Table("ads.Tag")).Name(), "shop.ads.Tag")
	fails(t, errOf(schema.Table("Tag")), "could be other.Tag or shop.ads.Tag")
	fails(t, errOf(schema.Table("Nothing")), `no table "Nothing"`)
	fails(t, errOf(record.ParseSchema(files("a.fbs", `include "b.fbs";`, "b.fbs", "\ntable {"), "a.fbs")), "b.fbs line 2, column 7")
}

func TestANameOfTwoTablesMeansWhatFlatcTakesItFor(t *testing.T) {
	for text, want := range map[string]string{
		`table P {} namespace n; table P {} table T { p: P; }`:                               "n.P",
		`table P {} namespace n; table P {} namespace n.m; table T { p: P; }`:                "n.P",
		`table P {} namespace n; table T { p: P; } table P {}`:                               "P",
		`namespace a; table P {} namespace n.a; table P {} namespace n; table T { p: a.P; }`: "n.a.P",
	} {
		equal(t, tableT(text).Fields()[0].Type.Name, want)
	}
	for text, want := range map[string]string{
		`table T {} namespace n; table T {} root_type T;`:            "T",
		`namespace n; table T {} root_type T; namespace; table T {}`: "n.T",
		`enum T : byte { A } namespace n; table T {} root_type T;`:   "n.T",
	} {
		equal(t, must(parse(text)).Root().Name(), want)
	}
}

func TestAnEmptyDefaultIsADefault(t *testing.T) {
	r := open(tableT(`table T { s: string = ""; v: [int] = []; b: [ubyte] = []; none: string; }`), `{}`)
	for name, want := range map[string]any{"s": "", "v": []any{}, "b": []byte{}, "none": nil} {
		equal(t, must(r.Get(name)), want)
	}
}

func TestFields(t *testing.T) {
	fields := tableT(`enum E : ubyte (bit_flags) { A, B } union U { S: string }
		table T { e: E = B; n: int = null; v: [string] (required); u: U (deprecated); }`).Fields()
	text := &record.Type{Kind: record.KindString, Name: "string"}
	equal(t, fields, []record.FieldInfo{
		{Name: "e", Default: uint8(2), Type: record.Type{
			Kind: record.KindUint8, Name: "E", Flags: true, Members: []record.Member{{Name: "A", Value: uint8(1)}, {Name: "B", Value: uint8(2)}},
		}},
		{Name: "n", Optional: true, Type: record.Type{Kind: record.KindInt32, Name: "int32"}},
		{Name: "v", Required: true, Type: record.Type{Kind: record.KindVector, Name: "[string]", Elem: text}},
		{Name: "u", Deprecated: true, Type: record.Type{Kind: record.KindUnion, Name: "U", Members: []record.Member{{Name: "S", Value: uint8(1), Type: text}}}},
	})
}

func FuzzParseSchema(f *testing.F) {
	f.Add(offTheWire)
	f.Add(string(must(os.ReadFile("testdata/all.fbs"))))
	for text := range refusals {
		f.Add(text)
	}
	place := regexp.MustCompile(`^a\.fbs line \d+, column \d+: `)
	f.Fuzz(func(t *testing.T, text string) {
		schema, err := parse(text)
		if err != nil {
			if !place.MatchString(err.Error()) {
				t.Errorf("the error has no place: %v", err)
			}
			return
		}
		if err := record.Compatible(schema, must(parse(text))); err != nil {
			t.Errorf("against itself: %v", err)
		}
		table := schema.Root()
		b := table.NewBuilder()
		for _, f := range table.Fields() {
			if h, err := record.Field[record.Record](table, f.Name); err == nil {
				h.Set(b, record.Record{})
			}
		}
		if buf, err := b.Finish(nil); err == nil {
			checkAlignment(t, table, buf, 0)
			equal(t, encode(table, jsonOf(must(table.Open(buf)))), buf)
		}
	})
}
