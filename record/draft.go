package record

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// A draft is a record under construction: a tree in one slice of bytes, in which
// every field has a fixed slot, so that fields come in any order and can be
// overwritten. Handles, JSON and existing records all fill a draft, and the writer
// alone turns it into FlatBuffers.
//
//	node  a table: a byte that says it had unknown fields, then for each field a
//	      mark that says it is set, and a slot, which starts out as its default
//	slot  a scalar, a struct or an array as on the wire, or else a ref
//	ref   three uint32: where the contents start, their count, and the room for them
//
// The contents of a table's ref are a node, a string's are bytes, a vector's are
// slots, and a union's are one slot. The root's node is at 0, so a ref that starts
// at 0 is not set. Only a vector's ref needs its room.
type draft struct {
	bytes   []byte
	filling int // calls of VectorHandle.Add under way
}

const (
	nodeHeader  = 1
	refSize     = 12
	minNodeSlot = 8 // the writer compares and moves that many bytes at once
)

var errTooLarge = fmt.Errorf("the record takes over %d MiB to build", maxDraft>>20)

// A place is a slot, and the type that it holds.
type place struct {
	typ *typ
	at  int
	tag int // the slot of a union's tag, or of the vector of them
}

type ref struct{ start, count, room int }

func (d *draft) view() view { return view(borrowString(d.bytes)) }

func (d *draft) ref(at int) ref {
	b := d.bytes[at : at+refSize]
	le := binary.LittleEndian
	return ref{int(le.Uint32(b)), int(le.Uint32(b[4:])), int(le.Uint32(b[8:]))}
}

func (d *draft) setRef(at int, r ref) {
	b := d.bytes[at : at+refSize]
	binary.LittleEndian.PutUint64(b, uint64(r.start)|uint64(r.count)<<32)
	binary.LittleEndian.PutUint32(b[8:], uint32(r.room))
}

func (d *draft) reset(root *Table) {
	d.bytes = d.bytes[:0]
	d.newNode(root)
}

func (d *draft) newNode(t *Table) int {
	node := d.alloc(t.nodeSize)
	for _, f := range t.defaulted {
		binary.LittleEndian.PutUint64(d.bytes[node+f.slot:], f.defaultBits)
	}
	return node
}

func (d *draft) fits(more int64) bool { return int64(len(d.bytes))+more <= maxDraft }

// alloc returns the start of size zeroed bytes. What the schema does not bound
// must be checked with fits.
func (d *draft) alloc(size int) int {
	start := len(d.bytes)
	if size > cap(d.bytes)-start {
		d.bytes = slices.Grow(d.bytes, size)
	}
	d.bytes = d.bytes[:start+size]
	clear(d.bytes[start:])
	return start
}

func (d *draft) isSet(node int, f *field) bool { return d.bytes[node+f.mark] != 0 }

// enter marks a field as set, and returns its place. The node may be a struct's slot.
func (d *draft) enter(t *Table, node int, f *field) place {
	if t.isStruct {
		return place{typ: &f.typ, at: node + f.offset}
	}
	d.bytes[node+f.mark] = 1
	p := place{typ: &f.typ, at: node + f.slot}
	if f.tag != nil {
		d.bytes[node+f.tag.mark] = 1
		p.tag = node + f.tag.slot
	}
	return p
}

func (d *draft) unset(node int, f *field) {
	d.bytes[node+f.mark] = 0
	clear(d.bytes[node+f.slot:][:f.slotSize])
	binary.LittleEndian.PutUint64(d.bytes[node+f.slot:], f.defaultBits)
}

// open returns the node of the table or struct at a place, and makes it if need be.
func (d *draft) open(p place) int {
	if p.typ.kind == KindStruct {
		return p.at
	}
	node := d.ref(p.at).start
	if node == 0 {
		node = d.newNode(p.typ.table)
		d.setRef(p.at, ref{start: node})
	}
	return node
}

// box gives a union a new, empty value, and leaves its tag alone.
func (d *draft) box(union place, t *typ) place {
	at := d.alloc(t.slotSize)
	d.setRef(union.at, ref{start: at})
	return place{typ: t, at: at}
}

// choose returns the place of a union's member, which replaces any other.
func (d *draft) choose(union place, m *member) place {
	if at := d.ref(union.at).start; at != 0 && uint64(d.bytes[union.tag]) == m.bits {
		return place{typ: m.typ, at: at}
	}
	d.bytes[union.tag] = uint8(m.bits)
	return d.box(union, m.typ)
}

func (d *draft) putScalar(p place, bits uint64) {
	switch b := d.bytes[p.at:]; p.typ.size {
	case 1:
		b[0] = uint8(bits)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(bits))
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(bits))
	default:
		binary.LittleEndian.PutUint64(b, bits)
	}
}

// textRoom returns what a string takes, in a draft as on the wire: its length, which a
// draft leaves blank, its bytes, a NUL and padding.
func textRoom(length int) int { return offsetSize + (length+offsetSize)&^(offsetSize-1) }

// putText sets a string, or a vector of bytes.
func (d *draft) putText(at int, text string) error {
	if !d.fits(int64(len(text))) {
		return errTooLarge
	}
	start := d.alloc(textRoom(len(text))) + offsetSize
	d.setRef(at, ref{start, len(text), len(text)})
	copy(d.bytes[start:], text)
	return nil
}

func (d *draft) text(at int) string {
	r := d.ref(at)
	return string(d.view()[r.start:][:r.count])
}
