package cache

import "math"

// use notes a hit on an entry.
func (s *shard) use(h *history) {
	tick := s.tick
	if old := *h; old.changedByUse(tick) {
		*h = old.reused(tick)
		if s.teaches {
			s.core.model.noteHit(old, tick)
		}
	}
}

// recall returns the history with which a key enters the table.
func (s *shard) recall(p *probe) history {
	if s.arrivals++; s.evictions > 0 { // or else the ghosts' memory is untouched, and stays so
		wanted := ghostPrint(p.hash)
		for _, ghosts := range p.ghostSets() {
			for i := range ghosts {
				if g := &ghosts[i]; g.print == wanted {
					g.print = 0
					s.use(&g.history)
					return g.history
				}
			}
		}
	}
	return newHistory(0, s.tick)
}

// victim returns the entry of least worth in a key's buckets. If both are empty,
// which only a tiny cache allows at its limit, it looks through all.
func (s *shard) victim(buckets *pair) slot {
	victim, least := s.leastIn(buckets[0])
	consider := func(bucket *header) {
		if at, w := s.leastIn(bucket); w < least {
			victim, least = at, w
		}
	}
	if consider(buckets[1]); least == noWorth {
		for i := range s.size() {
			consider(s.bucket(i))
		}
	}
	return victim
}

// noWorth is what leastIn gives for an empty bucket.
const noWorth worth = math.MaxUint64 / slotsPerBucket

// leastIn carries each slot's index below its worth, which spares it the branches.
func (s *shard) leastIn(bucket *header) (slot, worth) {
	model, tick, least := &s.core.model, s.tick, worth(math.MaxUint64)
	for i, h := range &bucket.histories {
		ranked := model.worth(h, tick)*slotsPerBucket + worth(i)
		if bucket.tags[i] == 0 {
			ranked = math.MaxUint64
		}
		least = min(least, ranked)
	}
	return slot{bucket, int(least % slotsPerBucket)}, least / slotsPerBucket
}

// evict removes an entry, and leaves its ghost by its bucket. That takes a free
// place or any other's, so some ghosts last long enough to show a distant reuse.
func (s *shard) evict(at slot) {
	ghosts, place := s.ghostSet(s.indexOf(at.bucket)), int(s.evictions%slotsPerBucket)
	for i := range ghosts {
		if ghosts[i].print == 0 {
			place = i
		}
	}
	ghosts[place] = ghost{ghostPrint(s.store.hashOf(at)), *at.history()}
	s.remove(at)
	s.evictions++
}

// advance moves the shard's clock on for something added, whose size is in the
// same unit as all that the shard can hold.
func (s *shard) advance(size, capacity int) {
	perTick := max(capacity/ticksPerFill, 1)
	for s.progress += size; s.progress >= perTick; s.progress -= perTick {
		s.tick++
		s.survey()
	}
}

// survey looks at the next part of the table. It keeps ages from wrapping around
// and, in a shard that teaches, tells the model what is waiting for a hit.
func (s *shard) survey() {
	parts := 256
	if s.teaches {
		parts = 16
	}
	var census census
	size := s.size()
	n := (size + parts - 1) / parts
	for range n {
		s.surveyed = (s.surveyed + 1) % size
		for at := range s.bucket(s.surveyed).entries {
			census.add(at.history(), s.tick)
		}
		if s.evictions > 0 {
			for i := range slotsPerBucket {
				if g := &s.ghostSet(s.surveyed)[i]; g.print != 0 {
					census.add(&g.history, s.tick)
				}
			}
		}
	}
	if s.teaches {
		s.core.model.noteTick(&census, float32(size)/float32(n), s.arrivals, s.index == 0)
	}
	s.arrivals = 0
}

// A census counts entries and ghosts.
type census [classes][stages]uint16

func (c *census) add(h *history, tick uint16) {
	if h.age(tick) > maxAge {
		*h = newHistory(h.class(), tick-maxAge)
	}
	c[h.class()][stageOf(h.age(tick))]++
}
