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
//
// Its functions take the offset at which a thing starts, and return the one after
// it, or invalid.
type jsonParser struct {
	text string
	root value
	// levels holds the values of each depth. Only one list or object is open at a
	// depth, so its items come to lie side by side, and need no moving when it ends.
	levels [][]value
}

// invalid is past the end of any text, so that whatever is tried next fails too.
const invalid = 1 << 30

var parsers = sync.Pool{New: func() any { return new(jsonParser) }}

func (p *jsonParser) release() {
	room := len(p.levels)
	for _, level := range p.levels {
		room += cap(level)
	}
	if room <= 8<<10 {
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
	p.text = text
	for i := range p.levels {
		p.levels[i] = p.levels[i][:0]
	}
	if len(text) >= invalid || skipSpace(text, p.value(&p.root, skipSpace(text, 0), 0)) != len(text) {
		return nil
	}
	return &p.root
}

// byteAt returns 0 past the end.
func byteAt(text string, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

func skipSpace(text string, at int) int {
	for c := byteAt(text, at); c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t'); c = byteAt(text, at) {
		at++
	}
	return at
}

// value fills in all of v but its name.
func (p *jsonParser) value(v *value, at, depth int) (end int) {
	text := p.text
	v.items = nil
	switch byteAt(text, at) {
	case '"':
		end, _ = skipString(text, at)
	case '{':
		v.items, end = p.items(at, depth, '}')
	case '[':
		v.items, end = p.items(at, depth, ']')
	case 't':
		end = skipWord(text, at, "true")
	case 'f':
		end = skipWord(text, at, "false")
	case 'n':
		end = skipWord(text, at, "null")
	default:
		end = skipNumber(text, at)
	}
	if end != invalid {
		v.text = text[at:end]
	}
	return end
}

func (p *jsonParser) items(at, depth int, closing byte) (_ []value, end int) {
	if depth == maxJSONDepth {
		return nil, invalid
	} else if depth == len(p.levels) {
		p.levels = append(p.levels, nil)
	}
	text, level := p.text, p.levels[depth]
	if at = skipSpace(text, at+1); byteAt(text, at) == closing {
		return nil, at + 1
	}
	for first := len(level); ; at = skipSpace(text, at+1) {
		if len(level) == cap(level) { // the items of earlier ones stay where they are
			room := max(2*(len(level)-first), min(2*cap(level), 1<<16), 4)
			level, first = append(make([]value, 0, room), level[first:]...), 0
		}
		level = level[:len(level)+1]
		item := &level[len(level)-1]
		if item.name = ""; closing == '}' {
			item.name, at = readName(text, at)
		}
		switch at = skipSpace(text, p.value(item, at, depth+1)); byteAt(text, at) {
		case ',':
		case closing:
			p.levels[depth] = level
			return level[first:len(level):len(level)], at + 1
		default:
			return nil, invalid
		}
	}
}

// readName passes the colon too, and any space after it.
func readName(text string, at int) (name string, end int) {
	if byteAt(text, at) != '"' {
		return "", invalid
	}
	end, escaped := skipString(text, at)
	colon := skipSpace(text, end)
	switch {
	case byteAt(text, colon) != ':':
		return "", invalid
	case escaped:
		return unescape(text[at:end]), skipSpace(text, colon+1)
	}
	return text[at+1 : end-1], skipSpace(text, colon+1)
}

var endsPlainText = func() (ends [256]bool) {
	for c := range ends {
		ends[c] = c < ' ' || c == '"' || c == '\\'
	}
	return ends
}()

func skipString(text string, at int) (end int, escaped bool) {
	for i := uint(at + 1); i < uint(len(text)); i++ {
		if !endsPlainText[text[i]] {
			continue
		}
		if text[i] == '"' {
			return int(i + 1), escaped
		} else if !startsEscape(text[i:]) {
			break
		}
		i, escaped = i+1, true
	}
	return invalid, escaped
}

func startsEscape(text string) bool {
	return text[0] == '\\' && len(text) > 1 && strings.IndexByte(`"\/bfnrt`, text[1]) >= 0 ||
		len(text) > 5 && text[:2] == `\u` && strings.Trim(text[2:6], "0123456789abcdefABCDEF") == ""
}

func skipWord(text string, at int, word string) int {
	if !strings.HasPrefix(text[at:], word) {
		return invalid
	}
	return at + len(word)
}

func skipNumber(text string, at int) int {
	if byteAt(text, at) == '-' {
		at++
	}
	if byteAt(text, at) == '0' {
		at++
	} else {
		at = skipDigits(text, at)
	}
	if byteAt(text, at) == '.' {
		at = skipDigits(text, at+1)
	}
	if byteAt(text, at)|0x20 == 'e' {
		if at++; byteAt(text, at) == '+' || byteAt(text, at) == '-' {
			at++
		}
		at = skipDigits(text, at)
	}
	return at
}

// skipDigits needs at least one.
func skipDigits(text string, at int) int {
	end := at
	for byteAt(text, end)-'0' <= 9 {
		end++
	}
	if end == at {
		return invalid
	}
	return end
}
