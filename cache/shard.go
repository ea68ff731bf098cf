package cache

import (
	"sync"
	"sync/atomic"
)

// A shard is a part of the keys, with its own table and its own lock.
//
// Writers hold the lock, and keep the version odd while they change anything.
// Readers take no lock. They copy what they want, and then check that the version
// is even and the same as before; if not, what they copied may be torn, and they
// throw it away. That is safe only because the memory holds no pointers, and
// readers check each offset and length that they find there before they use it.
//
// The race detector cannot tell such a read from a bug, so under it, and on CPUs
// for which we have no fences, readers take the lock.
type shard struct {
	// What readers read.
	version atomic.Uint64
	tick    uint16
	teaches bool // the model learns from this shard
	table
	index int
	core  *core
	store store

	_ [cacheLine]byte

	mu           sync.Mutex
	count, limit int
	earliest     millis // no entry is of no more use before this
	due          millis // and few are before this
	tolerance    int    // for more leases that end before due
	progress     int    // towards the next tick
	arrivals     int    // since the last tick
	surveyed     int    // the bucket at which the next survey starts
	evictions    uint64
	expirations  uint64
	closed       bool
	dense        bool // most of the memory has been touched
	memory       []byte

	_ [cacheLine]byte
}

// A store knows what a shard's payloads are.
type store interface {
	// hashOf returns the hash of the key in a slot.
	hashOf(slot) uint64
	// forget is told of an entry that is about to be removed.
	forget(slot)
}

const (
	lockFree = hasFences && !raceDetector
	// lockFreeTries outlasts a usual write. After them, a reader queues.
	lockFreeTries = 32
	locked        = ^uint64(0)
)

// beginRead returns what to give endRead. The caller counts its tries from 0.
func (s *shard) beginRead(try int) uint64 {
	if lockFree && try < lockFreeTries {
		return s.settledVersion()
	}
	s.mu.Lock()
	return locked
}

// settledVersion is one that the shard will not have again, if a write is under way.
func (s *shard) settledVersion() uint64 { return s.version.Load() &^ 1 }

// endRead reports whether all that was read since beginRead is sound.
func (s *shard) endRead(version uint64) bool {
	if version == locked {
		s.mu.Unlock()
		return true
	}
	return s.unchangedSince(version)
}

func (s *shard) unchangedSince(version uint64) bool {
	loadFence()
	return s.version.Load() == version
}

// beginWrite needs the lock. Until endWrite, readers wait.
func (s *shard) beginWrite() {
	s.version.Add(1)
	storeFence()
}

func (s *shard) endWrite() { s.version.Add(1) }

// remove frees a slot.
func (s *shard) remove(at slot) {
	s.store.forget(at)
	*at.tag() = 0
	s.count--
}

// discard is remove as a write of its own.
func (s *shard) discard(at slot) {
	s.beginWrite()
	s.remove(at)
	s.endWrite()
}

// entries yields the slots in use.
func (h *header) entries(yield func(slot) bool) {
	for i := range slotsPerBucket {
		if h.tags[i] != 0 && !yield(slot{h, i}) {
			return
		}
	}
}

// live yields the entries that Get would find. It needs the lock.
func (s *shard) live(yield func(slot) bool) {
	now := s.core.now()
	for i := range s.size() {
		for at := range s.bucket(i).entries {
			if l := at.lease(); now < l.deadline() && !l.notFound() && !yield(at) {
				return
			}
		}
	}
}

func (s *shard) markDense() {
	if !s.dense {
		s.dense = true
		s.useHugePages(s.core.denseShards.Add(1) == int64(len(s.core.shards)))
	}
}

// empty takes the table back to one bucket, and gives the memory back.
func (s *shard) empty() {
	s.beginWrite()
	defer s.endWrite()
	*s.bucket(0) = header{}
	release(s.memory)
	if s.dense {
		s.dense = false
		s.core.denseShards.Add(-1)
	}
	for s.size() > 1 {
		s.shift++
	}
	s.count, s.earliest, s.due = 0, never, 0
}
