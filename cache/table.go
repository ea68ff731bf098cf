package cache

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// This file has the layout of a shard's memory, and all the unsafe code that
// reaches into it.
//
// A table is a row of buckets. A key may be in either of two, so a look-up reads
// two headers, at once, and then the one payload whose tag matches:
//
//	bucket   | header, one cache line | payload × 8 |
//	header   | tag × 8 | history × 8 | lease × 8 |
//	payload  a Cache's key and value, or the offset of a Bytes' record
//
// The memory is reserved whole, and a table grows within it. Every bucket that
// any shift can name is therefore safe to read, even in the midst of a write.

const (
	slotsPerBucket = 8
	cacheLine      = 64
)

type header struct {
	tags      [slotsPerBucket]uint8 // 0 is a free slot
	histories [slotsPerBucket]history
	leaseLow  [slotsPerBucket]uint8
	leaseHigh [slotsPerBucket]uint32
}

// match has the top bit set of each byte whose slot has the tag.
func (h *header) match(tag uint8) uint64 {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	x := binary.LittleEndian.Uint64(h.tags[:]) ^ ones*uint64(tag)
	return ^(x&low + low | x | low)
}

// A slot is a place for one entry.
type slot struct {
	bucket *header
	index  int
}

func (s slot) tag() *uint8       { return &s.bucket.tags[s.index&7] }
func (s slot) history() *history { return &s.bucket.histories[s.index&7] }

func (s slot) lease() lease {
	return lease(s.bucket.leaseHigh[s.index&7])<<8 | lease(s.bucket.leaseLow[s.index&7])
}

func (s slot) setLease(l lease) {
	s.bucket.leaseHigh[s.index&7], s.bucket.leaseLow[s.index&7] = uint32(l>>8), uint8(l)
}

// payloadOf returns a slot's payload, in a table whose width is the size of T.
func payloadOf[T any](s slot) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(s.bucket), cacheLine+uintptr(s.index)*unsafe.Sizeof(*new(T))))
}

// bytesOf returns the memory of a value that has no pointers.
func bytesOf[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// wordOf returns a value of eight bytes as a number.
func wordOf[T any](p *T) uint64 { return binary.NativeEndian.Uint64(bytesOf(p)) }

// A row is equal parts of some memory. Its stride is negative if it grows down.
type row struct {
	first  unsafe.Pointer
	stride int
}

func newRow(memory []byte, offset, stride int) row {
	return row{unsafe.Pointer(&memory[offset]), stride}
}

func (r row) at(i int) unsafe.Pointer { return unsafe.Add(r.first, i*r.stride) }

type table struct {
	headers row
	// A key's buckets are picked among fullSize, and then shifted right. Taking
	// one off the shift thus splits each bucket into two neighbours.
	shift    uint8
	fullSize int
	width    int // of a payload
	ghosts   row // a ghostSet for each bucket
}

func (t *table) size() int { return (t.fullSize-1)>>t.shift + 1 }

func (t *table) bucket(i int) *header     { return (*header)(t.headers.at(i)) }
func (t *table) ghostSet(i int) *ghostSet { return (*ghostSet)(t.ghosts.at(i)) }

func (t *table) indexOf(h *header) int {
	return int(uintptr(unsafe.Pointer(h))-uintptr(t.headers.first)) / t.headers.stride
}

// move takes an entry to a free slot.
func (t *table) move(to, from slot) {
	*to.tag(), *to.history() = *from.tag(), *from.history()
	to.setLease(from.lease())
	copy(t.payload(to), t.payload(from))
	*from.tag() = 0
}

func (t *table) payload(s slot) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(unsafe.Pointer(s.bucket), cacheLine+s.index*t.width)), t.width)
}

// A probe is all that a key's hash decides.
type probe struct {
	shard   *shard
	buckets [2]int // before the shift
	hash    uint64
}

func (p *probe) tag() uint8 { return max(uint8(p.hash), 1) }

// A pair is a key's two buckets.
type pair [2]*header

func (p *probe) pair() pair {
	t := &p.shard.table
	shift := t.shift & 63
	return pair{t.bucket(p.buckets[0] >> shift), t.bucket(p.buckets[1] >> shift)}
}

// A matches is a set of the slots of a pair.
type matches uint64

func (p *pair) match(tag uint8) matches { return matches(p[0].match(tag)>>7 | p[1].match(tag)>>6) }

func (p *pair) first(m matches) slot {
	bit := bits.TrailingZeros64(uint64(m))
	return slot{p[bit&1], bit >> 3}
}

func (m matches) rest() matches { return m & (m - 1) }

// announce has both headers fetched.
func (p *pair) announce() { prefetch(unsafe.Pointer(p[0]), unsafe.Pointer(p[1])) }

// announceWith also has so many lines of each one's payloads fetched.
func (p *pair) announceWith(lines int) {
	prefetchBuckets(unsafe.Pointer(p[0]), unsafe.Pointer(p[1]), lines)
}

// announce is announceWith for a key's buckets. It reads the shard's shift with no lock.
func (p *probe) announce(lines int) {
	if lockFree {
		buckets := p.pair()
		buckets.announceWith(lines)
	}
}

// announceGhosts has a key's ghosts fetched, which it needs if it is new.
func (p *probe) announceGhosts() {
	if lockFree {
		ghosts := p.ghostSets()
		prefetch(unsafe.Pointer(ghosts[0]), unsafe.Pointer(ghosts[1]))
	}
}

// announce has the first and the last of some bytes fetched.
func announce(b []byte) {
	if len(b) > 0 {
		prefetch(unsafe.Pointer(&b[0]), unsafe.Pointer(&b[len(b)-1]))
	}
}

// stackHash differs between goroutines, most likely, and seldom changes in one.
func stackHash() uint64 {
	var onStack byte
	return uint64(uintptr(unsafe.Pointer(&onStack))>>11) * 0x9e3779b97f4a7c15
}
