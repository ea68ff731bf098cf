package graphql

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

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

// parseJSON returns nil for text that is not JSON. Bytes that are not UTF-8 are replaced.
func parseJSON(text []byte) *value {
	if !json.Valid(text) {
		return nil
	}
	if !utf8.Valid(text) {
		return split(strings.ToValidUTF8(string(text), "\ufffd"))
	}
	return split(string(text))
}

// split takes text that is known to be JSON.
func split(text string) *value {
	s := splitter{text: text}
	return new(s.value())
}

type splitter struct {
	text string
	at   int
	open []value // the items so far of the lists and objects that have not ended
}

func (s *splitter) skipBetween() {
	for c := s.text[s.at]; c <= ' ' || c == ',' || c == ':'; c = s.text[s.at] {
		s.at++
	}
}

func (s *splitter) value() (v value) {
	s.skipBetween()
	start := s.at
	switch s.at++; s.text[start] {
	case '{', '[':
		v.items = s.items(s.text[start] == '{')
	case '"':
		for ; s.text[s.at] != '"'; s.at++ {
			if s.text[s.at] == '\\' {
				s.at++
			}
		}
		s.at++
	default:
		for s.at < len(s.text) && s.text[s.at] > ' ' && s.text[s.at] != ',' && s.text[s.at] != ']' && s.text[s.at] != '}' {
			s.at++
		}
	}
	v.text = s.text[start:s.at]
	return v
}

func (s *splitter) items(named bool) []value {
	first := len(s.open)
	for s.skipBetween(); s.text[s.at] != ']' && s.text[s.at] != '}'; s.skipBetween() {
		item := s.value()
		if named {
			name := item.String()
			item = s.value()
			item.name = name
		}
		s.open = append(s.open, item)
	}
	items := slices.Clone(s.open[first:])
	s.at, s.open = s.at+1, s.open[:first]
	return items
}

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

func unescape(quoted string) (text string) {
	_ = json.Unmarshal([]byte(quoted), &text) // it is a string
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
