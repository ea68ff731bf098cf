package record_test

import (
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/record"
)

func TestCompatible(t *testing.T) {
	const older = `enum E : byte { A, B } struct S { x: int; y: int; } table In { n: int; } table Alt { k: int; } union U { In, Alt }
		table T { a: int = 1; b: string; c: [In]; e: E; s: S; u: U; r: string (required); } root_type T; file_identifier "ABCD";`
	for _, tt := range []struct{ from, to, want string }{
		{"(required);", "(required); z: int;", ""},
		{"(required)", "", ""},
		{"a: int = 1", "a: int (deprecated)", ""},
		{"b: string", "renamed: string", ""},
		{"In", "Inner", ""},
		{"A, B }", "A, B, C }", ""},
		{"Alt }", "Alt, T }", ""},
		{"e: E", "e: byte", ""},
		{`file_identifier "ABCD";`, "", ""},

		{"a: int", "a: long", "T.a changed type from int32 to int64"},
		{"a: int", "a: uint", "T.a changed type"},
		{"= 1", "= 2", "T.a changed its default from 1 to 2"},
		{"= 1", "= null", "from 1 to null"},
		{"b: string", `b: string = ""`, `T.b changed its default from none to ""`},
		{"[In]", "[In] = []", "T.c changed its default from none to []"},
		{"{ a:", "{ z: int; a:", "T.a moved from id 0 to 1"},
		{"b: string;", "", "T.b was removed"},
		{"r: string (required);", "", "T.r was removed"},
		{"b: string", "b: string (required)", "T.b is now required"},
		{"(required);", "(required); z: S (required);", "T.z is now required"},
		{"[In]", "In", "T.c changed type"},
		{"n: int", "n: float", "In.n changed type"},
		{"n: int", "n: int (key)", "In.n is now the key"},
		{"E : byte", "E : short", "T.e changed type from E (int8) to E (int16)"},
		{"A, B }", "B, A }", "E.A changed its value from 0 to 1"},
		{"A, B }", "A }", "E.B was removed"},
		{"In, Alt }", "Alt, In }", "U.In changed its value"},
		{"In, Alt }", "In, Alt: string }", "U.Alt changed type"},
		{"y: int;", "y: int; z: int;", "a struct cannot change"},
		{"x: int; y: int;", "y: int; x: int;", "S.x moved"},
		{"struct S", "struct S (force_align: 8)", "changed its alignment"},
		{"struct S", "table S", "T.s changed type from S (struct) to S (table)"},
		{"ABCD", "ABCE", `file_identifier changed from "ABCD" to "ABCE"`},
		{"root_type T", "root_type In", "T.b was removed"},
		{"root_type T;", "", "root_type T is gone"},
	} {
		t.Run(tt.from+" to "+tt.to, func(t *testing.T) {
			newer := strings.ReplaceAll(older, tt.from, tt.to)
			if newer == older {
				t.Fatal("nothing changed")
			}
			if err := record.Compatible(must(parse(older)), must(parse(newer))); tt.want != "" {
				fails(t, err, tt.want)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
	fails(t, record.Compatible(must(parse(`table T {} table Other {}`)), must(parse(`table T {}`))), "table Other is gone")
}
