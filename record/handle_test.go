package record_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
	"github.com/evenkeel-go/evenkeel/record"
)

// reads holds a handle to its value in a full record and in an empty one.
func reads[T record.Value](t *testing.T, path string, stored, absent T) {
	t.Helper()
	t.Run(path, func(t *testing.T) {
		h, full, empty := field[T](all.Root(), path), open(all.Root(), allJSON), open(all.Root(), `{}`)
		equal(t, []T{h.Get(full), h.Get(empty)}, []T{stored, absent})
		equal(t, []bool{h.Has(full), h.Has(empty)}, []bool{true, false})
	})
}

func TestHandlesRead(t *testing.T) {
	type cents int64
	reads(t, "b", true, false)
	reads[int8](t, "i8", -128, 0)
	reads[int16](t, "i16", -32768, 0)
	reads[int32](t, "i32", -1<<31, 7)
	reads[cents](t, "i64", -1<<63, 0)
	reads[uint8](t, "u8", 255, 0)
	reads[uint16](t, "u16", 65535, 0)
	reads[uint32](t, "u32", 1<<32-1, 0)
	reads[uint64](t, "u64", 1<<64-1, 0)
	reads[float32](t, "f32", 0.1, 1.5)
	reads(t, "f64", 1e-9, 0)
	reads[int32](t, "maybe", 0, 0)
	reads(t, "text", "vélo \"8\"\n", "")
	reads(t, "more", "", "")
	reads(t, "data", []byte{0, 255}, nil)
	reads[int8](t, "colour", -1, 5)
	reads(t, "colour", "Red", "Blue")
	reads[uint16](t, "perks", 513, 0)
	reads(t, "point.y", 2.5, 0)
	reads[int16](t, "box.corners[1].x", 5, 0)
	reads[uint8](t, "box.code[2]", 9, 0)
	reads[int32](t, "item.count", 2, 1)
	reads[int64](t, "next.i64", 1<<53+1, 0)
	reads(t, "pay_type", "Spare", "NONE")
	reads[uint16](t, "pay.Spare.last4", 4242, 0)
	reads(t, "items[1].name", "b", "")
	reads(t, "pays[1].Note", "cash", "")
	reads(t, "pays[2].Point.y", 0.5, 0)

	r := open(all.Root(), allJSON)
	equal(t, field[uint16](all.Root(), "pay.Card.last4").Has(r), false)
	equal(t, field[int64](all.Root(), "longs[3]").Has(r), false)
	equal(t, field[record.Record](all.Root(), "pay").Get(r).Table().Name(), "test.Card")
}

func TestVectorsRead(t *testing.T) {
	r, longs := open(all.Root(), allJSON), vector[int64](all.Root(), "longs")
	equal(t, []int64{longs.At(r, -1), longs.At(r, 0), longs.At(r, 1), longs.At(r, 3)}, []int64{0, 1, -2, 0})
	equal(t, vector[string](all.Root(), "colours").At(r, 1), "Blue")
	equal(t, vector[uint8](all.Root(), "box.code").Len(r), 3)
	var notes []string
	for _, note := range vector[string](all.Root(), "pays.Note").All(r) {
		notes = append(notes, note)
	}
	equal(t, notes, []string{"", "cash", ""})
	equal(t, longs.Has(open(all.Root(), `{"longs":[]}`)), true)
}

func TestGetByName(t *testing.T) {
	full, empty := open(all.Root(), allJSON), open(all.Root(), `{}`)
	for path, want := range map[string][2]any{
		"i32":             {int32(-1 << 31), int32(7)},
		"maybe":           {int32(0), nil},
		"more":            {"", nil},
		"colour":          {int8(-1), int8(5)},
		"data":            {[]byte{0, 255}, nil},
		"texts":           {[]any{"a", "", "ü"}, nil},
		"item.name":       {"lamp", nil},
		"points[0].y":     {1.0, 0.0},
		"pay.Spare.last4": {uint16(4242), uint16(0)},
		"pays.Note":       {[]any{nil, "cash", nil}, nil},
	} {
		equal(t, [2]any{must(full.Get(path)), must(empty.Get(path))}, want)
	}
	equal(t, jsonOf(must(full.Get("point")).(record.Record)), `{"x":1,"y":2.5}`)
	fails(t, errOf(record.Record{}.Get("a")), "zero Record")
}

func TestBadPaths(t *testing.T) {
	table := all.Root()
	for path, want := range map[string]string{
		"":            "no such field",
		"I_64":        `test.All has "i64"`,
		"i32":         "its Go type is int32, not int64",
		"gone":        "deprecated",
		"longs":       "use record.Vector",
		"item":        "its Go type is record.Record",
		"i64.x":       "has no fields",
		"i64[0]":      "has no elements",
		"longs[-1]":   "whole number in brackets",
		"box.code[3]": "only 3 elements",
		"items.count": "as in items[0]",
		"pay.last4":   "which has NONE, Card, Spare, Note, Point",
		"pay.NONE":    "holds nothing",
		"pays.Card.x": "as in pays[0]",
	} {
		fails(t, errOf(record.Field[int64](table, path)), want)
	}
	fails(t, errOf(record.Vector[int64](table, "i64")), "use record.Field")
	fails(t, errOf(record.Vector[int32](table, "longs")), "an element: its Go type is int64")
	fails(t, errOf(record.Field[int64](nil, "i64")), "no root_type")
	if err := errOf(record.Field[int64](table, "nothing")); !errors.Is(err, record.ErrUnknown) {
		t.Error(err)
	}
}

func TestAnotherTablesHandleReadsZero(t *testing.T) {
	full := open(all.Root(), allJSON)
	others := []record.Record{
		{}, open(tableT(`table T { a: long; b: long; }`), `{"a":-1,"b":-1}`),
		must(full.Get("item")).(record.Record), must(full.Get("point")).(record.Record),
	}
	for _, r := range others {
		equal(t, field[int32](all.Root(), "i32").Get(r), 0)
		equal(t, field[string](all.Root(), "text").Get(r), "")
		equal(t, field[string](all.Root(), "item.name").Has(r), false)
		equal(t, vector[int64](all.Root(), "longs").Len(r), 0)
	}
	equal(t, record.Handle[string]{}.Get(full), "")
	equal(t, record.VectorHandle[string]{}.At(full, 0), "")
}

func TestBorrowsItsBuffer(t *testing.T) {
	buf := encode(all.Root(), `{"text":"old"}`)
	text := field[string](all.Root(), "text").Get(must(all.Root().Open(buf)))
	copy(buf[strings.Index(string(buf), "old"):], "new")
	equal(t, text, "new")
}

func TestConcurrentUse(t *testing.T) {
	var group sync.WaitGroup
	name := field[string](all.Root(), "item.name")
	for range 4 {
		group.Go(func() {
			for range 100 {
				r := open(all.Root(), allJSON)
				equal(t, name.Get(r)+jsonOf(r), "lamp"+allJSON)
			}
		})
	}
	group.Wait()
}

func TestAllocations(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector allocates, and empties pools")
	}
	table, item := all.Root(), must(all.Table("Item"))
	buf, text, b := encode(table, allJSON), []byte(allJSON), table.NewBuilder()
	r, tagsLast := must(table.Open(buf)), []byte(`{"pay":"x","pay_type":"Note","te\u0078t":"\u00e9","ranks":[{"place":2,"score":0},{"place":1,"score":0}]}`)
	id, title, data := field[int64](table, "i64"), field[string](table, "text"), field[[]byte](table, "data")
	colour, last4, next := field[string](table, "colour"), field[uint16](table, "pay.Spare.last4"), field[record.Record](table, "next")
	texts, items, name := vector[string](table, "texts"), vector[record.Record](table, "items"), field[string](item, "name")
	extraKey := []byte(`{"name":"a","x":[{"y":1}]}`)
	var out []byte
	var sum int
	for what, f := range map[string]func(){
		"open": func() { must(table.Open(buf)) },
		"read": func() {
			sum += int(id.Get(next.Get(r))) + len(title.Get(r)) + len(data.Get(r)) + len(colour.Get(r)) + int(last4.Get(r))
			for _, element := range items.All(r) {
				sum += len(name.Get(element))
			}
		},
		"build": func() {
			b.Reset()
			id.Set(b, 1)
			title.Set(b, "vélo")
			data.Set(b, buf)
			colour.Set(b, "Red")
			last4.Set(b, 2)
			next.Set(b, r)
			texts.Set(b, []string{"a", "b"})
			texts.Append(b, "c")
			for _, s := range []string{"z", "y"} {
				items.Add(b, func(b *record.Builder) { name.Set(b, s) })
			}
			out = must(b.Finish(out[:0], record.SizePrefixed))
		},
		"edit":           func() { b.Edit(r); out = must(b.Finish(out[:0])) },
		"to JSON":        func() { out = r.AppendJSON(out[:0]) },
		"from JSON":      func() { out = must(table.AppendFromJSON(out[:0], text)) },
		"from odd JSON":  func() { out = must(table.AppendFromJSON(out[:0], tagsLast)) },
		"dropping a key": func() { out = must(item.AppendFromJSON(out[:0], extraKey, record.DropUnknown)) },
	} {
		if n := testing.AllocsPerRun(100, f); n != 0 {
			t.Errorf("%s: %v allocations", what, n)
		}
	}
}
