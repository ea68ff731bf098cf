package cache

// crowded reports whether the table should grow before a key comes. Small tables,
// whose buckets fill unevenly, grow sooner. So do those whose keys come in the
// order of their buckets, as a snapshot's do.
func (s *shard) crowded(p *probe) bool {
	if s.count >= s.size()*(slotsPerBucket-1)-slotsPerBucket {
		return true
	}
	buckets := p.pair()
	_, ok := s.freeSlot(&buckets)
	return !ok
}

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

// shrink halves the table, merging each bucket with its twin, and reports whether
// it did. It does not if an entry would be left without a slot.
func (s *shard) shrink() bool {
	old := s.size()
	for i := 0; i+1 < old; i += 2 {
		s.thin(i)
		s.thin(i + 1)
		if s.twinsLen(i) > slotsPerBucket {
			return false
		}
	}
	s.shift++
	for i := 1; i < old; i++ {
		for from := range s.bucket(i).entries {
			to, _ := s.bucket(i >> 1).freeSlot()
			s.move(to, from)
		}
	}
	return true
}

// thin moves a bucket's entries to their other ones, while it and its twin hold
// more than one bucket can.
func (s *shard) thin(i int) {
	for from := range s.bucket(i).entries {
		if s.twinsLen(i) <= slotsPerBucket {
			return
		}
		for _, bucket := range s.core.probe(s.store.hashOf(from)).buckets {
			if other := bucket >> s.shift; s.twinsLen(other) < slotsPerBucket {
				to, _ := s.bucket(other).freeSlot()
				s.move(to, from)
				break
			}
		}
	}
}

// twinsLen counts the entries of a bucket and of the one that it would merge with.
func (s *shard) twinsLen(i int) int {
	if twin := i ^ 1; twin < s.size() {
		return s.bucket(i).len() + s.bucket(twin).len()
	}
	return s.bucket(i).len()
}
