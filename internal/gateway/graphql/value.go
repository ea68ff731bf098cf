package graphql

import (
	"encoding/json"
	"strconv"
	"strings"
	"unsafe"

	"github.com/evenkeel-go/evenkeel/internal/httpd"
)

// A value is a piece of JSON that keeps its text, so that most go from a back end
// to the client as they came. It never changes. A nil one is missing.
type value struct {
	name  string // if it is a member of an object
	text  string
	items []value
}

var noMembers = &value{text: "{}"}

// place tells apart the values of replies, and is the same for a value and its copies.
func (v *value) place() *byte { return unsafe.StringData(v.text) }

func (v *value) starts(c byte) bool { return v != nil && v.text[0] == c }

func (v *value) isNull() bool    { return v == nil || v.starts('n') }
func (v *value) isObject() bool  { return v.starts('{') }
func (v *value) isList() bool    { return v.starts('[') }
func (v *value) isString() bool  { return v.starts('"') }
func (v *value) isBoolean() bool { return v.starts('t') || v.starts('f') }
func (v *value) isNumber() bool  { return !v.isNull() && !v.isString() && v.text[0] <= '9' }
func (v *value) isScalar() bool  { return !v.isNull() && !v.isObject() && !v.isList() }

// String returns what a string says, or else the JSON.
func (v *value) String() (text string) {
	switch {
	case v == nil:
		return ""
	case !v.isString():
		return v.text
	case strings.IndexByte(v.text, '\\') < 0:
		return v.text[1 : len(v.text)-1]
	}
	return unescape(v.text)
}

func (v *value) json() string {
	if v == nil {
		return ""
	}
	return v.text
}

func unescape(quoted string) (text string) {
	_ = json.Unmarshal([]byte(quoted), &text) // or else it is not used
	return text
}

// member returns the last of that name, as most readers of JSON do.
func (v *value) member(name string) *value {
	if v.isObject() {
		for i := len(v.items) - 1; i >= 0; i-- {
			if v.items[i].name == name {
				return &v.items[i]
			}
		}
	}
	return nil
}

// A trail is the way to a part of a value, written such as data.items.0.
type trail []string

func trailOf(dotted string) trail {
	if dotted == "" {
		return trail{}
	}
	return strings.Split(dotted, ".")
}

func (v *value) at(t trail) *value {
	for _, name := range t {
		if !v.isList() {
			v = v.member(name)
		} else if i, err := strconv.ParseUint(name, 10, 31); err == nil && int(i) < len(v.items) {
			v = &v.items[i]
		} else {
			return nil
		}
	}
	return v
}

func (v *value) first() *value {
	if v == nil || len(v.items) == 0 {
		return nil
	}
	return &v.items[0]
}

// each returns the items of a list, or else the value as a list of one, or of none if it is null.
func (v *value) each() []value {
	switch {
	case v.isNull():
		return nil
	case v.isList():
		return v.items
	}
	return []value{*v}
}

func stringValue(text string) *value { return &value{text: string(appendString(nil, text))} }

func appendString(dst []byte, text string) []byte { return httpd.AppendJSONString(dst, text) }

// appendComma parts the items of the list or object that dst ends in.
func appendComma(dst []byte) []byte {
	if last := dst[len(dst)-1]; last != '[' && last != '{' {
		return append(dst, ',')
	}
	return dst
}

func appendName(dst []byte, name string) []byte {
	return append(appendString(appendComma(dst), name), ':')
}
