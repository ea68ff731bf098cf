package record

import (
	"encoding/binary"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/evenkeel-go/evenkeel/record/internal/fastutf8"
)

var errNotUTF8 = errors.New("the string is not UTF-8; keep such bytes in a vector of ubyte")

// string writes one string, and returns its place.
func (w *writer) string(text ref) (int, error) {
	run := w.bytes[text.start-offsetSize:][:textRoom(text.count)]
	pos := w.extend(len(run))
	if !fastutf8.Copy(w.out[pos:], run) {
		return 0, errNotUTF8
	}
	binary.LittleEndian.PutUint32(w.out[pos:], uint32(text.count))
	return pos, nil
}

// extend pads the output for a string, and returns the start of size more bytes, which
// are not cleared.
func (w *writer) extend(size int) int {
	end := len(w.out)
	pos := roundUp(end, offsetSize)
	if cap(w.out) < pos+size {
		w.out = slices.Grow(w.out, offsetSize+size)
	}
	w.out = w.out[:pos+size]
	unchecked(w.out).put32(end, 0)
	return pos
}

// stringRun writes the first of fields, a string that is set, along with those
// after it that follow it in the draft too. It returns the rest. The output is the
// same as if each were written alone, but takes one check and one copy.
func (w *writer) stringRun(node int, fields []*field, in placed) ([]*field, error) {
	slots := unchecked(w.bytes).from(node)
	start := int(slots.u32(fields[0].slot))
	end, n := runEnd(fields, slots, start)
	pos := w.extend(end - start)
	if !fastutf8.Copy(w.out[pos:], w.bytes[start-offsetSize:end-offsetSize]) {
		for _, f := range fields[:n] {
			if !utf8.ValidString(w.text(node + f.slot)) {
				return nil, inField(f.name, errNotUTF8)
			}
		}
	}
	out := unchecked(w.out)
	linkRun(fields[:n], slots, out.from(in.table), out.from(in.vtable), pos-in.table-start)
	return fields[n:], nil
}

// runEnd returns where the bytes of a string that continued the run would start,
// and how many fields the run spans.
//
//go:noinline
func runEnd(fields []*field, slots block, start int) (end, n int) {
	end = start
	for n, f := range fields {
		switch at := int(slots.u32(f.slot)); {
		case f.kind != KindString, at != end && at != 0:
			return end, n
		case at != 0:
			end += textRoom(int(slots.u32(f.slot + refCount)))
		}
	}
	return end, len(fields)
}

// linkRun fills in each string's length and offset. Its place, counted from the
// table, is shift more than its start in the draft.
//
//go:noinline
func linkRun(fields []*field, slots, table, vtable block, shift int) {
	for _, f := range fields {
		if start := int(slots.u32(f.slot)); start != 0 {
			target, at := start+shift, int(vtable.u16(f.offset))
			table.put32(target, slots.u32(f.slot+refCount))
			table.put32(at, uint32(target-at))
		}
	}
}
