package httpcache

import (
	"io"
	"slices"
	"sync"
)

// A spool is a body that one goroutine gathers while another reads it, so that a
// slow reader does not hold up those who wait for the whole.
type spool struct {
	source io.ReadCloser // the filler's until it has finished, and then the reader's

	mu       sync.Mutex
	changed  sync.Cond
	gathered []byte
	read     int
	finished bool
	err      error // that the filler met, or nil if it stopped at its limit
	closed   bool
}

func newSpool(source io.ReadCloser) *spool {
	s := &spool{source: source}
	s.changed.L = &s.mu
	return s
}

// fill gathers until there is an error, such as io.EOF, or over limit bytes.
func (s *spool) fill(limit int) (gathered []byte, err error) {
	for err == nil && len(gathered) <= limit {
		var n int
		gathered = slices.Grow(gathered, max(len(gathered)/2, 4<<10))
		n, err = s.source.Read(gathered[len(gathered):cap(gathered)])
		gathered = gathered[:len(gathered)+n]

		s.mu.Lock()
		s.gathered = gathered
		s.mu.Unlock()
		if err == nil {
			s.changed.Signal()
		}
	}
	return gathered, err
}

// finish follows fill, with its error.
func (s *spool) finish(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished, s.err = true, err
	s.changed.Signal()
	if s.closed {
		s.source.Close()
	}
}

func (s *spool) Read(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.read == len(s.gathered) && !s.finished {
		s.changed.Wait()
	}
	if s.read == len(s.gathered) && s.err == nil {
		return s.source.Read(p)
	}
	n := copy(p, s.gathered[s.read:])
	if s.read += n; s.read < len(s.gathered) {
		return n, nil
	}
	return n, s.err
}

func (s *spool) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.finished {
		return s.source.Close()
	}
	return nil
}
