package shed

import (
	"sync/atomic"
	"time"
)

// An entry is one request, from its arrival until its slot is free again.
// Entries are reused, so that a request allocates nothing.
type entry struct {
	links  [2]link
	state  state
	rank   uint8
	excess bool // with CountOnly: it would have been refused

	// use counts the requests that the entry has stood for, which tells a live
	// ticket from one that has ended.
	use atomic.Uint64

	since  time.Duration // when it arrived, or once admitted, when it started
	serial uint64        // counts the work that has started
	load   int           // the slots held as it started, its own too

	// These are set only if it has to wait.
	client   uint64
	deadline time.Duration // when its caller gives up
	waited   time.Duration
	charged  time.Duration // to its client, in advance
	flow     *flow
	decided  chan struct{} // gets one value as it stops waiting
}

type state uint8

const (
	waiting state = iota
	refused
	holding
	writtenOff // running for so long that it no longer holds a slot
)

// A chain is one of the two lists that an entry can be on at a time.
type chain int

const (
	byAge  chain = iota // a priority's line, the slots, the ghosts, or the spares
	byFlow              // one client's part of a line
)

type link struct{ older, newer *entry }

// A list holds entries in the order that they were pushed.
type list struct {
	oldest, newest *entry
	len            int
}

func (l *list) push(e *entry, c chain) {
	e.links[c] = link{older: l.newest}
	if l.newest == nil {
		l.oldest = e
	} else {
		l.newest.links[c].newer = e
	}
	l.newest = e
	l.len++
}

func (l *list) remove(e *entry, c chain) {
	at := e.links[c]
	if at.older == nil {
		l.oldest = at.newer
	} else {
		at.older.links[c].newer = at.newer
	}
	if at.newer == nil {
		l.newest = at.older
	} else {
		at.newer.links[c].older = at.older
	}
	l.len--
}

// spares are the entries that no request is using.
type spares struct{ list }

func (s *spares) get() *entry {
	if s.len == 0 {
		s.refill()
	}
	e := s.newest
	s.remove(e, byAge)
	return e
}

func (s *spares) put(e *entry) { s.push(e, byAge) }

func (s *spares) refill() {
	batch := make([]entry, restingLimit)
	for i := range batch {
		s.put(&batch[i])
	}
}
