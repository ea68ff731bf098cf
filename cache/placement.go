package cache

import "math/bits"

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
		if s.count >= s.limit {
			s.expireIfDue(now)
		}
	}
	var victim slot
	if s.count >= s.limit {
		victim = s.victim(&buckets) // while the ghosts are on their way
	}
	history := s.recall(p)
	if victim.bucket != nil {
		s.evict(victim)
	}
	at, ok := s.freeSlot(&buckets)
	if !ok {
		at = s.victim(&buckets)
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

func (h *header) len() int { return slotsPerBucket - bits.OnesCount64(h.match(0)) }

// maxMoves is enough to fill a table to 97% and more.
const maxMoves = 2

// freeSlot takes the emptier bucket, or else moves entries to their other ones.
func (s *shard) freeSlot(buckets *pair) (slot, bool) {
	emptier := buckets[0]
	if buckets[1].len() < emptier.len() {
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
