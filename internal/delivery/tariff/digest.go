package tariff

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
)

// A digest is a sum of the hashes of rows, so that their order is no part of
// it. It tells books apart; it is no defence against forgery.
type digest uint64

func digestRow(key string, values Fields, when Period) digest {
	text := make([]byte, 0, 256)
	text = binary.AppendVarint(binary.AppendVarint(text, int64(when.From)), int64(when.Until))
	text = append(text, key...)
	for _, f := range values {
		text = append(append(append(append(text, 0), f.Name...), 0), f.Value...)
	}
	sum := sha256.Sum256(text)
	return digest(binary.LittleEndian.Uint64(sum[:]))
}

// salt returns an odd number that stands for a name. A route's hash is the
// product of those of its parts, since hashing 64 million routes one by one
// would take longer than reading them.
func salt(name string) digest { return digestRow(name, nil, Always) | 1 }

// asOrigin turns an area's salt into another, so that a route and its reverse
// have different hashes.
func (d digest) asOrigin() digest { return (d ^ d>>31) | 1 }

func (d digest) String() string { return fmt.Sprintf("%08x", uint32(d>>32)) }
