package event

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/collector/rawjson"
)

// AppendParam appends the first value of that name in a query string, decoded.
func AppendParam(dst, query []byte, name string) []byte {
	for at := 0; ; {
		i := bytes.Index(query[at:], []byte(name))
		if i < 0 {
			return dst
		}
		start := at + i
		if at = start + len(name); (start == 0 || query[start-1] == '&') && at < len(query) && query[at] == '=' {
			value, _ := cut(query[at+1:], '&')
			return appendDecoded(dst, value)
		}
	}
}

func cut(text []byte, at byte) (before, after []byte) {
	if i := bytes.IndexByte(text, at); i >= 0 {
		return text[:i], text[i+1:]
	}
	return text, nil
}

// appendDecoded lets a stray % stand for itself.
func appendDecoded(dst, text []byte) []byte {
	start := len(dst)
	dst = append(dst, text...)
	out, n := dst[start:], 0
	if bytes.IndexByte(text, '%') < 0 && bytes.IndexByte(text, '+') < 0 {
		return dst
	}
	for i := 0; i < len(text); i, n = i+1, n+1 {
		c := text[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(text) && nibbles[text[i+1]]|nibbles[text[i+2]] < 16 {
			c = nibbles[text[i+1]]<<4 | nibbles[text[i+2]]
			i += 2
		}
		out[n] = c
	}
	return dst[:start+n]
}

// nibbles has the value of each hex digit, and 16 for any other byte.
var nibbles = func() (table [256]byte) {
	for c := range table {
		table[c] = 16
	}
	for i := range byte(16) {
		table["0123456789abcdef"[i]], table["0123456789ABCDEF"[i]] = i, i
	}
	return table
}()

// A paramsReader turns query strings into JSON, in time that grows with their length alone.
type paramsReader struct {
	pairs   []pair
	slots   []int32 // a hash table: 1 + the index of the last pair with each name
	decoded []byte  // names, and after them the value in hand
}

type pair struct {
	name, value []byte // the value is not decoded yet
	next        int32  // the index of the next pair of this name, or 0
	repeats     bool   // an earlier pair has this name
}

var seed = maphash.MakeSeed()

// appendObject gives a name that is repeated an array of its values.
func (p *paramsReader) appendObject(dst, query []byte) []byte {
	p.read(query)
	dst = append(dst, '{')
	for i := range p.pairs {
		pair := &p.pairs[i]
		if pair.repeats {
			continue
		}
		if i > 0 {
			dst = append(dst, ',')
		}
		if dst = append(rawjson.AppendString(dst, pair.name), ':'); pair.next == 0 {
			dst = p.appendValue(dst, pair)
			continue
		}
		dst = p.appendValue(append(dst, '['), pair)
		for pair.next != 0 {
			pair = &p.pairs[pair.next]
			dst = p.appendValue(append(dst, ','), pair)
		}
		dst = append(dst, ']')
	}
	return append(dst, '}')
}

func (p *paramsReader) appendValue(dst []byte, pair *pair) []byte {
	return rawjson.AppendString(dst, appendDecoded(p.decoded[len(p.decoded):], pair.value))
}

func (p *paramsReader) read(query []byte) {
	p.pairs, p.decoded = p.pairs[:0], slices.Grow(p.decoded[:0], len(query))
	for len(query) > 0 {
		var both []byte
		if both, query = cut(query, '&'); len(both) > 0 {
			name, value := cut(both, '=')
			start := len(p.decoded)
			p.decoded = appendDecoded(p.decoded, name)
			p.pairs = append(p.pairs, pair{name: p.decoded[start:], value: value})
		}
	}

	size := 2 << bits.Len(uint(len(p.pairs)))
	p.slots = slices.Grow(p.slots[:0], size)[:size]
	clear(p.slots)
	for i := range p.pairs {
		name := p.pairs[i].name
		slot := int(maphash.Bytes(seed, name) & uint64(size-1))
		for p.slots[slot] != 0 && !bytes.Equal(p.pairs[p.slots[slot]-1].name, name) {
			slot = (slot + 1) & (size - 1)
		}
		if last := p.slots[slot]; last != 0 {
			p.pairs[last-1].next, p.pairs[i].repeats = int32(i), true
		}
		p.slots[slot] = int32(i + 1)
	}
}
