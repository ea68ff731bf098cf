package jsontext

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Quoted is what stands between the quotes of a string, escapes and all.
type Quoted string

// Quoted reads a string, and checks only its grammar.
func (s *Scanner) Quoted() (Quoted, error) {
	if !s.Accept('"') {
		return "", s.Unexpected("a string")
	}
	for start := s.Pos; ; {
		s.Pos += plainLength(s.Text[s.Pos:])
		switch rest := s.Text[s.Pos:]; {
		case rest == "":
			return "", errors.New("the string is not closed")
		case rest[0] == '"':
			s.Pos++
			return Quoted(s.Text[start : s.Pos-1]), nil
		case rest[0] < ' ':
			return "", fmt.Errorf("the string holds %q, which JSON wants escaped", rest[0])
		case rest[0] == '\\':
			_, n := codeUnit(rest)
			if n == 0 {
				return "", fmt.Errorf("the string has a bad escape at %.6q", rest)
			}
			s.Pos += n
		default:
			s.Pos++
		}
	}
}

// Append appends the text that q stands for, which must be Unicode.
func (q Quoted) Append(dst []byte) ([]byte, error) {
	if !utf8.ValidString(string(q)) {
		return dst, errors.New("the string is not UTF-8")
	}
	for rest := string(q); ; {
		i := strings.IndexByte(rest, '\\')
		if i < 0 {
			return append(dst, rest...), nil
		}
		r, n := Unescape(rest[i:])
		if n == 0 {
			return dst, fmt.Errorf("the string holds %.6s, which is half of a surrogate pair", rest[i:])
		}
		dst, rest = utf8.AppendRune(append(dst, rest[:i]...), r), rest[i+n:]
	}
}

// Unescape returns the character that the escape at the start of s stands for, and
// the escape's length, or 0 if it stands for none.
func Unescape(s string) (rune, int) {
	r, n := codeUnit(s)
	if !utf16.IsSurrogate(r) {
		return r, n
	}
	low, more := codeUnit(s[n:])
	if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
		return 0, 0
	}
	return r, n + more
}

func codeUnit(s string) (rune, int) {
	if len(s) < 2 || s[0] != '\\' {
		return 0, 0
	}
	if i := strings.IndexByte(`"\/bfnrt`, s[1]); i >= 0 {
		return rune("\"\\/\b\f\n\r\t"[i]), 2
	}
	if s[1] == 'u' && len(s) >= 6 {
		if unit, err := strconv.ParseUint(s[2:6], 16, 16); err == nil {
			return rune(unit), 6
		}
	}
	return 0, 0
}
