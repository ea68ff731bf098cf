package record

import (
	"encoding/binary"
	"errors"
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
		w.makeRoom(offsetSize+size, 0)
	}
	w.out = w.out[:pos+size]
	unchecked(w.out).put32(end, 0)
	return pos
}

// stringRun writes the first of fields, a string that is set, along with those
// after it that follow it in the draft too, and returns how many fields that covers.
// The output is the same as if each were written alone, but takes one check and one copy.
func (w *writer) stringRun(node int, fields []*field, in placed) (int, error) {
	slots, first := unchecked(w.bytes).from(node), fields[0]
	start := int(slots.u32(first.slot))
	end, n := runEnd(first.run, slots, start)
	pos := w.extend(end - start)
	if !fastutf8.Copy(w.out[pos:], w.bytes[start-offsetSize:end-offsetSize]) {
		if err := w.findNotUTF8(node, fields[:n]); err != nil {
			return 0, err
		}
	}
	out := unchecked(w.out)
	linkRun(first.run[:n], slots, out.from(in.table), out.from(in.vtable), pos-in.table-start)
	return n, nil
}

func (w *writer) findNotUTF8(node int, fields []*field) error {
	for _, f := range fields {
		if !utf8.ValidString(w.text(node + f.slot)) {
			return inField(f.name, errNotUTF8)
		}
	}
	return nil
}

// runEnd returns where the bytes of a string that continued the run would start,
// and how many cells the run spans.
//
//go:noinline
func runEnd(cells []cell, slots block, start int) (end, n int) {
	end = start
	for n, c := range cells {
		if ref := slots.u64(int(c.word)); uint32(ref) == uint32(end) {
			end += textRoom(int(ref >> 32))
		} else if uint32(ref) != 0 {
			return end, n
		}
	}
	return end, len(cells)
}

// linkRun fills in each string's length and offset. Its place, counted from the
// table, is shift more than its start in the draft.
//
//go:noinline
func linkRun(cells []cell, slots, table, vtable block, shift int) {
	for _, c := range cells {
		if ref := slots.u64(int(c.word)); uint32(ref) != 0 {
			target, at := int(uint32(ref))+shift, int(vtable.u16(int(c.entry)))
			table.put32(target, uint32(ref>>32))
			table.put32(at, uint32(target-at))
		}
	}
}
