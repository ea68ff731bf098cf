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
	if s.evictions > 0 { // or else the ghosts' memory is untouched, and stays so
		ghosts := p.ghostSet()
		for i := range ghosts {
			if g := &ghosts[i]; g.print == p.ghostPrint() {
				g.print = 0
				s.use(&g.history)
				return g.history
			}
		}
	}
	return newHistory(0, s.tick)
}

// victim returns the entry of least worth in a key's buckets. If both are empty,
// which only a tiny cache allows at its limit, it looks through all.
func (s *shard) victim(p *probe) (victim slot) {
	least := worth(math.MaxUint64)
	consider := func(bucket *header) {
		for i, h := range &bucket.histories {
			if w := s.core.model.worth(h, s.tick); w < least && bucket.tags[i] != 0 {
				least, victim = w, slot{bucket, i}
			}
		}
	}
	for _, bucket := range p.pair() {
		consider(bucket)
	}
	if victim.bucket == nil {
		for i := range s.size() {
			consider(s.bucket(i))
		}
	}
	return victim
}

// evict removes an entry, and leaves its ghost. That takes a free place or any
// other's, so some ghosts last long enough to show a distant reuse.
func (s *shard) evict(at slot) {
	p := s.core.probe(s.store.hashOf(at))
	ghosts := p.ghostSet()
	place := &ghosts[s.evictions%slotsPerBucket]
	for i := range ghosts {
		if ghosts[i].print == 0 {
			place = &ghosts[i]
		}
	}
	*place = ghost{p.ghostPrint(), *at.history()}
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
		s.core.model.noteTick(&census, float32(size)/float32(n), s.index == 0)
	}
}

// A census counts entries and ghosts.
type census [classes][stages]uint16

func (c *census) add(h *history, tick uint16) {
	if h.age(tick) > maxAge {
		*h = newHistory(h.class(), tick-maxAge)
	}
	c[h.class()][stageOf(h.age(tick))]++
}
