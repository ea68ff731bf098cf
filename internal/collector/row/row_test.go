package row

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func load(t *testing.T, fields string) (*Schema, error) {
	return Load(filepath.Join(testenv.Folder(t, map[string]string{
		"row.fbs":   `include "types.fbs"; table Row { ` + fields + ` } root_type Row;`,
		"types.fbs": "enum Size: byte { Small, Large } table Item { id: int; next: Item; } table Query { tags: [string]; n: int; text: string; } union Thing { Item } struct Point { x: float; y: float; }",
	}), "row.fbs"))
}

func TestRows(t *testing.T) {
	for _, tt := range []struct{ fields, data, want string }{
		{"source: string; ip: string; received_at: long;", `{"source":"forged","other":1}`, `{"source":"events","ip":null,"received_at":1000000}`},
		{"received_at: string; data: string;", `{"a":"b"}`, `{"received_at":"1970-01-01T00:00:01.000000Z","data":"{\"a\":\"b\"}"}`},
		{"data: Item;", `{"id":1,"next":{"id":2}}`, `{"data":{"id":1,"next":{"id":2}}}`},
		{"a: int = 5; b: int = null; c: bool; d: double; old: int (deprecated);", `{"c":"true","d":"inf"}`, `{"a":5,"b":null,"c":true,"d":"inf"}`},
		{"size: Size; sizes: [Size]; none: [int];", `{"sizes":["Large",0]}`, `{"size":"Small","sizes":["Large","Small"],"none":null}`},
		{"at: Point; thing: Thing;", `{"at":{"x":0.1,"y":2},"thing_type":"Item","thing":{"id":3}}`, `{"at":{"x":0.1,"y":2},"thing":{"Item":{"id":3}}}`},
		{"one: [int]; two: [string]; n: int;", `one=1&two=a&two=b&n=2`, `{"one":[1],"two":["a","b"],"n":2}`},
		{"data: Query; n: int = 5;", `tags=a&n=&text=`, `{"data":{"tags":["a"],"n":0,"text":""},"n":5}`},
		{"size: Size = Large; item: Item;", `size=&item=`, `{"size":"Large","item":null}`},
		{"n: ubyte;", `{"n":-1}`, "the event does not fit the schema: field n"},
		{"name: string (required);", `{}`, "the event does not fit the schema"},
	} {
		s, err := load(t, tt.fields)
		if err != nil {
			t.Fatal(err)
		}
		var got string
		r := &event.Request{Time: time.Unix(1, 0), Body: []byte(tt.data)}
		if tt.data[0] == '{' {
			r.Layout = event.Object
		}
		for e := range new(event.Splitter).Events(r) {
			row, err := s.AppendJSON(nil, e)
			if got = string(row); err != nil {
				got = err.Error()
			}
		}
		if !strings.HasPrefix(got, tt.want) {
			t.Errorf("%s\n got %s\nwant %s", tt.fields, got, tt.want)
		}
	}
}

func TestSchemasThatNoEventCouldFit(t *testing.T) {
	for fields, want := range map[string]string{"id: long;": "declare data as a table", "": "no fields", "a: nothing;": "row.fbs"} {
		if _, err := load(t, fields); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fields, err, want)
		}
	}
}
