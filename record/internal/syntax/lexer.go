package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/evenkeel-go/evenkeel/record/internal/jsontext"
)

const (
	maxName      = 255
	maxNameParts = 16
)

type tokenKind uint8

const (
	end tokenKind = iota
	identifier
	number
	quoted
	punctuation
)

// A lexer holds one token at a time. After a fault it keeps the first error, and
// gives only end, so that the parser needs no check at each step.
type lexer struct {
	kind  tokenKind
	token Value
	err   error

	rest string
	pos  Pos // of rest
}

func newLexer(file, text string) lexer {
	l := lexer{rest: text, pos: Pos{File: file, Line: 1, Column: 1}}
	if strings.Contains(text, "\x00") {
		l.failAt(l.pos, "the file holds NUL bytes: it is binary, or UTF-16 with no byte order mark; save it as UTF-8")
	}
	l.next()
	return l
}

func (l *lexer) failAt(pos Pos, format string, args ...any) {
	l.stop(pos.Errorf(format, args...))
}

func (l *lexer) stop(err error) {
	if l.err == nil && err != nil {
		l.err, l.kind, l.rest = err, end, ""
	}
}

// next returns the token in hand, and reads another.
func (l *lexer) next() Value {
	previous := l.token
	l.skipBlanks()
	l.token = Value{Pos: l.pos}
	if l.rest == "" {
		l.kind = end
		return previous
	}
	switch c := l.rest[0]; {
	case isLetter(c):
		l.word(identifier, nameLength(l.rest))
	case isDigit(c), c == '-', c == '+', c == '.' && len(l.rest) > 1 && isDigit(l.rest[1]):
		l.word(number, numberLength(l.rest))
	case c == '"', c == '\'':
		l.text(c)
	case strings.IndexByte("{}()[],:;=.", c) >= 0:
		l.word(punctuation, 1)
	default:
		r, _ := utf8.DecodeRuneInString(l.rest)
		l.failAt(l.pos, "unexpected character %+q", r)
	}
	return previous
}

func (l *lexer) word(kind tokenKind, length int) {
	l.kind, l.token.Text = kind, l.take(length)
	if length > maxName {
		l.failAt(l.token.Pos, "a name or number may have at most %d characters", maxName)
	}
}

func (l *lexer) text(quote byte) {
	var text []byte
	rest := l.rest[1:]
	for rest == "" || rest[0] != quote {
		if rest == "" || rest[0] == '\n' || rest[0] == '\r' {
			l.failAt(l.pos, "the string is not closed")
			return
		}
		n := 1
		if rest[0] != '\\' {
			text = append(text, rest[0])
		} else if text, n = appendEscape(text, rest); n == 0 {
			l.failAt(l.pos, "the string has a bad escape")
			return
		}
		rest = rest[n:]
	}
	l.take(len(l.rest) - len(rest) + 1)
	l.kind, l.token.Text, l.token.Quoted = quoted, string(text), true
}

// appendEscape reads JSON's escapes, \' and \xFF. It returns the length read, or 0.
func appendEscape(dst []byte, s string) ([]byte, int) {
	if strings.HasPrefix(s, `\'`) {
		return append(dst, '\''), 2
	}
	if strings.HasPrefix(s, `\x`) && len(s) >= 4 {
		if b, err := strconv.ParseUint(s[2:4], 16, 8); err == nil {
			return append(dst, byte(b)), 4
		}
	}
	r, n := jsontext.Unescape(s)
	return utf8.AppendRune(dst, r), n
}

func (l *lexer) skipBlanks() {
	for {
		l.take(len(l.rest) - len(strings.TrimLeft(l.rest, " \t\r\n")))
		switch {
		case strings.HasPrefix(l.rest, "//"):
			length := strings.IndexAny(l.rest, "\r\n")
			if length < 0 {
				length = len(l.rest)
			}
			l.take(length)
		case strings.HasPrefix(l.rest, "/*"):
			inside, _, closed := strings.Cut(l.rest[2:], "*/")
			if !closed {
				l.failAt(l.pos, "the comment is not closed")
				return
			}
			l.take(len(inside) + len("/**/"))
		default:
			return
		}
	}
}

func (l *lexer) take(n int) string {
	taken := l.rest[:n]
	for i, r := range taken {
		l.pos.Column++
		if r == '\n' || r == '\r' && !strings.HasPrefix(l.rest[i:], "\r\n") {
			l.pos.Line, l.pos.Column = l.pos.Line+1, 1
		}
	}
	l.rest = l.rest[n:]
	return taken
}

func nameLength(s string) (n int) {
	for n < len(s) && (isLetter(s[n]) || isDigit(s[n])) {
		n++
	}
	return n
}

// numberLength takes in all that could be a number, such as -inf or 0x1.8p-3.
func numberLength(s string) int {
	n := 1
	for {
		n += nameLength(s[n:])
		signOfExponent := n < len(s) && (s[n] == '-' || s[n] == '+') && strings.IndexByte("eEpP", s[n-1]) >= 0
		if !signOfExponent && !strings.HasPrefix(s[n:], ".") {
			return n
		}
		n++
	}
}

func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
