package rawjson

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

var marked = regexp.MustCompile("\uFFFD[0-9A-F]{2}")

// unmark is what the manual tells users to do, to have the bytes back.
func unmark(text string) string {
	return marked.ReplaceAllStringFunc(text, func(m string) string {
		b, _ := hex.DecodeString(m[len(mark):])
		return string(b)
	})
}

func checkString(t rapid.TB, sent []byte) {
	quoted := AppendString(nil, sent)
	var text string
	if err := json.Unmarshal(quoted, &text); err != nil || !utf8.Valid(quoted) || unmark(text) != string(sent) {
		t.Fatalf("%q became %s, which is %q: %v", sent, quoted, unmark(text), err)
	}
	if bare := AppendUTF8(nil, sent); string(bare) != text || !bytes.Equal(AppendQuoted(nil, bare), quoted) {
		t.Fatalf("%q is %q bare, and %s in quotes", sent, bare, quoted)
	}
}

func TestAnyBytesCanBeHadBack(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"plain ascii", "a", "E", "9", `"`, `\`, "\n", "\x00", "\x1f", "\x7f", "é", "😀", "\uFFFD", "\xff", "\xef", "\xbf", "\xbd", "\xed\xa0\x80"})
	rapid.Check(t, func(t *rapid.T) {
		checkString(t, []byte(strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")))
	})
}

func FuzzString(f *testing.F) {
	f.Add([]byte("caf\xe9 \uFFFDE9"))
	f.Fuzz(func(t *testing.T, sent []byte) { checkString(t, sent) })
}

func TestClean(t *testing.T) {
	for sent, want := range map[string]string{
		"{\n  \"a b\": [1.0, 2e400],\r\n\t\"a b\": 12345678901234567890 }": `{"a b":[1.0,2e400],"a b":12345678901234567890}`,
		`"\u00e9\/\ud83d\ude00\n"`: `"é/😀\n"`,
		"\"caf\xe9\"":              "\"caf\uFFFDE9\"",
		`"cut \ud83d"`:             "\"cut \uFFFDED\uFFFDA0\uFFFDBD\"",
		`"\ufffd stays"`:           "\"\uFFFD stays\"",
	} {
		if got := new(Cleaner).Append(nil, []byte(sent)); string(got) != want {
			t.Errorf("%q became %q, want %q", sent, got, want)
		}
	}
}

func TestFaultsSayWhere(t *testing.T) {
	for sent, want := range map[string]string{
		`{"a":1,}`:                   `byte 8, where it has "}"`,
		`{"a":1} x`:                  `byte 9, where it has "x"`,
		`{"a":"\x"}`:                 "byte 7",
		`{"a":`:                      "ends too soon",
		strings.Repeat("[", 500_000): "nested over 64 deep, at byte 65",
	} {
		if _, err := Whole([]byte(sent)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", sent, err, want)
		}
	}
}

func decode(t *testing.T, text []byte) (v any) {
	d := json.NewDecoder(bytes.NewReader(text))
	if d.UseNumber(); d.Decode(&v) != nil {
		t.Fatalf("%q is not JSON", text)
	}
	return v
}

// walk decodes a value with this package's iterators.
func walk(t *testing.T, value []byte) any {
	switch {
	case IsObject(value):
		object := map[string]any{}
		for name, member := range Members(value) {
			object[string(AppendText(nil, name))] = walk(t, member)
		}
		return object
	case IsArray(value):
		array := []any{}
		for item := range Items(value) {
			array = append(array, walk(t, item))
		}
		return array
	case value[0] == '"':
		return string(AppendText(nil, value))
	}
	return decode(t, value)
}

func FuzzAgainstEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		` {"a" : [1, -0.5e+3, true, null, {}, [ ]], "b\u0062\"": "\ud83d\ude00 long enough for a word"} `,
		"", "-", "01", "1.", "1e", "[1,]", "[1 2]", `{"a"}`, `{1:2}`, "tru", "\"\t\"", `"\u12"`, `"\`, "\"\xff\"", "[]\x00",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		value, err := Whole(text)
		if fault, ok := errors.AsType[*syntaxError](err); ok && fault.tooDeep {
			return
		}
		if (err == nil) != json.Valid(text) {
			t.Fatalf("%q: got %v", text, err)
		} else if err != nil {
			return
		}
		clean := new(Cleaner).Append(nil, value)
		if !utf8.Valid(clean) || bytes.ContainsAny(clean, "\r\n") || !reflect.DeepEqual(walk(t, clean), decode(t, clean)) {
			t.Fatalf("%q became %q", text, clean)
		}
		if !bytes.Contains(clean, []byte(mark)) && !reflect.DeepEqual(walk(t, value), decode(t, clean)) {
			t.Fatalf("%q changed, to %q", text, clean)
		}
	})
}
