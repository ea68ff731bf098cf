package journal

import (
	"errors"
	"io"
	"slices"
)

const (
	readAhead = 256 << 10
	glance    = 8 << 10 // what is read ahead while seeking
)

// scanner walks the records of a file, from offset to end.
type scanner struct {
	file        io.ReaderAt
	salt        salt
	offset, end int64
	glancing    bool

	buffer []byte
	ahead  []byte // the part of buffer that starts at offset
}

// take returns the record at offset, or nil if no good one is there. A record is
// good until the next call.
func (s *scanner) take() (frame, error) {
	record, err := s.peek(frameSize)
	if record == nil || !record.startsWell(s.salt) {
		return nil, err
	}
	if record, err = s.peek(record.size()); record == nil {
		return nil, err
	}
	if s.skip(len(record)); !record.endsWell(s.salt) {
		return nil, nil
	}
	return record, nil
}

// find passes over damage, to the next record that is numbered from or later. It
// returns nil at the end.
func (s *scanner) find(from uint64) (frame, error) {
	for {
		start := s.offset
		switch record, err := s.take(); {
		case err != nil:
			return nil, err
		case record != nil && record.seq() >= from:
			return record, nil
		case s.offset > start:
		case len(s.ahead) < frameSize || frame(s.ahead).startsWell(s.salt):
			return nil, nil // the file ends inside this record
		default:
			s.skip(1)
		}
	}
}

func (s *scanner) skip(n int) {
	s.offset += int64(n)
	s.ahead = s.ahead[n:]
}

// peek returns the next n bytes, or nil if there are fewer.
func (s *scanner) peek(n int) (frame, error) {
	if len(s.ahead) >= n {
		return s.ahead[:n], nil
	}
	if int64(n) > s.end-s.offset {
		return nil, nil
	}
	size := readAhead
	if s.glancing {
		size = glance
	}
	size = int(min(int64(max(n, size)), s.end-s.offset))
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
