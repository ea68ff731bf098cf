// Package rawjson checks, walks and copies JSON where it lies, with no garbage.
// Unlike a decoder it keeps all that was sent: repeated names, the spelling of
// numbers, and bytes that are not UTF-8.
package rawjson

import (
	"bytes"
	"fmt"
	"iter"
)

// maxDepth is how deep objects and arrays may nest.
const maxDepth = 64

// A syntaxError says where text stops being JSON.
type syntaxError struct {
	offset  int
	tooDeep bool
	found   []byte // a copy of the first bytes there; empty at the end of the text
}

func (e *syntaxError) Error() string {
	switch {
	case e.tooDeep:
		return fmt.Sprintf("JSON nested over %d deep, at byte %d", maxDepth, e.offset+1)
	case len(e.found) == 0:
		return "JSON that ends too soon"
	}
	return fmt.Sprintf("JSON that is broken at byte %d, where it has %q", e.offset+1, e.found)
}

// Cut returns the value that text starts with, and what follows it, both without
// the space before them.
func Cut(text []byte) (value, rest []byte, err error) {
	s := scanner{text: text}
	s.space()
	start := s.at
	if !s.value(0) {
		return nil, nil, s.fault()
	}
	value = text[start:s.at]
	s.space()
	return value, text[s.at:], nil
}

// Whole returns the one value that text holds.
func Whole(text []byte) ([]byte, error) {
	value, rest, err := Cut(text)
	if len(rest) > 0 {
		return nil, (&scanner{text: text, at: len(text) - len(rest)}).fault()
	}
	return value, err
}

// IsObject reports whether a value is an object.
func IsObject(value []byte) bool { return len(value) > 0 && value[0] == '{' }

// IsArray reports whether a value is an array.
func IsArray(value []byte) bool { return len(value) > 0 && value[0] == '[' }

// Members yields an object's names, in their quotes, and values. It yields nothing
// for any other value.
func Members(object []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		s := scanner{text: object}
		for more := s.take('{'); more; more = s.take(',') {
			name := s.next()
			if !s.take(':') {
				return
			}
			if value := s.next(); value == nil || !yield(name, value) {
				return
			}
		}
	}
}

// Items yields an array's values. It yields nothing for any other value.
func Items(array []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		s := scanner{text: array}
		for more := s.take('['); more; more = s.take(',') {
			if value := s.next(); value == nil || !yield(value) {
				return
			}
		}
	}
}

// Find returns the first member of that name, or nil.
func Find(object []byte, name string) []byte {
	for quoted, value := range Members(object) {
		if Is(quoted, name) {
			return value
		}
	}
	return nil
}

// Is reports whether a quoted string spells text.
func Is(quoted []byte, text string) bool {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return len(quoted) == len(text)+2 && string(quoted[1:len(quoted)-1]) == text
	}
	var short [64]byte
	return string(AppendText(short[:0], quoted)) == text
}

// A scanner's methods return false with at on the byte at fault.
type scanner struct {
	text    []byte
	at      int
	tooDeep bool
}

func (s *scanner) fault() error {
	return &syntaxError{s.at, s.tooDeep, bytes.Clone(s.text[s.at:min(s.at+12, len(s.text))])}
}

// peek returns 0, which JSON allows nowhere, at the end.
func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return 0
}

func (s *scanner) space() {
	for c := s.peek(); c == ' ' || c == '\n' || c == '\r' || c == '\t'; c = s.peek() {
		s.at++
	}
}

func (s *scanner) skip(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

func (s *scanner) take(c byte) bool {
	s.space()
	return s.skip(c)
}

// next returns the next value, or nil.
func (s *scanner) next() []byte {
	s.space()
	start := s.at
	if !s.value(0) {
		return nil
	}
	return s.text[start:s.at]
}

func (s *scanner) value(depth int) bool {
	switch s.space(); s.peek() {
	case '"':
		return s.quoted()
	case '{':
		return s.container(depth, '}')
	case '[':
		return s.container(depth, ']')
	case 't':
		return s.word("true")
	case 'f':
		return s.word("false")
	case 'n':
		return s.word("null")
	}
	return s.number()
}

func (s *scanner) container(depth int, closer byte) bool {
	if s.tooDeep = depth == maxDepth; s.tooDeep {
		return false
	}
	if s.at++; s.take(closer) {
		return true
	}
	for more := true; more; more = s.take(',') {
		if closer == '}' && !s.name() || !s.value(depth+1) {
			return false
		}
	}
	return s.skip(closer)
}

func (s *scanner) name() bool {
	s.space()
	return s.peek() == '"' && s.quoted() && s.take(':')
}

func (s *scanner) word(word string) bool {
	if !bytes.HasPrefix(s.text[s.at:], []byte(word)) {
		return false
	}
	s.at += len(word)
	return true
}

func (s *scanner) number() bool {
	if s.skip('-'); !s.skip('0') && !s.digits() {
		return false
	}
	if s.skip('.') && !s.digits() {
		return false
	}
	if s.skip('e') || s.skip('E') {
		_ = s.skip('+') || s.skip('-')
		return s.digits()
	}
	return true
}

func (s *scanner) digits() bool {
	start := s.at
	for s.peek()-'0' <= 9 {
		s.at++
	}
	return s.at > start
}

func (s *scanner) quoted() bool {
	for s.at++; ; {
		s.at += plainRun(s.text[s.at:])
		switch c := s.peek(); {
		case c == '"':
			s.at++
			return true
		case c < ' ':
			return false
		case c != '\\':
			s.at++
		default:
			_, size := unescape(s.text[s.at:])
			if s.at += size; size == 0 {
				return false
			}
		}
	}
}
