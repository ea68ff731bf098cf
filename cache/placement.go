package cache

import (
	"bytes"
	"math/bits"
)

// claim returns a slot for a key that is not in the table, with its tag and
// history set. If the shard is at its limit, another entry goes. now may be unread.
func (s *shard) claim(p *probe, now millis) slot {
	buckets := p.pair()
	if s.earliest != never {
		if now == 0 {
			now = s.core.now()
		}
		if now >= s.earliest {
			s.expire(buckets[0], now)
			s.expire(buckets[1], now)
		}
	}
	history := s.recall(p)
	if s.count >= s.limit {
		s.evict(s.victim(p))
	}
	at, ok := s.freeSlot(&buckets)
	if !ok {
		at = s.victim(p)
		s.evict(at)
	}
	*at.tag(), *at.history() = p.tag(), history
	s.count++
	return at
}

func (h *header) freeSlot() (slot, bool) {
	free := h.match(0)
	return slot{h, bits.TrailingZeros64(free) >> 3}, free != 0
}

// maxMoves is enough to fill a table to 97% and more.
const maxMoves = 2

// freeSlot takes the emptier bucket, or else moves entries to their other ones.
func (s *shard) freeSlot(buckets *pair) (slot, bool) {
	emptier := buckets[0]
	if bits.OnesCount64(buckets[1].match(0)) > bits.OnesCount64(emptier.match(0)) {
		emptier = buckets[1]
	}
	if at, ok := emptier.freeSlot(); ok {
		return at, true
	}
	for moves := 1; moves <= maxMoves; moves++ {
		for _, bucket := range buckets {
			if at, ok := s.vacate(bucket, moves); ok {
				return at, true
			}
		}
	}
	return slot{}, false
}

// vacate frees a slot of a full bucket by a chain of that many moves.
func (s *shard) vacate(bucket *header, moves int) (slot, bool) {
	var others [slotsPerBucket]*header
	for i := range others {
		p := s.core.probe(s.store.hashOf(slot{bucket, i}))
		buckets := p.pair()
		buckets.announce()
		if others[i] = buckets[0]; others[i] == bucket {
			others[i] = buckets[1]
		}
	}
	for i, other := range others {
		to, ok := other.freeSlot()
		if !ok && moves > 1 && other != bucket {
			to, ok = s.vacate(other, moves-1)
		}
		if ok {
			s.move(to, slot{bucket, i})
			return slot{bucket, i}, true
		}
	}
	return slot{}, false
}

// crowded reports whether the table should grow before another entry comes.
// Small tables, whose buckets fill unevenly, grow sooner.
func (s *shard) crowded() bool { return s.count >= s.size()*(slotsPerBucket-1)-slotsPerBucket }

// grow doubles the table where it lies. Going from the last bucket down, the two
// that each one splits into have already been moved away.
func (s *shard) grow() {
	old := s.size()
	s.shift--
	for i := old; i < s.size(); i++ {
		*s.bucket(i) = header{}
	}
	for i := old - 1; i >= 0; i-- {
		for from := range s.bucket(i).entries {
			p := s.core.probe(s.store.hashOf(from))
			target := p.buckets[0] >> s.shift
			if target>>1 != i {
				target = p.buckets[1] >> s.shift
			}
			if target != i {
				to, _ := s.bucket(target).freeSlot()
				s.move(to, from)
			}
		}
	}
}

// shrink halves a table that is mostly empty.
func (s *shard) shrink() {
	old := s.size()
	s.shift++
	var homeless []entryCopy
	for i := 1; i < old; i++ {
		for from := range s.bucket(i).entries {
			if to, ok := s.bucket(i >> 1).freeSlot(); ok {
				s.move(to, from)
				continue
			}
			homeless = append(homeless, entryCopy{s.store.hashOf(from), from.lease(), *from.history(), bytes.Clone(s.payload(from))})
			*from.tag() = 0
			s.count--
		}
	}
	for _, e := range homeless {
		at := s.claim(new(s.core.probe(e.hash)), 0)
		at.setLease(e.lease)
		*at.history() = e.history
		copy(s.payload(at), e.payload)
	}
}

type entryCopy struct {
	hash    uint64
	lease   lease
	history history
	payload []byte
}
