package journal

import (
	"errors"
	"io"
	"slices"
)

const readAhead = 256 << 10

// scanner walks the records of a file, from offset to end.
type scanner struct {
	file        io.ReaderAt
	salt        salt
	offset, end int64

	buffer []byte
	ahead  []byte // the part of buffer that starts at offset
}

// find returns the next good record that is numbered from or later, and how many
// bytes it passed to get there. The record is nil at the end, and is good until
// the next call.
func (s *scanner) find(from uint64) (record frame, skipped int64, err error) {
	for start := s.offset; ; {
		skipped = s.offset - start
		if record, err = s.peek(frameSize); record == nil {
			return nil, s.end - start, err
		}
		if !record.startsWell(s.salt) {
			s.skip(1)
			continue
		}
		if record, err = s.peek(record.size()); record == nil {
			return nil, s.end - start, err
		}
		s.skip(len(record))
		if record.endsWell(s.salt) && record.seq() >= from {
			return record, skipped, nil
		}
	}
}

func (s *scanner) skip(n int) {
	s.offset += int64(n)
	s.ahead = s.ahead[n:]
}

// peek returns the next n bytes, or nil if there are fewer.
func (s *scanner) peek(n int) ([]byte, error) {
	if len(s.ahead) >= n {
		return s.ahead[:n], nil
	}
	if int64(n) > s.end-s.offset {
		return nil, nil
	}
	size := int(min(int64(max(n, readAhead)), s.end-s.offset))
	s.buffer = slices.Grow(s.buffer[:0], size)[:size]
	got, err := s.file.ReadAt(s.buffer, s.offset)
	s.ahead = s.buffer[:got]
	switch {
	case got >= n:
		return s.ahead[:n], nil
	case errors.Is(err, io.EOF):
		return nil, nil
	}
	return nil, err
}
