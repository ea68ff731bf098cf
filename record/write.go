package record

import (
	"encoding/binary"
	"slices"
)

// A writer turns a draft into FlatBuffers. Offsets must point forwards, so other
// builders write from the end, children first. With the whole tree at hand, this
// one writes from the start, and fills in each offset once its target is placed:
//
//	[size] root offset [identifier] table, vtable, what the table points to, ...
//
// Alignment counts from the first byte, size prefix included, as flatc's does.
type writer struct {
	*draft
	out         []byte
	vtable      []byte // the one being made
	vtables     []int  // where the last few are in out
	sorter      keySorter
	align       int // the widest so far
	depth       int
	dropUnknown bool
}

const recentVTables = 16

// record writes the draft to w.out, and returns where its root offset is.
func (w *writer) record(d *draft, t *Table, options Option) (root int, err error) {
	w.draft, w.out, w.vtables = d, w.out[:0], w.vtables[:0]
	w.align, w.depth, w.dropUnknown = offsetSize, 0, options&DropUnknown != 0
	if options&SizePrefixed != 0 {
		root, w.align = offsetSize, 8 // so that a record after this one is aligned too
		w.out = append(w.out, 0, 0, 0, 0)
	}
	w.out = append(append(w.out, 0, 0, 0, 0), t.identifier...)
	pos, err := w.table(t, 0)
	if err != nil {
		return 0, err
	}
	w.point(root, pos)
	if w.pad(w.align, 0); root != 0 {
		binary.LittleEndian.PutUint32(w.out, uint32(len(w.out)-offsetSize))
	}
	if len(w.out) > t.safeSize {
		_, err = t.Open(w.out[root:])
	}
	return root, err
}

// pad makes the place that lies ahead by some bytes a multiple of align.
func (w *writer) pad(align, ahead int) {
	w.align = max(w.align, align)
	for (len(w.out)+ahead)&(align-1) != 0 {
		w.out = append(w.out, 0)
	}
}

func (w *writer) point(at, target int) {
	binary.LittleEndian.PutUint32(w.out[at:], uint32(target-at))
}

func (w *writer) table(t *Table, node int) (int, error) {
	if err := w.check(t, node); err != nil {
		return 0, err
	}
	w.pad(t.align, offsetSize)
	pos := len(w.out)
	vtable := w.placeVTable(w.inlineFields(t, node))
	binary.LittleEndian.PutUint32(w.out[pos:], uint32(pos-vtable))

	w.depth++
	for _, f := range t.offsets {
		if !w.isSet(node, f) {
			continue
		}
		target, err := w.field(node, f)
		if err != nil {
			return 0, inField(f.name, err)
		}
		w.point(pos+int(binary.LittleEndian.Uint16(w.out[vtable+f.offset:])), target)
	}
	w.depth--
	return pos, nil
}

// inlineFields writes a table but for its offsets, and returns its vtable. Fields
// go widest first, and so need no padding between them.
func (w *writer) inlineFields(t *Table, node int) []byte {
	w.vtable = append(w.vtable[:0], make([]byte, vtableHeader+2*len(t.fields))...)
	w.out = slices.Grow(w.out, t.size+minNodeSlot)
	slots, table, vtable := w.bytes[node:], w.out[len(w.out):cap(w.out)], w.vtable
	size, last := offsetSize, vtableHeader-2
	for _, f := range t.widestFirst {
		bits := binary.LittleEndian.Uint64(slots[f.slot : f.slot+minNodeSlot])
		if slots[nodeHeader+f.id] == 0 || f.omits(bits) {
			continue
		}
		binary.LittleEndian.PutUint64(table[size:size+minNodeSlot], bits)
		if f.size > minNodeSlot {
			copy(table[size:], slots[f.slot:][:f.size])
		}
		binary.LittleEndian.PutUint16(vtable[f.offset:f.offset+2], uint16(size))
		size, last = size+f.size, max(last, f.offset)
	}
	w.out = w.out[:len(w.out)+size]
	binary.LittleEndian.PutUint32(vtable, uint32(last+2|size<<16))
	return vtable[:last+2]
}

// placeVTable returns where a vtable is, and writes it unless a recent one is the same.
func (w *writer) placeVTable(vtable []byte) int {
	for _, at := range slices.Backward(w.vtables) {
		if earlier := w.out[at:]; len(earlier) >= len(vtable) && earlier[2] == vtable[2] && string(earlier[:len(vtable)]) == string(vtable) {
			return at
		}
	}
	if len(w.vtables) == recentVTables {
		w.vtables = slices.Delete(w.vtables, 0, recentVTables/2)
	}
	w.pad(2, 0)
	at := len(w.out)
	w.out, w.vtables = append(w.out, vtable...), append(w.vtables, at)
	return at
}

// field writes what a field's offset points to, and returns its place.
func (w *writer) field(node int, f *field) (int, error) {
	switch at := node + f.slot; f.kind {
	case KindString:
		return w.string(at), nil
	case KindVector:
		return w.vector(node, f)
	case KindUnion:
		return w.target(f.enum.typeOf(w.bytes[node+f.tag.slot]), w.ref(at).start)
	default:
		return w.target(&f.typ, at)
	}
}

// target writes the string, table or struct in a slot.
func (w *writer) target(t *typ, at int) (int, error) {
	switch t.kind {
	case KindString:
		return w.string(at), nil
	case KindTable:
		return w.table(t.table, w.ref(at).start)
	}
	w.pad(t.align, 0)
	w.out = append(w.out, w.bytes[at:][:t.size]...)
	return len(w.out) - t.size, nil
}

func (w *writer) string(at int) int {
	w.pad(offsetSize, 0)
	text, pos := w.text(at), len(w.out)
	out := append(binary.LittleEndian.AppendUint32(w.out, uint32(len(text))), text...)
	w.out = append(out, 0, 0, 0, 0)[:roundUp(len(out)+1, offsetSize)]
	return pos
}

func (w *writer) vector(node int, f *field) (int, error) {
	elements, elem := w.ref(node+f.slot), f.elem
	if elem.table != nil && elem.table.key != nil {
		w.sorter.sort(w.draft, elem, elements)
	}
	w.pad(f.vectorAlign, offsetSize)
	pos := len(w.out)
	w.out = binary.LittleEndian.AppendUint32(w.out, uint32(elements.count))
	if elem.kind.isInline() {
		w.out = append(w.out, w.bytes[elements.start:][:elements.count*elem.size]...)
		return pos, nil
	}
	w.out = append(w.out, make([]byte, elements.count*offsetSize)...)
	for i := range elements.count {
		t, at := elem, elements.start+i*refSize
		if elem.kind == KindUnion {
			if t, at = elem.enum.typeOf(w.text(node + f.tag.slot)[i]), w.ref(at).start; t == nil {
				continue
			}
		}
		target, err := w.target(t, at)
		if err != nil {
			return 0, inElement(i, err)
		}
		w.point(pos+offsetSize+i*offsetSize, target)
	}
	return pos, nil
}
