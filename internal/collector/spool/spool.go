// Package spool keeps requests in a journal, and counts their events. Each request
// carries the count of those before it, so that the distance between any two places
// is known without reading what lies between.
package spool

import (
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/journal"
)

// A Spool is a journal of requests. Its methods are safe for concurrent use.
type Spool struct {
	*journal.Journal
	FS  durable.FS
	Dir string

	MaxBytes, MinFreeBytes int64

	mu     sync.Mutex // keeps ordinals in the order of the records
	events atomic.Uint64
}

// Open makes or recovers a spool, in a time that owes nothing to its size.
func Open(fsys durable.FS, dir string, opts journal.Options) (*Spool, error) {
	j, err := journal.Open(fsys, dir, opts)
	if err != nil {
		return nil, err
	}
	s := &Spool{Journal: j, FS: fsys, Dir: dir, MaxBytes: opts.MaxBytes, MinFreeBytes: opts.MinFreeBytes}
	if err := s.recount(); err != nil {
		return nil, errors.Join(err, j.Close())
	}
	return s, nil
}

// recount goes on from the last request that can be read.
func (s *Spool) recount() error {
	stats, reader := s.Stats(), NewReader(s.FS, s.Dir)
	for back, from := uint64(1), stats.Synced+1; from > stats.First && s.Events() == 0; back *= 16 {
		from = stats.Synced + 1 - min(back, stats.Synced)
		reader.Reset(journal.Range{From: from})
		for r, err := range reader.Requests() {
			if err == nil {
				s.events.Store(r.Before + uint64(r.Count))
			} else if Damage(err) == nil {
				return err
			}
		}
	}
	return nil
}

// Append takes a request in its stored form, and returns the number to wait for.
func (s *Spool) Append(stored []byte) (seq uint64, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	count := event.Number(stored, s.events.Load())
	if seq, err = s.Journal.Append(stored); err == nil {
		s.events.Add(count)
	}
	return seq, err
}

// Events returns the ordinal that the next request will have.
func (s *Spool) Events() uint64 { return s.events.Load() }

// A Backlog is the events that follow some record.
type Backlog struct {
	Before uint64 // the ordinal of the first
	Events uint64
	Oldest time.Time // zero if there are none
}

// After returns what is kept after a record. It reads one request, with r.
func (s *Spool) After(seq uint64, r *Reader) (Backlog, error) {
	if seq < s.Stats().Synced {
		r.Reset(journal.Range{From: seq + 1})
		for request, err := range r.Requests() {
			if err == nil {
				return Backlog{request.Before, s.Events() - min(request.Before, s.Events()), request.Time}, nil
			} else if Damage(err) == nil {
				return Backlog{}, err
			}
		}
	}
	return Backlog{Before: s.Events()}, nil
}

// IsCrowded reports whether records should leave as soon as they can.
func (s *Spool) IsCrowded() bool { return s.Stats().Bytes > s.MaxBytes/2 || s.Err() != nil }

// Room returns the bytes that can be added before the spool or the disk is full.
func (s *Spool) Room() int64 {
	room := s.MaxBytes - s.Stats().Bytes
	if free, err := s.FS.FreeBytes(s.Dir); err == nil {
		room = min(room, free-s.MinFreeBytes)
	}
	return max(room, 0)
}
