package record

import "unsafe"

// This file holds all the unsafe code. Every read of a caller's buffer has Go's own
// bounds check.
//
// Strings and bytes are borrowed from a buffer that its owner leaves unchanged.
//
// A handle's type argument T is checked against the schema when the handle is made.
// After that, cast only renames a type: to T from the same type, or from the type
// that underlies it, or an unsigned integer of its size, and back.

func borrowString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
func borrowBytes(s string) []byte  { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func cast[To, From any](v From) To { return *(*To)(unsafe.Pointer(&v)) }

// The sizes below are constant in each instance, so the switches compile to nothing.

func fromBits[T Value](bits uint64) (v T) {
	switch unsafe.Sizeof(v) {
	case 1:
		return cast[T](uint8(bits))
	case 2:
		return cast[T](uint16(bits))
	case 4:
		return cast[T](uint32(bits))
	}
	return cast[T](bits)
}

func toBits[T Value](v T) uint64 {
	switch unsafe.Sizeof(v) {
	case 1:
		return uint64(cast[uint8](v))
	case 2:
		return uint64(cast[uint16](v))
	case 4:
		return uint64(cast[uint32](v))
	}
	return cast[uint64](v)
}

func sizeOf[T Value]() int {
	var v T
	return int(unsafe.Sizeof(v))
}

// A block is a draft's or a writer's own memory, without bounds checks, for the few
// loops that building spends its time in. Its user first makes sure of the room. A
// place within a node, a table or a vtable follows from a [Table]'s layout alone,
// and a draft's memory never shrinks, so a node that was once in it always is.
type block struct{ start unsafe.Pointer }

func unchecked(b []byte) block { return block{unsafe.Pointer(unsafe.SliceData(b))} }

func (b block) from(at int) block { return block{unsafe.Add(b.start, at)} }

func (b block) put8(at int, v uint8) { *(*uint8)(unsafe.Add(b.start, at)) = v }

// These spell out their bytes, which the compiler joins into one move. Through
// encoding/binary, each would leave a NOP behind for its second level of inlining.

func (b block) u16(at int) uint16 {
	p := (*[2]byte)(unsafe.Add(b.start, at))
	return uint16(p[0]) | uint16(p[1])<<8
}

func (b block) u32(at int) uint32 {
	p := (*[4]byte)(unsafe.Add(b.start, at))
	return uint32(p[0]) | uint32(p[1])<<8 | uint32(p[2])<<16 | uint32(p[3])<<24
}

func (b block) u64(at int) uint64 {
	p := (*[8]byte)(unsafe.Add(b.start, at))
	return uint64(p[0]) | uint64(p[1])<<8 | uint64(p[2])<<16 | uint64(p[3])<<24 |
		uint64(p[4])<<32 | uint64(p[5])<<40 | uint64(p[6])<<48 | uint64(p[7])<<56
}

func (b block) put16(at int, v uint16) {
	p := (*[2]byte)(unsafe.Add(b.start, at))
	p[0], p[1] = byte(v), byte(v>>8)
}

func (b block) put32(at int, v uint32) {
	p := (*[4]byte)(unsafe.Add(b.start, at))
	p[0], p[1], p[2], p[3] = byte(v), byte(v>>8), byte(v>>16), byte(v>>24)
}

func (b block) put64(at int, v uint64) {
	p := (*[8]byte)(unsafe.Add(b.start, at))
	p[0], p[1], p[2], p[3] = byte(v), byte(v>>8), byte(v>>16), byte(v>>24)
	p[4], p[5], p[6], p[7] = byte(v>>32), byte(v>>40), byte(v>>48), byte(v>>56)
}

// putText fills the textRoom from start to end.
func (b block) putText(start, end int, text string) {
	*(*[offsetSize]byte)(unsafe.Add(b.start, start)) = [offsetSize]byte{}
	*(*[offsetSize]byte)(unsafe.Add(b.start, end-offsetSize)) = [offsetSize]byte{}
	copy((*[maxDraft]byte)(unsafe.Add(b.start, start+offsetSize))[:len(text):len(text)], text)
}

// next steps through a table's cells. It must not be called on the last.
func (c *cell) next() *cell { return (*cell)(unsafe.Add(unsafe.Pointer(c), unsafe.Sizeof(*c))) }
