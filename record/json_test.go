package record_test

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/record"
)

func TestJSONIsReadInEverySpelling(t *testing.T) {
	for text, want := range map[string]string{
		allJSON:                                             allJSON,
		"\ufeff {\r\n\t\"i8\" : 1 } \n":                     `{"i8":1}`,
		`{"text":null,"maybe":null,"i8":0}`:                 `{}`,
		`{"$schema":"x","i\u0038":1}`:                       `{"i8":1}`,
		`{"b":1,"i8":"-0x10","u64":"18446744073709551615"}`: `{"b":true,"i8":-16,"u64":18446744073709551615}`,
		`{"f32":"-inf","f64":NaN}`:                          `{"f32":"-inf","f64":"nan"}`,
		`{"f32":1e38,"f64":-0.0}`:                           `{"f32":1e+38,"f64":-0.0}`,
		`{"colour":-1,"perks":3}`:                           `{"colour":"Red","perks":"Fast Cheap"}`,
		`{"colour":3,"perks":4}`:                            `{"colour":3,"perks":4}`,
		`{"colour":"test.Colour.Green"}`:                    `{"colour":"Green"}`,
		`{"text":"\ud83d\udeb2\/\b\u007f\u2028"}`:           `{"text":"🚲/\u0008\u007f\u2028"}`,
		`{"pay":{"x":1,"y":2},"i8":1,"pay_type":4}`:         `{"i8":1,"pay_type":"Point","pay":{"x":1,"y":2.0}}`,
		`{"pay_type":"NONE","pay":null}`:                    `{}`,
	} {
		equal(t, jsonOf(open(all.Root(), text)), want)
	}
}

func TestJSONFaultsNameTheField(t *testing.T) {
	for text, want := range map[string]string{
		``:                                "want an object, found the end",
		`[]`:                              "want an object, found an array",
		`{} {}`:                           "nothing after the object",
		`{i8:1}`:                          "a key in double quotes",
		`{"i8":1,}`:                       "a key in double quotes",
		"{\x00}\x00":                      "UTF-16",
		`{"i8":128}`:                      `field i8: "128" overflows int8, which holds -128 to 127`,
		`{"u8":-1}`:                       `field u8: "-1" overflows uint8`,
		`{"i64":9223372036854775808}`:     "field i64: \"9223372036854775808\" overflows",
		`{"u64":18446744073709551616}`:    "field u64: \"18446744073709551616\" overflows",
		`{"f32":1e39}`:                    `field f32: "1e39" overflows float32`,
		`{"i32":1.5}`:                     "field i32: want a whole number",
		`{"i32":true}`:                    "field i32: want a whole number",
		`{"i32":01}`:                      "field i32: want int32",
		`{"i32":[]}`:                      "field i32: want int32, found an array",
		`{"f64":"1_0"}`:                   "field f64: want a number",
		`{"b":2}`:                         "field b: want true or false",
		`{"text":1}`:                      "field text: want a string, found the number 1",
		`{"text":"\ud83d"}`:               "field text: the string holds \\ud83d",
		`{"text":"\x41"}`:                 "field text: the string has a bad escape",
		"{\"text\":\"\xff\"}":             "field text: the string is not UTF-8",
		`{"i8":1,"i8":1}`:                 "field i8: it is given twice",
		`{"Text":""}`:                     `"Text" is unknown to this schema; test.All has "text"`,
		`{"colour":"Pink"}`:               "field colour: \"Pink\" is not in test.Colour, which has Green, Blue, Red",
		`{"colour":" Red"}`:               `field colour: " Red" is not in`,
		`{"perks":"Fast Slow"}`:           `field perks: "Slow" is not in`,
		`{"point":{"x":1}}`:               "field point.y: it is missing",
		`{"box":{"code":[1,2,3,4]}}`:      "field box.code: want 3 elements, found 4",
		`{"longs":[1,null]}`:              "field longs[1]: want a whole number",
		`{"children":[{},{"item":{}}]}`:   "field children[1].item.name: it is required",
		`{"pay":{}}`:                      `field pay: it needs "pay_type"`,
		`{"pay_type":"NONE","pay":{}}`:    "pay_type says NONE",
		`{"pay_type":9,"pay":{}}`:         "member 9 of test.Pay is unknown",
		`{"pays_type":[1],"pays":[]}`:     "differ in length",
		`{"pays_type":[1],"pays":[null]}`: "field pays[0]: it has no value",

		`{"pay":` + strings.Repeat("[", 1e5): "nested over 256 deep",
	} {
		got, err := all.Root().AppendFromJSON([]byte("kept"), []byte(text))
		fails(t, err, want)
		equal(t, string(got), "kept")
	}
}

func TestFloatsStayExact(t *testing.T) {
	table := all.Root()
	b, single, double := table.NewBuilder(), field[float32](table, "f32"), field[float64](table, "f64")
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 4000 {
		x, y := math.Float32frombits(random.Uint32()>>(i%32)), math.Float64frombits(random.Uint64()>>(i%64))
		if math.IsNaN(float64(x)) || math.IsNaN(y) {
			continue
		}
		single.Set(b, x)
		double.Set(b, y)
		text := finish(table, b)
		if r := open(table, text); single.Get(r) != x || double.Get(r) != y || !json.Valid([]byte(text)) {
			t.Fatalf("%g and %g became %s", x, y, jsonOf(r))
		}
	}
}

func TestTwoFieldsOfOneUnion(t *testing.T) {
	table := tableT(`table A { n: int; } union U { A, S: string } table T { x: U; y: U; }`)
	equal(t, jsonOf(open(table, `{"y_type":"S","x":{"n":1},"x_type":"A","y":"s"}`)), `{"x_type":"A","x":{"n":1},"y_type":"S","y":"s"}`)
}

func TestHashedFieldsTakeOnlyNumbers(t *testing.T) {
	table := tableT(`table T { id: uint (hash: "fnv1_32"); }`)
	equal(t, jsonOf(open(table, `{"id":7}`)), `{"id":7}`)
	fails(t, errOf(table.AppendFromJSON(nil, []byte(`{"id":"7"}`))), "field id: hashing a string is not supported")
}

func TestJSONOfForeignBytesIsValid(t *testing.T) {
	buf := encode(all.Root(), `{"text":"a??"}`)
	copy(buf[bytes.IndexByte(buf, '?'):], "\xff\x00")
	equal(t, jsonOf(must(all.Root().Open(buf))), "{\"text\":\"a\ufffd\\u0000\"}")
	equal(t, jsonOf(record.Record{}), "null")
}

func FuzzAppendFromJSON(f *testing.F) {
	for _, text := range []string{allJSON, `{"pay":"\u00e9","pay_type":3,"f32":"nan"}`, `{"x":[{"y":null}],"pays":[null],"pays_type":[7]}`} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		table := all.Root()
		buf, err := table.AppendFromJSON(nil, text, record.DropUnknown)
		if err != nil {
			return
		}
		lower := bytes.ToLower(text)
		isLoose := bytes.Contains(lower, []byte("nan")) || bytes.Contains(lower, []byte("inf"))
		if !isLoose && !json.Valid(bytes.TrimPrefix(text, []byte("\ufeff"))) {
			t.Fatalf("accepted %q", text)
		}
		equal(t, encode(table, jsonOf(must(table.Open(buf)))), buf)
	})
}
