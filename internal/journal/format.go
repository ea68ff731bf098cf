package journal

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
)

// MaxPayload is the size of the largest record.
const MaxPayload = 4 << 20

const (
	magic   = "EVENJRNL"
	version = 1

	copySize   = 512 // a sector, so that one torn write spoils one copy
	headerSize = 2 * copySize
	headerSum  = 68
	frameSize  = 28 // what goes before a payload
)

var (
	// ErrNewerVersion means that a folder's files are in a later format.
	ErrNewerVersion = errors.New("written by a newer version of Evenkeel")

	errBadHeader = errors.New("damaged header")

	le         = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// ID is drawn at random when a journal is made. With a record's number, it names
// that record across replicas and wiped folders.
type ID [16]byte

func (id ID) String() string { return hex.EncodeToString(id[:]) }

type salt uint32

func (s salt) sum(b []byte) uint32 { return crc32.Update(uint32(s), castagnoli, b) }

// signed reports whether a copy of a header has the right sum.
func (s salt) signed(c []byte) bool { return le.Uint32(c[headerSum:]) == s.sum(c[:headerSum]) }

// header describes the synced records of a segment.
type header struct {
	id             ID
	end            int64
	next           uint64
	oldest, newest int64 // an empty segment has the time of the record before it
	expiryClock    int64
}

func (h *header) encode(b *[headerSize]byte, s salt) {
	copy(b[:], magic)
	le.PutUint32(b[8:], version)
	copy(b[12:], h.id[:])
	le.PutUint64(b[28:], uint64(h.end))
	le.PutUint64(b[36:], h.next)
	le.PutUint64(b[44:], uint64(h.oldest))
	le.PutUint64(b[52:], uint64(h.newest))
	le.PutUint64(b[60:], uint64(h.expiryClock))
	le.PutUint32(b[headerSum:], s.sum(b[:headerSum]))
	copy(b[copySize:], b[:copySize])
}

// decodeHeader returns the later of the copies that are whole.
func decodeHeader(b *[headerSize]byte, s salt) (best header, err error) {
	for _, c := range [][]byte{b[:copySize], b[copySize:]} {
		if !s.signed(c) || string(c[:8]) != magic || le.Uint32(c[8:]) != version || int64(le.Uint64(c[28:])) <= best.end {
			continue
		}
		best = header{
			id:          ID(c[12:28]),
			end:         int64(le.Uint64(c[28:])),
			next:        le.Uint64(c[36:]),
			oldest:      int64(le.Uint64(c[44:])),
			newest:      int64(le.Uint64(c[52:])),
			expiryClock: int64(le.Uint64(c[60:])),
		}
	}
	switch v := le.Uint32(b[8:]); {
	case best.end >= headerSize:
		return best, nil
	case string(b[:8]) == magic && v > version:
		return header{}, fmt.Errorf("%w (format %d, and this one reads %d): upgrade", ErrNewerVersion, v, version)
	}
	return header{}, errBadHeader
}

// include moves the header past a record.
func (h *header) include(f frame) {
	if h.end == headerSize {
		h.oldest = f.time()
	}
	h.end += int64(f.size())
	h.next, h.newest = f.seq()+1, f.time()
}

// frame is bytes that start with a record.
type frame []byte

// appendFrame leaves the sums to seal, since they depend on the segment.
func appendFrame(b []byte, seq uint64, time int64, payload []byte) []byte {
	var f [frameSize]byte
	le.PutUint32(f[4:], uint32(len(payload)))
	le.PutUint64(f[8:], seq)
	le.PutUint64(f[16:], uint64(time))
	return append(append(b, f[:]...), payload...)
}

func (f frame) length() uint32  { return le.Uint32(f[4:]) }
func (f frame) size() int       { return frameSize + int(f.length()) }
func (f frame) seq() uint64     { return le.Uint64(f[8:]) }
func (f frame) time() int64     { return int64(le.Uint64(f[16:])) }
func (f frame) payload() []byte { return f[frameSize:f.size():f.size()] }

func (f frame) seal(s salt) {
	le.PutUint32(f[24:], s.sum(f.payload()))
	le.PutUint32(f, s.sum(f[4:frameSize]))
}

// startsWell needs only the first frameSize bytes.
func (f frame) startsWell(s salt) bool {
	return f.length() <= MaxPayload && f.seq() > 0 && le.Uint32(f) == s.sum(f[4:frameSize])
}

func (f frame) endsWell(s salt) bool { return le.Uint32(f[24:]) == s.sum(f.payload()) }
