package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"time"
)

// A snapshot is a header and then blocks, of which the last is empty. Numbers are
// little-endian. Each checksum is the CRC-32C of all that is before it, checksums
// aside, so that no block can be dropped, repeated or moved.
//
//	header  | "EKCACHE\n" | version: 4 | type: 16 | Unix milliseconds: 8 | checksum: 4 |
//	block   | length: 4 | entries | checksum: 4 |
//	entry   | milliseconds left, or 0 for ever: uvarint | length: uvarint | record |
//
// The type is a hash of the names and layouts of the key and value types, and the
// byte order. A Cache's record is its entry as it lies in memory.
const (
	snapshotMagic   = "EKCACHE\n"
	snapshotVersion = 1
	blockBytes      = 64 << 10 // a block ends with the entry that passes this
)

// ErrSnapshot is the error for a snapshot that is damaged, of other types, or from
// a later release.
var ErrSnapshot = errors.New("cache: the snapshot is refused")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A format is what snapshots need to know of a kind of cache.
type format interface {
	recorder
	typeName() string
	maxRecord() int
	// addRecord stores an entry unless its key has one, and reports whether the
	// record is well formed.
	addRecord(record []byte, l lease, now millis) bool
}

func typeHash(f format) [16]byte {
	sum := sha256.Sum256([]byte(f.typeName()))
	return [16]byte(sum[:])
}

func (c *core) save(w io.Writer, f format) error {
	if c.isClosed() {
		return ErrClosed
	}
	var checksum uint32
	write := func(part []byte) error {
		checksum = crc32.Update(checksum, castagnoli, part)
		_, err := w.Write(binary.LittleEndian.AppendUint32(part, checksum))
		return err
	}
	// The wall clock is read first and rounded down, so that no entry gains time.
	saved, now, kind := time.Now().UnixMilli(), c.now()+1, typeHash(f)
	header := append(binary.LittleEndian.AppendUint32([]byte(snapshotMagic), snapshotVersion), kind[:]...)
	if err := write(binary.LittleEndian.AppendUint64(header, uint64(saved))); err != nil {
		return err
	}

	block := make([]byte, 4, 2*blockBytes)
	flush := func() error {
		binary.LittleEndian.PutUint32(block, uint32(len(block)-4))
		defer func() { block = block[:4] }()
		return write(block)
	}
	for record, l := range c.records(f) {
		left := l.deadline() - now
		if l.deadline() == never {
			left = 0
		} else if left <= 0 {
			continue
		}
		block = append(binary.AppendUvarint(binary.AppendUvarint(block, uint64(left)), uint64(len(record))), record...)
		if len(block) > blockBytes {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	if c.isClosed() { // what was written lacks entries, and must not pass for whole
		return ErrClosed
	}
	if len(block) > 4 {
		if err := flush(); err != nil {
			return err
		}
	}
	return flush()
}

// A snapshotReader reads no further than the snapshot's end.
type snapshotReader struct {
	r        io.Reader
	checksum uint32
	buffer   []byte
}

func refusef(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrSnapshot, fmt.Sprintf(format, args...))
}

// read returns bytes that last until the next call.
func (s *snapshotReader) read(n int) ([]byte, error) {
	s.buffer = slices.Grow(s.buffer[:0], n)[:n]
	if _, err := io.ReadFull(s.r, s.buffer); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, refusef("it is cut short")
	} else if err != nil {
		return nil, fmt.Errorf("cache: reading the snapshot: %w", err)
	}
	return s.buffer, nil
}

func (s *snapshotReader) readUnchecked(n int) ([]byte, error) {
	part, err := s.read(n)
	s.checksum = crc32.Update(s.checksum, castagnoli, part)
	return part, err
}

// readChecked reads n bytes and the checksum after them.
func (s *snapshotReader) readChecked(n int) ([]byte, error) {
	part, err := s.read(n + 4)
	if err != nil {
		return nil, err
	}
	if s.checksum = crc32.Update(s.checksum, castagnoli, part[:n]); s.checksum != binary.LittleEndian.Uint32(part[n:]) {
		return nil, refusef("it is damaged: a checksum is wrong")
	}
	return part[:n], nil
}

func (s *snapshotReader) readHeader(f format) (saved time.Time, err error) {
	start, err := s.readUnchecked(len(snapshotMagic) + 4)
	if err != nil {
		return saved, err
	}
	if string(start[:len(snapshotMagic)]) != snapshotMagic {
		return saved, refusef("it is not a cache's snapshot")
	}
	if version := binary.LittleEndian.Uint32(start[len(snapshotMagic):]); version != snapshotVersion {
		return saved, refusef("it has version %d, and this release reads %d", version, snapshotVersion)
	}
	rest, err := s.readChecked(16 + 8)
	if err != nil {
		return saved, err
	}
	if [16]byte(rest) != typeHash(f) {
		return saved, refusef("it has other key or value types than this cache")
	}
	return time.UnixMilli(int64(binary.LittleEndian.Uint64(rest[16:]))), nil
}

// readSnapshot adds entries as they come, before the snapshot is known to be whole.
func (c *core) readSnapshot(r io.Reader, f format) error {
	s := snapshotReader{r: r}
	saved, err := s.readHeader(f)
	if err != nil {
		return err
	}
	// This is when the snapshot was saved, on our clock. If the wall clock has
	// gone back since, no time is taken to have passed.
	origin := c.now() - millis(max(time.Since(saved), 0)/time.Millisecond) - 1
	for {
		length, err := s.readUnchecked(4)
		if err != nil {
			return err
		}
		n := uint64(binary.LittleEndian.Uint32(length))
		if n > uint64(blockBytes+f.maxRecord()+2*binary.MaxVarintLen64) {
			return refusef("it is damaged: a block claims %d bytes", n)
		}
		block, err := s.readChecked(int(n))
		if err != nil || n == 0 {
			return err
		}
		if !readEntries(block, origin, c.now(), f) {
			return refusef("it is damaged: an entry is malformed")
		}
	}
}

func readEntries(block []byte, origin, now millis, f format) bool {
	for len(block) > 0 {
		left, n := binary.Uvarint(block)
		size, m := binary.Uvarint(block[max(n, 0):])
		if n <= 0 || m <= 0 || left > uint64(never) || size > uint64(len(block)-n-m) {
			return false
		}
		record, deadline := block[n+m:][:size], origin+millis(left)
		if block = block[n+m+len(record):]; left == 0 {
			deadline = never
		}
		if deadline > now && !f.addRecord(record, newLease(deadline), now) {
			return false
		}
	}
	return true
}
