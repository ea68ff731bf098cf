package record_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/evenkeel-go/evenkeel/record"
)

func isUnknown(err error) bool { return errors.Is(err, record.ErrUnknown) }

func checkTruncations(t *testing.T, table *record.Table, buf []byte) {
	t.Helper()
	want := jsonOf(must(table.Open(buf)))
	for n := len(buf) - 1; n >= 0; n-- {
		if r, err := table.Open(buf[:n:n]); err == nil && jsonOf(r) != want {
			t.Fatalf("cut from %d bytes to %d, it reads %s", len(buf), n, jsonOf(r))
		}
		if n < len(buf)-2048 {
			n -= n / 64 // a large record is cut at every byte only near its end
		}
	}
}

func TestTruncations(t *testing.T) {
	checkTruncations(t, all.Root(), encode(all.Root(), allJSON))
	for key, v := range decodeJSON([]byte(allJSON)).(map[string]any) {
		if !strings.HasPrefix(key, "pay") { // so that each kind of field comes last
			checkTruncations(t, all.Root(), encode(all.Root(), string(tagsFirst(map[string]any{key: v}))))
		}
	}
}

// readEverything does all that can be done with a buffer, if Open accepts it.
func readEverything(t *testing.T, buf []byte) (accepted bool) {
	t.Helper()
	table := all.Root()
	r, err := table.Open(buf)
	if err != nil {
		return false
	}
	text := r.AppendJSON(nil)
	if !json.Valid(text) || !utf8.Valid(text) {
		t.Fatalf("invalid JSON: %s", text)
	}
	for _, f := range table.Fields() {
		if _, err := r.Get(f.Name); err != nil && !f.Deprecated {
			t.Fatal(err)
		}
	}
	b := table.NewBuilder()
	if len(text) < 4096 {
		transcriber{rand.New(rand.NewPCG(1, 2)), r, b}.fields("", table)
	}
	b.Edit(r)
	if again, err := b.Finish(nil, record.DropUnknown); err == nil {
		must(table.Open(again))
	}
	return true
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	whole, accepted, tried := encode(all.Root(), allJSON), 0, 0
	for at := range whole {
		for _, flip := range []byte{4, 0xff} {
			buf := bytes.Clone(whole)
			buf[at] ^= flip
			if tried++; readEverything(t, buf) {
				accepted++
			}
		}
	}
	if accepted < tried/4 || accepted > tried*3/4 {
		t.Errorf("accepted %d of %d", accepted, tried)
	}
}

func FuzzOpen(f *testing.F) {
	for _, text := range []string{allJSON, `{}`, `{"text":"a"}`, `{"pays_type":["Note"],"pays":["a"]}`, `{"children":[{"next":{}}]}`} {
		f.Add(encode(all.Root(), text))
	}
	f.Fuzz(func(t *testing.T, buf []byte) { readEverything(t, buf) })
}

func words(values ...int) (buf []byte) {
	for _, v := range values {
		buf = binary.LittleEndian.AppendUint32(buf, uint32(v))
	}
	return buf
}

// pair is two uint16 in a word.
func pair(first, second int) int { return first | second<<16 }

// chain returns tables whose two fields both point at the next.
func chain(length int) []byte {
	buf := words(16, pair(8, 12), pair(4, 8), pair(4, 4))
	for range length - 1 {
		buf = append(buf, words(len(buf)-4, 8, 4)...)
	}
	return append(buf, words(len(buf)-12)...)
}

func TestSharingIsBounded(t *testing.T) {
	tree := tableT(`table T { left: T; right: T; }`)
	equal(t, jsonOf(must(tree.Open(chain(2)))), `{"left":{},"right":{}}`)
	fails(t, errOf(tree.Open(chain(60))), "shares so much")

	name := strings.Repeat("n", 250)
	for _, table := range []*record.Table{tree, tableT("table T { " + name + "a: T; " + name + "b: T; }")} {
		longest := 0
		for length := 1; length < 60; length++ {
			if r, err := table.Open(chain(length)); err == nil {
				longest = len(r.AppendJSON(nil))
			}
		}
		if longest == 0 || longest > 40<<20 {
			t.Errorf("under a kilobyte prints as %d bytes", longest)
		}
	}

	const n = 10_000 // elements that all point at one string of n bytes
	buf := words(12, pair(6, 8), 4, 8, 4, n)
	for i := range n {
		buf = append(buf, words(4*(n-i))...)
	}
	buf = append(append(buf, words(n)...), make([]byte, n+1)...)
	fails(t, errOf(tableT(`table T { texts: [string]; }`).Open(buf)), "shares so much")
}

func TestSharingOfWideTablesIsBounded(t *testing.T) {
	var fields strings.Builder
	for i := range 8000 {
		fmt.Fprintf(&fields, "f%d: int;", i)
	}
	wide := tableT(`table T { left: T; right: T;` + fields.String() + `}`)
	equal(t, strings.Count(jsonOf(must(wide.Open(chain(11)))), "{"), 1<<11-1)
	fails(t, errOf(wide.Open(chain(12))), "shares so much")

	keyed := tableT(`table T { left: T; right: T; other: int; k: int = 7 (key); }`)
	equal(t, jsonOf(must(keyed.Open(chain(2)))), `{"left":{"k":7},"right":{"k":7},"k":7}`)
}

func TestDepthIsBounded(t *testing.T) {
	list := tableT(`table T { next: T; }`)
	nested := func(depth int) string {
		return strings.Repeat(`{"next":`, depth-1) + "{}" + strings.Repeat("}", depth-1)
	}
	equal(t, jsonOf(must(list.Open(chain(64)))), nested(64))
	fails(t, errOf(list.Open(chain(65))), "nested over 64 deep")
	fails(t, errOf(list.AppendFromJSON(nil, []byte(nested(65)))), "nested over 64 deep")

	b := list.NewBuilder()
	field[record.Record](list, "next").Set(b, open(list, nested(64)))
	fails(t, errOf(b.Finish(nil)), "nested over 64 deep")
}

func TestLargeRecordsThatShareNothingAreAccepted(t *testing.T) {
	table := all.Root()
	b, children := table.NewBuilder(), vector[record.Record](table, "children")
	field[[]byte](table, "data").Set(b, make([]byte, 20<<20))
	children.Set(b, make([]record.Record, 50_000))
	equal(t, children.Len(must(table.Open(must(b.Finish(nil))))), 50_000)
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	const text, required = `table T { s: string; }`, `table T { s: string (required); }`
	for _, tt := range []struct {
		schema string
		buf    []byte
		want   string
	}{
		{text, nil, "only 0 bytes"},
		{text, words(0, 0), "outside the buffer"},
		{text, words(4, 100), "outside the buffer"},
		{text, words(8, pair(5, 4), 4), "vtable is damaged"},
		{text, words(12, pair(6, 8), 4, 8, -4), "field s: it lies outside"},
		{text, words(12, pair(6, 8), 4, 8, 4, -1, 0), "field s: it lies outside"},
		{text, words(12, pair(6, 8), 4, 8, 4, 1, -1), "field s: the string has no NUL"},
		{required, words(8, pair(4, 4), 4), "field s: it is required"},
		{text + `root_type T; file_identifier "ABCD";`, encode(all.Root(), `{}`), `is "TEST", where the schema has "ABCD"`},
		{
			`table A {} union U { A } table T { u: [U]; }`,
			encode(tableT(`table A {} table T { tags: [ubyte]; u: [A]; }`), `{"tags":[1],"u":[{},{}]}`), "differ in length",
		},
	} {
		fails(t, errOf(tableT(tt.schema).Open(tt.buf)), tt.want)
	}
	fails(t, errOf(must(parse(text)).Root().Open(words(8, pair(4, 4), 4))), "no root_type")
}
