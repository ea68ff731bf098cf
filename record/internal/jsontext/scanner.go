// Package jsontext reads and writes the tokens of JSON, and allocates only to
// report a fault.
package jsontext

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

const maxDepth = 256

// A Scanner reads Text from Pos on. Its caller looks at the start of a value with
// Peek, and calls the method for that kind.
type Scanner struct {
	Text string
	Pos  int
}

// Peek skips white space and returns the next byte, or 0 at the end.
func (s *Scanner) Peek() byte {
	for ; s.Pos < len(s.Text); s.Pos++ {
		if c := s.Text[s.Pos]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// Accept skips the next byte if it is c.
func (s *Scanner) Accept(c byte) bool {
	if s.Peek() != c {
		return false
	}
	s.Pos++
	return true
}

// AcceptText skips text if it comes next.
func (s *Scanner) AcceptText(text string) bool {
	if s.Peek(); !strings.HasPrefix(s.Text[s.Pos:], text) {
		return false
	}
	s.Pos += len(text)
	return true
}

// Each calls item at each element or key of the array or object that starts here.
func (s *Scanner) Each(opener byte, item func() error) error {
	closer, want := byte(']'), "an array"
	if opener == '{' {
		closer, want = '}', "an object"
	}
	if !s.Accept(opener) {
		return s.Unexpected(want)
	}
	for first := true; !s.Accept(closer); first = false {
		if !first && !s.Accept(',') {
			return s.Unexpected(`"," or "` + string(rune(closer)) + `"`)
		}
		if err := item(); err != nil {
			return err
		}
	}
	return nil
}

// Key reads a key and its colon.
func (s *Scanner) Key() (Quoted, error) {
	if s.Peek() != '"' {
		return "", s.Unexpected("a key in double quotes")
	}
	key, err := s.Quoted()
	if err == nil && !s.Accept(':') {
		err = s.Unexpected(`":"`)
	}
	return key, err
}

// Word reads a number, true, false or null, or one of the words that flatc and
// Python print for floats that are not finite. It returns "" if none is here.
func (s *Scanner) Word() string {
	s.Peek()
	word := s.Text[s.Pos:]
	word = word[:wordLength(word)]
	if !isNumber(word) {
		switch word {
		case "true", "false", "null", "nan", "-nan", "inf", "-inf", "NaN", "Infinity", "-Infinity":
		default:
			return ""
		}
	}
	s.Pos += len(word)
	return word
}

// Skip reads any value, and checks only its grammar.
func (s *Scanner) Skip() error { return s.skip(maxDepth) }

var errDepth = fmt.Errorf("the JSON is nested over %d deep", maxDepth)

func (s *Scanner) skip(depth int) error {
	switch opener := s.Peek(); {
	case depth < 0:
		return errDepth
	case opener == '"':
		_, err := s.Quoted()
		return err
	case opener == '[', opener == '{':
		return s.Each(opener, func() error {
			if opener == '{' {
				if _, err := s.Key(); err != nil {
					return err
				}
			}
			return s.skip(depth - 1)
		})
	case s.Word() == "":
		return s.Unexpected("a value")
	}
	return nil
}

// Unexpected returns an error that says what is here in place of want.
func (s *Scanner) Unexpected(want string) error {
	c := s.Peek()
	rest := s.Text[s.Pos:]
	found, isValue := map[byte]string{'{': "an object", '[': "an array", '"': "a string"}[c]
	switch {
	case rest == "":
		found = "the end of the JSON"
	case '0' <= c && c <= '9':
		found = fmt.Sprintf("the number %.40s", rest[:wordLength(rest)])
	case !isValue:
		_, n := utf8.DecodeRuneInString(rest)
		found = fmt.Sprintf("%+.40q", rest[:max(wordLength(rest), n)])
	}
	return errors.New("want " + want + ", found " + found)
}

func wordLength(s string) int {
	for i := range len(s) {
		if c := s[i]; !isDigit(c) && c != '.' && c != '-' && c != '+' && c != '_' && (c|0x20 < 'a' || c|0x20 > 'z') {
			return i
		}
	}
	return len(s)
}

func isNumber(s string) bool {
	s = strings.TrimPrefix(s, "-")
	n := digits(s)
	if n == 0 || n > 1 && s[0] == '0' {
		return false
	}
	if s = s[n:]; len(s) > 1 && s[0] == '.' && isDigit(s[1]) {
		s = s[1+digits(s[1:]):]
	}
	if len(s) < 2 || s[0]|0x20 != 'e' {
		return s == ""
	}
	if s = s[1:]; s[0] == '+' || s[0] == '-' {
		s = s[1:]
	}
	return s != "" && digits(s) == len(s)
}

func digits(s string) (n int) {
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
