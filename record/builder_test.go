package record_test

import (
	"bytes"
	"encoding/hex"
	"os"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/record"
)

func TestGoldenBytes(t *testing.T) {
	golden := must(hex.DecodeString(strings.Join(strings.Fields(string(must(os.ReadFile("testdata/all.hex")))), "")))
	equal(t, jsonOf(must(all.Root().Open(golden))), allJSON)
	equal(t, encode(all.Root(), allJSON), golden)
}

func TestLastValueWinsAndLeavesNoTrace(t *testing.T) {
	table := all.Root()
	b, text := table.NewBuilder(), field[string](table, "text")
	text.Set(b, "secret\xff")
	field[string](table, "more").Set(b, "b")
	text.Set(b, "a")
	field[int32](table, "i32").Set(b, 1)
	field[int32](table, "i32").Set(b, 7)
	field[int32](table, "maybe").Set(b, 0)
	field[uint16](table, "pay.Card.last4").Set(b, 1)
	field[string](table, "pay.Note").Set(b, "cash")
	vector[string](table, "texts").Set(b, []string{"secret"})
	vector[string](table, "texts").Set(b, nil)
	const want = `{"maybe":0,"text":"a","more":"b","pay_type":"Note","pay":"cash","texts":[]}`
	equal(t, must(b.Finish([]byte("kept"))), append([]byte("kept"), encode(table, want)...))
	b.Reset()
	equal(t, finish(table, b), `{}`)
}

func TestEdit(t *testing.T) {
	table := all.Root()
	buf := encode(table, `{"i8":1,"gone":3,"text":"a","point":{"x":1,"y":2},"item":{"name":"n","count":2},"pay_type":"Card","pay":{},"longs":[1],"bools":[true]}`)
	b := table.NewBuilder()
	b.Edit(must(table.Open(buf)))
	field[string](table, "text").Set(b, "a longer text")
	field[int16](table, "point.x").Set(b, 9)
	field[int8](table, "i8").Clear(b)
	field[int32](table, "item.count").Clear(b)
	field[int32](table, "next.i32").Clear(b)
	field[uint16](table, "pay.Spare.last4").Clear(b)
	field[record.Record](table, "pay").Clear(b)
	vector[bool](table, "bools").Clear(b)
	vector[int64](table, "longs").Append(b, 2)
	field[int64](table, "longs[0]").Set(b, 5)
	equal(t, jsonOf(must(table.Open(must(b.Finish(buf[:0]))))),
		`{"gone":3,"text":"a longer text","point":{"x":9,"y":2.0},"item":{"name":"n"},"longs":[5,2]}`)
}

func TestClearingAUnionsMemberLeavesAnother(t *testing.T) {
	table := all.Root()
	b := table.NewBuilder()
	field[string](table, "pay.Note").Set(b, "cash")
	field[record.Record](table, "pay.Card").Clear(b)
	equal(t, finish(table, b), `{"pay_type":"Note","pay":"cash"}`)
	field[string](table, "pay.Note").Clear(b)
	equal(t, finish(table, b), `{}`)
}

func TestUnionsTakeRecords(t *testing.T) {
	table := all.Root()
	b, card := table.NewBuilder(), open(must(all.Table("Card")), `{"last4":1}`)
	field[record.Record](table, "pay").Set(b, card)
	vector[record.Record](table, "pays").Set(b, []record.Record{{}, card})
	vector[record.Record](table, "pays.Spare").Append(b, card)
	const want = `{"pay_type":"Card","pay":{"last4":1},"pays_type":["NONE","Card","Spare"],"pays":[null,{"last4":1},{"last4":1}]}`
	equal(t, finish(table, b), want)
	equal(t, jsonOf(open(table, want)), want)
}

func TestVectorsAreSortedByKey(t *testing.T) {
	for _, tt := range []struct{ element, given, want string }{
		{`table E { k: string (key); }`, `{"k":"b"},{"k":"ab"},{"k":""}`, `{"k":""},{"k":"ab"},{"k":"b"}`},
		{`table E { k: short = 5 (key); }`, `{"k":9},{},{"k":-3}`, `{"k":-3},{"k":5},{"k":9}`},
		{`table E { k: ubyte (key); n: int; }`, `{"k":200},{"k":1,"n":2},{"k":1,"n":1}`, `{"k":1,"n":2},{"k":1,"n":1},{"k":200}`},
		{`struct E { n: byte; k: float (key); }`, `{"n":1,"k":-1},{"n":2,"k":-2}`, `{"n":2,"k":-2.0},{"n":1,"k":-1.0}`},
		{`struct K { a: [int:2]; } table E { k: K (key); }`, `{"k":{"a":[1,2]}},{"k":{"a":[1,-2]}}`, `{"k":{"a":[1,-2]}},{"k":{"a":[1,2]}}`},
	} {
		equal(t, jsonOf(open(tableT(tt.element+` table T { v: [E]; }`), `{"v":[`+tt.given+`]}`)), `{"v":[`+tt.want+`]}`)
	}
}

func TestAddInsideAdd(t *testing.T) {
	table := all.Root()
	b, points := table.NewBuilder(), vector[record.Record](table, "points")
	x := field[int16](must(open(table, allJSON).Get("point")).(record.Record).Table(), "x")
	points.Add(b, func(first *record.Builder) {
		field[string](table, "text").Set(b, "makes the vector move")
		points.Add(b, func(second *record.Builder) { x.Set(second, 2) })
		x.Set(first, 1)
	})
	equal(t, finish(table, b), `{"text":"makes the vector move","points":[{"x":1,"y":0.0},{"x":2,"y":0.0}]}`)
}

func TestEditRefusesToLoseWhatALaterSchemaAdded(t *testing.T) {
	older := tableT(`enum E : byte { X } table A { n: int; } union U { A } table T { e: E; a: [A]; u: U; us: [U]; }`)
	newer := tableT(`enum E : byte { X, Y } table A { n: int; m: int; } table B {} union U { A, B } table T { e: E; a: [A]; u: U; us: [U]; s: string; }`)
	for _, tt := range []struct{ stored, fault, dropped string }{
		{`{"e":"Y"}`, "", `{"e":1}`},
		{`{"s":""}`, "this T has fields that are unknown", `{}`},
		{`{"a":[{},{"n":1,"m":2}]}`, "field a[1]: this A has fields", `{"a":[{},{"n":1}]}`},
		{`{"u_type":"B","u":{}}`, "field u: member 2 of U", `{}`},
		{`{"us_type":["A","B"],"us":[{},{}]}`, "field us[1]: member 2 of U", `{"us_type":["A","NONE"],"us":[{},null]}`},
	} {
		b := older.NewBuilder()
		b.Edit(must(older.Open(encode(newer, tt.stored))))
		err := errOf(b.Finish(nil))
		if equal(t, isUnknown(err), tt.fault != ""); err != nil {
			fails(t, err, tt.fault)
		}
		equal(t, finish(older, b, record.DropUnknown), tt.dropped)
	}
}

func TestBuilderFaults(t *testing.T) {
	table, item := all.Root(), must(all.Table("Item"))
	items, points := vector[record.Record](table, "items"), vector[record.Record](table, "points")
	tableOfAnotherParse := must(record.ParseSchema(os.DirFS("testdata"), "all.fbs")).Root()
	for want, misuse := range map[string]func(*record.Builder){
		"field item.name: it is required":     func(b *record.Builder) { field[int32](table, "item.count").Set(b, 2) },
		"field items[0].name: it is required": func(b *record.Builder) { items.Add(b, func(*record.Builder) {}) },
		"field more: the string is not UTF-8": func(b *record.Builder) {
			b.Edit(open(table, `{"text":"a"}`))
			field[string](table, "more").Set(b, "\xc3")
		},
		"field texts[1]: the string is not UTF-8": func(b *record.Builder) { vector[string](table, "texts").Set(b, []string{"", "\xff"}) },
		`"Pink" is not in test.Colour`:            func(b *record.Builder) { field[string](table, "colour").Set(b, "Pink") },
		"longs has only 0 elements":               func(b *record.Builder) { field[int64](table, "longs[0]").Set(b, 1) },
		"want 3 elements, found 1":                func(b *record.Builder) { vector[uint8](table, "box.code").Set(b, []byte{1}) },
		"fixed length":                            func(b *record.Builder) { vector[uint8](table, "box.code").Append(b, 1) },
		"cannot be cleared":                       func(b *record.Builder) { field[int16](table, "point.x").Clear(b) },
		"follows from its value":                  func(b *record.Builder) { field[uint8](table, "pay_type").Set(b, 1) },
		"handle is of another table":              func(b *record.Builder) { field[int32](item, "count").Set(b, 2) },
		"parse the schema once":                   func(b *record.Builder) { field[int32](tableOfAnotherParse, "i32").Set(b, 2) },
		"removed while Add":                       func(b *record.Builder) { points.Add(b, func(*record.Builder) { points.Clear(b) }) },
		"zero handle":                             func(b *record.Builder) { record.Handle[int32]{}.Set(b, 2) },
		"want test.All, found test.Item":          func(b *record.Builder) { b.Edit(open(item, `{"name":""}`)) },
		"test.All is not a member":                func(b *record.Builder) { field[record.Record](table, "pay").Set(b, open(table, `{}`)) },
		"Add takes a table":                       func(b *record.Builder) { vector[int64](table, "longs").Add(b, nil) },
		"while Add is filling":                    func(b *record.Builder) { items.Add(b, (*record.Builder).Reset) },
		"takes over 256 MiB":                      func(b *record.Builder) { field[[]byte](table, "data").Set(b, make([]byte, 256<<20)) },
	} {
		b := table.NewBuilder()
		misuse(b)
		dst := []byte("kept")
		got, err := b.Finish(dst[:1])
		fails(t, err, want)
		equal(t, string(got)+string(dst), "kkept")
		b.Reset()
		equal(t, finish(table, b), `{}`)
	}
	fails(t, errOf(new(record.Builder).Finish(nil)), "no table")
}

func TestABuilderThatIsNeverResetStaysSmall(t *testing.T) {
	table := all.Root()
	b, data, big := table.NewBuilder(), field[[]byte](table, "data"), bytes.Repeat([]byte{1}, 1<<20)
	field[string](table, "text").Set(b, "stays")
	var buf []byte
	for range 300 { // more in all than a builder may hold
		data.Set(b, big)
		buf = must(b.Finish(buf[:0]))
	}
	equal(t, field[string](table, "text").Get(must(table.Open(buf))), "stays")
}
