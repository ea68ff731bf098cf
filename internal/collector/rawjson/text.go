package rawjson

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	mark      = "\uFFFD"
	hexDigits = "0123456789ABCDEF"
)

// plainRun returns how many bytes at the start of text are ASCII that needs no
// escape. It looks at eight at a time.
func plainRun(text []byte) (n int) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; n+8 <= len(text); n += 8 {
		// A borrow can flag a plain byte, but only after one that is rightly flagged.
		w := binary.LittleEndian.Uint64(text[n:])
		if flagged := (w | (w - ' '*ones) | ((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones)) & tops; flagged != 0 {
			return n + bits.TrailingZeros64(flagged)/8
		}
	}
	for n < len(text) && text[n] >= ' ' && text[n] < utf8.RuneSelf && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return n
}

// AppendString quotes any bytes as a string of UTF-8, from which they can be had
// back: see [AppendUTF8].
func AppendString(dst, text []byte) []byte { return appendQuoted(dst, text, true) }

// AppendQuoted quotes text that [AppendUTF8] has been over already.
func AppendQuoted(dst, text []byte) []byte { return appendQuoted(dst, text, false) }

func appendQuoted(dst, text []byte, isRaw bool) []byte {
	dst = append(dst, '"')
	for {
		n := plainRun(text)
		if dst, text = append(dst, text[:n]...), text[n:]; len(text) == 0 {
			return append(dst, '"')
		}
		size := 1
		switch c := text[0]; {
		case c >= utf8.RuneSelf && isRaw:
			dst, size = appendRune(dst, text)
		case c >= utf8.RuneSelf:
			dst = append(dst, c)
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c == '\n':
			dst = append(dst, `\n`...)
		default:
			dst = append(dst, '\\', 'u', '0', '0', hexDigits[c>>4], hexDigits[c&15])
		}
		text = text[size:]
	}
}

// AppendUTF8 appends any bytes as UTF-8. A byte that is not part of a character
// becomes U+FFFD and its two hex digits, in capitals. So do the bytes of a U+FFFD
// that was sent with two such digits after it, which keeps the form reversible.
func AppendUTF8(dst, text []byte) []byte {
	for len(text) > 0 {
		size := plainRun(text)
		if size > 0 {
			dst = append(dst, text[:size]...)
		} else {
			dst, size = appendRune(dst, text)
		}
		text = text[size:]
	}
	return dst
}

func appendRune(dst, text []byte) (_ []byte, size int) {
	r, size := utf8.DecodeRune(text)
	if r != utf8.RuneError || size > 1 && !startsWithHex(text[size:]) {
		return append(dst, text[:size]...), size
	}
	return append(append(dst, mark...), hexDigits[text[0]>>4], hexDigits[text[0]&15]), 1
}

func startsWithHex(text []byte) bool {
	return len(text) >= 2 && strings.IndexByte(hexDigits, text[0]) >= 0 && strings.IndexByte(hexDigits, text[1]) >= 0
}

// AppendText appends the bytes of a string, or a number or a bool as it is spelled.
// Of any other value it appends nothing.
func AppendText(dst, value []byte) []byte {
	switch {
	case len(value) == 0 || value[0] == 'n' || IsObject(value) || IsArray(value):
		return dst
	case value[0] != '"':
		return append(dst, value...)
	}
	text := value[1 : len(value)-1]
	for {
		i := bytes.IndexByte(text, '\\')
		if i < 0 {
			return append(dst, text...)
		}
		r, size := unescape(text[i:])
		if dst, text = append(dst, text[:i]...), text[i+max(size, 1):]; utf16.IsSurrogate(r) {
			// Half a pair, as JavaScript leaves when it cuts an emoji: the bytes that it
			// would have, if UTF-8 allowed it.
			dst = append(dst, 0xE0|byte(r>>12), 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
}

// unescape reads the escape that text starts with. Its size is 0 if it is none.
func unescape(text []byte) (r rune, size int) {
	if len(text) > 1 {
		if i := strings.IndexByte(`"\/bfnrt`, text[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
	}
	r, ok := codeUnit(text)
	if !ok {
		return 0, 0
	}
	if low, ok := codeUnit(text[6:]); ok {
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return r, 6
}

func codeUnit(text []byte) (rune, bool) {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return 0, false
	}
	var unit [2]byte
	_, err := hex.Decode(unit[:], text[2:6])
	return rune(binary.BigEndian.Uint16(unit[:])), err == nil
}

// A Cleaner makes JSON fit to pass on. The zero Cleaner is ready.
type Cleaner struct{ text []byte }

// Append appends a valid value on one line, with strings as [AppendString] spells them.
func (c *Cleaner) Append(dst, value []byte) []byte {
	for s := (scanner{text: value}); ; {
		if s.space(); s.at == len(value) {
			return dst
		}
		start := s.at
		if !s.skip('"') {
			dst = append(dst, value[s.at])
			s.at++
			continue
		}
		if s.at += plainRun(value[s.at:]); s.skip('"') {
			dst = append(dst, value[start:s.at]...)
			continue
		}
		if s.at = start; !s.quoted() {
			return dst
		}
		c.text = AppendText(c.text[:0], value[start:s.at])
		dst = AppendString(dst, c.text)
	}
}
