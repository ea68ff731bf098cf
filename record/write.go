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
	w.draft = d
	w.out = w.out[:0]
	w.vtables = w.vtables[:0]
	w.align, w.depth, w.dropUnknown = offsetSize, 0, options&DropUnknown != 0
	if options&SizePrefixed != 0 {
		root, w.align = offsetSize, 8 // so that a record after this one is aligned too
		w.out = append(w.out, 0, 0, 0, 0)
	}
	if w.out = append(w.out, 0, 0, 0, 0); t.identifier != "" {
		w.out = append(w.out, t.identifier...)
	}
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
	binary.LittleEndian.PutUint32(w.out[at:at+offsetSize], uint32(target-at))
}

func (w *writer) table(t *Table, node int) (int, error) {
	if w.needsCheck(t, node) {
		if err := w.check(t, node); err != nil {
			return 0, err
		}
	}
	w.pad(t.align, offsetSize)
	to := placed{table: len(w.out)}
	to.vtable = w.placeVTable(w.inlineFields(t, node))
	unchecked(w.out).put32(to.table, uint32(to.table-to.vtable))

	w.depth++
	for rest := t.offsets; len(rest) > 0; {
		var err error
		switch f := rest[0]; {
		case !w.isSet(node, f):
			rest = rest[1:]
		case f.kind == KindString:
			var n int
			n, err = w.stringRun(node, rest, to)
			rest = rest[n:]
		default:
			rest, err = rest[1:], w.field(node, f, to)
		}
		if err != nil {
			return 0, err
		}
	}
	w.depth--
	return to.table, nil
}

// A placed table is in the output, and has offsets yet to be filled in.
type placed struct{ table, vtable int }

// A cell is what the writer's inner loops need of a field: a word of the node, what
// that holds if the field is to be left out, and the field's entry in a vtable.
type cell struct {
	absent      uint64
	word, entry uint32
	size        int
}

// needsMark reports whether a field's slot cannot tell that it is to be stored. Its
// mark then has a word to itself.
func (f *field) needsMark() bool { return f.optional || f.kind == KindStruct }

func cellOf(f *field) cell {
	c := cell{absent: f.defaultBits, word: uint32(f.slot), entry: uint32(f.offset), size: f.size}
	if f.needsMark() {
		c.word = uint32(f.mark)
	}
	return c
}

// inlineFields writes a table but for its offsets, and returns its vtable. Fields
// go widest first, and so need no padding between them.
func (w *writer) inlineFields(t *Table, node int) []byte {
	pos, entries := len(w.out), vtableHeader+2*len(t.fields)
	if cap(w.out) < pos+t.size+minNodeSlot || cap(w.vtable) < entries {
		w.makeRoom(t.size+minNodeSlot, entries)
	}
	vtable := unchecked(w.vtable)
	size := pack(&t.cells[0], &t.cells[len(t.cells)-1], unchecked(w.out).from(pos), vtable, unchecked(w.bytes).from(node))
	if w.out = w.out[:pos+size]; len(t.marked) > 0 {
		w.markedFields(t, node, pos)
	}
	for entries > vtableHeader && vtable.u16(entries-2) == 0 {
		entries -= 2
	}
	vtable.put32(0, uint32(entries|size<<16))
	return w.vtable[:entries]
}

//go:noinline
func (w *writer) makeRoom(out, vtable int) {
	w.out, w.vtable = slices.Grow(w.out, out), slices.Grow(w.vtable, vtable)
}

// pack gives each field that is to be stored its place, and moves its word there,
// whatever its size. It fills in every entry of the vtable, and returns the table's
// size. Inlined, it would lose its registers.
//
//go:noinline
func pack(first, end *cell, table, vtable, node block) int {
	size := offsetSize
	for c := first; c != end; c = c.next() {
		if word := node.u64(int(c.word)); word != c.absent {
			table.put64(size, word)
			vtable.put16(int(c.entry), uint16(size))
			size += c.size
		} else {
			vtable.put16(int(c.entry), 0)
		}
	}
	return size
}

// markedFields puts values where pack left their marks.
func (w *writer) markedFields(t *Table, node, table int) {
	for _, f := range t.marked {
		if w.isSet(node, f) {
			copy(w.out[table+int(unchecked(w.vtable).u16(f.offset)):], w.bytes[node+f.slot:][:f.size])
		}
	}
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
	at := roundUp(len(w.out), 2)
	w.out = append(w.out, 0) // cut again if it is not needed, which spares a branch
	w.out = w.out[:at]
	w.out = append(w.out, vtable...)
	w.vtables = append(w.vtables, at)
	return at
}

// field writes the vector, table or union that a field points to.
func (w *writer) field(node int, f *field, in placed) (err error) {
	var target int
	switch at := node + f.slot; f.kind {
	case KindVector:
		target, err = w.vector(node, f)
	case KindUnion:
		target, err = w.target(f.enum.typeOf(w.bytes[node+f.tag.slot]), w.ref(at).start)
	default:
		target, err = w.target(&f.typ, at)
	}
	if err != nil {
		return inField(f.name, err)
	}
	w.point(in.table+int(binary.LittleEndian.Uint16(w.out[in.vtable+f.offset:])), target)
	return nil
}

// target writes the string, table or struct in a slot.
func (w *writer) target(t *typ, at int) (int, error) {
	switch t.kind {
	case KindString:
		return w.string(w.ref(at))
	case KindTable:
		return w.table(t.table, w.ref(at).start)
	}
	w.pad(t.align, 0)
	w.out = append(w.out, w.bytes[at:][:t.size]...)
	return len(w.out) - t.size, nil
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
