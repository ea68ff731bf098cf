package lookup

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"

	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// A ref is a kind and an ID, in a form that has no pointer and so can key the
// cache. An ID of up to 15 bytes is spelt out, and a longer one is hashed.
type ref [16]byte

const (
	kindBits   = 0x03 // of a ref's first byte
	hashedFlag = 0x04
)

func refOf(kind Kind, id []byte) (r ref) {
	if len(id) >= len(r) {
		return hashedRef(kind, id)
	}
	r[0] = byte(kind)
	copy(r[1:], id) // an ID has no zero byte, so the padding is no part of it
	return r
}

func hashedRef(kind Kind, text []byte) ref {
	sum := sha256.Sum256(text)
	sum[0] = byte(kind) | hashedFlag
	return ref(sum[:])
}

// labelledRef is for one of a seller's several numbers. See [generations].
func labelledRef(kind Kind, user, label []byte, g generation) ref {
	text := make([]byte, 0, 2*MaxID+10)
	text = append(append(append(append(text, user...), 0), label...), 0)
	return hashedRef(kind, binary.LittleEndian.AppendUint64(text, uint64(g)))
}

func (r ref) kind() Kind { return Kind(r[0] & kindBits) }

// as returns the ref of the same ID, for another kind.
func (r ref) as(kind Kind) ref {
	r[0] = r[0]&^kindBits | byte(kind)
	return r
}

// hash is the same in every process. It spreads refs, and is no defence against
// IDs that are chosen to collide.
func (r *ref) hash() uint64 {
	hi, lo := bits.Mul64(binary.LittleEndian.Uint64(r[:])^0x9e3779b97f4a7c15, binary.LittleEndian.Uint64(r[8:])^0xd1b54a32d192ed03)
	return (hi ^ lo) * 0x9e3779b97f4a7c15
}

// A Phone is a number, ready to show.
type Phone struct {
	Number  number.Number
	Display number.Display
}

// An entry is a source's answer, as the cache holds it. Snapshots hold its layout.
type entry struct {
	Phone
	// stamp is 0 or else, for an anonymous number, the hash of its seller's ref,
	// and for a labelled one, its generation.
	stamp uint64
}

// faulty stands in an entry for a number that could not be had.
const faulty = number.Number(1)

func (e *entry) has() bool { return e.Number > faulty }
