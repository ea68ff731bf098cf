//go:build !purego

package fastutf8

import (
	"unicode/utf8"

	"golang.org/x/sys/cpu"
)

const (
	blockSize  = 32
	lookBehind = 3
)

// Copy copies src to dst, which has room and does not overlap it, and reports whether
// it is UTF-8. It is fast if src starts with three ASCII bytes, and ends with one.
func Copy(dst, src []byte) bool {
	dst = dst[:len(src)]
	if len(src) < lookBehind+blockSize || src[0]|src[1]|src[2]|src[len(src)-1] >= utf8.RuneSelf || !cpu.X86.HasAVX2 {
		copy(dst, src)
		return utf8.Valid(src)
	}
	dst[0], dst[1], dst[2] = src[0], src[1], src[2]
	return copyAVX2(&dst[lookBehind], &src[lookBehind], &src[len(src)-blockSize], &tables)
}

// copyAVX2 copies the blocks from first to last, and checks each with the three bytes
// before it.
//
//go:noescape
func copyAVX2(dst, first, last *byte, t *lookups) bool

// The method is Keiser and Lemire's. Nearly every fault shows in a pair of
// neighbouring bytes, and then in three of its nibbles. Each nibble looks up the
// faults that it could be part of, a bit for each; those that all three have are there.
type lookups struct {
	firstHigh, firstLow, secondHigh [16]byte
	lowNibble, third, fourth, top   byte
}

var tables = func() lookups {
	t := lookups{lowNibble: 0x0f, third: 0xe0 - 0x80, fourth: 0xf0 - 0x80, top: 0x80}
	const (
		anyNibble    = 0xffff // a set of nibbles has a bit for each
		ascii        = 0x00ff
		continuation = 0x0f00
		lead         = 0xf000
	)
	for bit, fault := range [8]struct{ firstHigh, firstLow, secondHigh uint16 }{
		{lead, anyNibble, ascii | lead},           // cut short
		{ascii, anyNibble, continuation},          // with no lead
		{1 << 0xc, 1<<0 | 1<<1, continuation},     // C0, C1: too long a form
		{1 << 0xe, 1 << 0, 1<<8 | 1<<9},           // E0 80–9F: too long a form
		{1 << 0xe, 1 << 0xd, 1<<0xa | 1<<0xb},     // ED A0–BF: a surrogate
		{1 << 0xf, 0xfff0, continuation &^ 0x100}, // F4–FF 90–BF: past Unicode
		{1 << 0xf, 0xffe1, 1 << 8},                // F0, F5–FF 80–8F: too long a form, or past Unicode
		{continuation, anyNibble, continuation},   // right for a third or a fourth byte, and only then
	} {
		for nibble := range 16 {
			t.firstHigh[nibble] |= byte(fault.firstHigh>>nibble&1) << bit
			t.firstLow[nibble] |= byte(fault.firstLow>>nibble&1) << bit
			t.secondHigh[nibble] |= byte(fault.secondHigh>>nibble&1) << bit
		}
	}
	return t
}()
