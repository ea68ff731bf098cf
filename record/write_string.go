package record

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"unicode/utf8"
)

var errNotUTF8 = errors.New("the string is not UTF-8; keep such bytes in a vector of ubyte")

// string writes one string, and returns its place.
func (w *writer) string(text ref) (int, error) {
	pos, ok := w.strings(text.start, text.start+textRoom(text.count))
	if !ok {
		return 0, errNotUTF8
	}
	binary.LittleEndian.PutUint32(w.out[pos:], uint32(text.count))
	return pos, nil
}

// stringRun writes the first of fields, a string that is set, along with those
// after it that follow it in the draft too. It returns the rest. The output is the
// same as if each were written alone, but takes one check and one copy.
func (w *writer) stringRun(node int, fields []*field, in placed) ([]*field, error) {
	draft := w.view()
	start := int(draft.u32(node + fields[0].slot))
	end, n := start, 0
	for ; n < len(fields) && fields[n].kind == KindString; n++ {
		if at, length := draft.span(node + fields[n].slot); at == end {
			end += textRoom(length)
		} else if at != 0 {
			break
		}
	}
	pos, ok := w.strings(start, end)
	for _, f := range fields[:n] {
		at, length := draft.span(node + f.slot)
		if at == 0 {
			continue
		}
		if !ok && !isUTF8(draft[at:at+length]) {
			return nil, inField(f.name, errNotUTF8)
		}
		at += pos - start
		binary.LittleEndian.PutUint32(w.out[at:at+offsetSize], uint32(length))
		w.point(w.offsetOf(f, in), at)
	}
	return fields[n:], nil
}

// span returns the start and the count of a ref in a draft.
func (v view) span(at int) (start, count int) {
	both := v.u64(at)
	return int(uint32(both)), int(both >> 32)
}

// strings copies strings from the draft, with their lengths left blank. It returns the
// place of the first, and whether all are UTF-8.
func (w *writer) strings(start, end int) (pos int, ok bool) {
	w.pad(offsetSize, 0)
	pos, run := len(w.out), w.view()[start:end]
	w.out = append(w.out, 0, 0, 0, 0)
	w.out = append(w.out, run[:len(run)-offsetSize]...)
	return pos, isUTF8(run)
}

// isUTF8 is [utf8.ValidString], but jumps straight to each byte that is not ASCII.
func isUTF8(s view) bool {
	const highBits = 0x8080808080808080
	for len(s) >= 8 {
		for len(s) > 32 && (s.u64(0)|s.u64(8)|s.u64(16)|s.u64(24))&highBits == 0 {
			s = s[32:]
		}
		for len(s) > 8 && s.u64(0)&highBits == 0 {
			s = s[8:]
		}
		if len(s) <= 8 {
			break
		}
		for s = s[bits.TrailingZeros64(s.u64(0)&highBits)/8:]; len(s) > 0 && s[0] >= utf8.RuneSelf; {
			size := 2
			if len(s) < 2 || s[0]-0xc2 > 0xdf-0xc2 || s[1]&0xc0 != 0x80 {
				if _, size = utf8.DecodeRuneInString(string(s)); size == 1 {
					return false
				}
			}
			s = s[size:]
		}
	}
	return utf8.ValidString(string(s))
}
