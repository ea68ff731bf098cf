package event

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"time"
)

// An ID is a UUID. An event's is of version 7: the millisecond at which it came, and
// 74 random bits. All of that is stored, so it owes nothing to where it is stored.
type ID [16]byte

func newID(at time.Time, n nonce) (id ID) {
	binary.BigEndian.PutUint64(id[:], uint64(at.UnixMilli())<<16|uint64(n.high))
	binary.BigEndian.PutUint64(id[8:], n.low)
	return id.versioned(7)
}

// RandomID returns a UUID of version 4.
func RandomID() (id ID) {
	le.PutUint64(id[:], rand.Uint64())
	le.PutUint64(id[8:], rand.Uint64())
	return id.versioned(4)
}

func (id ID) versioned(version byte) ID {
	id[6] = id[6]&0x0F | version<<4
	id[8] = id[8]&0x3F | 0x80
	return id
}

// groups are where each run of digits starts, in bytes.
var groups = [...]int{0, 4, 6, 8, 10, 16}

// AppendTo appends the usual 36 characters.
func (id ID) AppendTo(dst []byte) []byte {
	for i := range 5 {
		dst = append(hex.AppendEncode(dst, id[groups[i]:groups[i+1]]), '-')
	}
	return dst[:len(dst)-1]
}

func (id ID) String() string { return string(id.AppendTo(nil)) }

// ParseID reads the usual 36 characters, in either case.
func ParseID(text []byte) (id ID, ok bool) {
	if len(text) != 36 {
		return id, false
	}
	for i := range 5 {
		from, to := 2*groups[i]+i, 2*groups[i+1]+i
		if _, err := hex.Decode(id[groups[i]:], text[from:to]); err != nil || i < 4 && text[to] != '-' {
			return ID{}, false
		}
	}
	return id, true
}
