package graphql

import (
	"strings"
	"sync"
	"unicode/utf8"
)

// maxJSONDepth is encoding/json's.
const maxJSONDepth = 10_000

// parseJSON returns nil for text that is not JSON. Bytes that are not UTF-8 are replaced.
func parseJSON(text []byte) *value { return new(jsonParser).parse(text) }

// split takes text that is known to be JSON.
func split(text string) *value { return new(jsonParser).parseString(text) }

// A jsonParser checks JSON and finds its parts, in one pass. The values that it
// returns last until it is used again.
type jsonParser struct {
	text   string
	at     int
	depth  int
	failed bool
	open   []value // the items so far of the lists and objects that have not ended
	closed []value // and of those that have
}

var parsers = sync.Pool{New: func() any { return new(jsonParser) }}

func (p *jsonParser) release() {
	if cap(p.closed)+cap(p.open) <= 8<<10 {
		parsers.Put(p)
	}
}

func (p *jsonParser) parse(text []byte) *value {
	if !utf8.Valid(text) {
		return p.parseString(strings.ToValidUTF8(string(text), "\ufffd"))
	}
	return p.parseString(string(text))
}

func (p *jsonParser) parseString(text string) *value {
	*p = jsonParser{text: text, open: p.open[:0], closed: p.closed[:0]}
	p.value("")
	if p.peek(); p.failed || p.at < len(text) {
		return nil
	}
	return &p.open[0]
}

// peek passes any space, and returns 0 at the end.
func (p *jsonParser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

// take passes c if it comes next.
func (p *jsonParser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

// value adds the next one to those that are open.
func (p *jsonParser) value(name string) {
	var items []value
	c := p.peek()
	start := p.at
	switch c {
	case '"':
		p.quoted()
	case '{':
		items = p.items('}')
	case '[':
		items = p.items(']')
	case 't':
		p.word("true")
	case 'f':
		p.word("false")
	case 'n':
		p.word("null")
	default:
		p.number()
	}
	p.open = append(p.open, value{name, p.text[start:p.at], items})
}

func (p *jsonParser) items(end byte) []value {
	first := len(p.open)
	p.at, p.depth = p.at+1, p.depth+1
	p.failed = p.failed || p.depth > maxJSONDepth
	for more := p.peek() != end; more && !p.failed; more = p.take(',') {
		if end == ']' {
			p.value("")
		} else {
			p.value(p.name())
		}
	}
	p.failed, p.depth = p.failed || !p.take(end), p.depth-1

	n := len(p.open) - first
	if cap(p.closed)-len(p.closed) < n { // earlier items stay where they are
		p.closed = make([]value, 0, max(n, min(2*cap(p.closed), 1<<16)))
	}
	p.closed, p.open = append(p.closed, p.open[first:]...), p.open[:first]
	return p.closed[len(p.closed)-n : len(p.closed) : len(p.closed)]
}

func (p *jsonParser) name() string {
	if p.peek() != '"' {
		p.failed = true
		return ""
	}
	start := p.at
	escaped := p.quoted()
	quoted := p.text[start:p.at]
	if p.failed = p.failed || !p.take(':'); p.failed || escaped {
		return unescape(quoted)
	}
	return quoted[1 : len(quoted)-1]
}

var endsPlainText = func() (ends [256]bool) {
	for c := range ends {
		ends[c] = c < ' ' || c == '"' || c == '\\'
	}
	return ends
}()

// quoted passes a string, and reports whether it has an escape.
func (p *jsonParser) quoted() (escaped bool) {
	text := p.text
	for i := p.at + 1; i < len(text); i++ {
		if !endsPlainText[text[i]] {
			continue
		}
		switch rest := text[i:]; {
		case rest[0] == '"':
			p.at = i + 1
			return escaped
		case rest[0] == '\\' && len(rest) > 1 && strings.IndexByte(`"\/bfnrt`, rest[1]) >= 0,
			len(rest) > 5 && rest[:2] == `\u` && strings.Trim(rest[2:6], "0123456789abcdefABCDEF") == "":
			i, escaped = i+1, true
		default:
			i = len(text)
		}
	}
	p.failed = true
	return escaped
}

func (p *jsonParser) word(word string) {
	if strings.HasPrefix(p.text[p.at:], word) {
		p.at += len(word)
	} else {
		p.failed = true
	}
}

func (p *jsonParser) number() {
	if p.skip('-', '-'); !p.skip('0', '0') {
		p.digits()
	}
	if p.skip('.', '.') {
		p.digits()
	}
	if p.skip('e', 'E') {
		p.skip('+', '-')
		p.digits()
	}
}

// skip passes either byte, if it comes next with no space.
func (p *jsonParser) skip(a, b byte) bool {
	if p.at == len(p.text) || p.text[p.at] != a && p.text[p.at] != b {
		return false
	}
	p.at++
	return true
}

func (p *jsonParser) digits() {
	start := p.at
	for p.at < len(p.text) && p.text[p.at]-'0' <= 9 {
		p.at++
	}
	p.failed = p.failed || p.at == start
}
