package graphql

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

func (v *value) plain() any {
	switch {
	case v.isObject():
		members := map[string]any{}
		for _, item := range v.items {
			members[item.name] = v.member(item.name).plain()
		}
		return members
	case v.isList():
		items := []any{}
		for _, item := range v.items {
			items = append(items, item.plain())
		}
		return items
	case v.isString():
		return v.String()
	case v.isNumber():
		return json.Number(v.text)
	case v.isBoolean():
		return v.starts('t')
	}
	return nil
}

func FuzzJSON(f *testing.F) {
	f.Add(` {"a" : [1, -2.5e3,true ,null,{}, []], "b\"\\":"\u00e9\\", "a":false} `)
	for text := range strings.FieldsSeq(`7 -0.1E+2 01 1. - .5 1e [1,] [,1] {"a"} {"a":1,} {1:2} "\x" "\u12g4" "\ "a tru nulls [} {}{}`) {
		f.Add(text)
	}
	f.Add("\"\t\"")
	f.Add("1\x00")
	f.Add("")
	f.Fuzz(func(t *testing.T, text string) {
		v := parseJSON([]byte(text))
		if (v != nil) != json.Valid([]byte(text)) {
			t.Fatalf("%q is taken: %t", text, v != nil)
		} else if v == nil {
			return
		}
		var want any
		decoder := json.NewDecoder(strings.NewReader(strings.ToValidUTF8(text, "\ufffd")))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil || !reflect.DeepEqual(v.plain(), want) {
			t.Errorf("got %#v, want %#v, %v", v.plain(), want, err)
		}
	})
}

func FuzzTemplate(f *testing.F) {
	f.Add("/a/{args.b|parent.c.0}/{{{header.x-y}}}")
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, _ := parseTemplate(text); len(parsed.literals) != len(parsed.placeholders)+1 {
			t.Errorf("got %+v", parsed)
		}
	})
}
