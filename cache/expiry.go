package cache

import "math/bits"

// expire removes the entries of a bucket that are of no more use, and returns
// when the first of the others will be.
func (s *shard) expire(bucket *header, now millis) millis {
	earliest := never
	for at := range bucket.entries {
		if until := s.core.keptUntil(at.lease()); until <= now {
			s.remove(at)
			s.expirations++
		} else {
			earliest = min(earliest, until)
		}
	}
	return earliest
}

// expireAll holds readers up for one bucket at a time.
func (s *shard) expireAll(now millis) {
	if now < s.earliest {
		return
	}
	s.earliest = never
	for i := range s.size() {
		s.beginWrite()
		s.earliest = min(s.earliest, s.expire(s.bucket(i), now))
		s.endWrite()
	}
}

// overlookedShare is the part of a shard that may have expired, and yet be kept
// while a live entry is evicted. To find every one would take a pass for each.
const overlookedShare = 64

// expireIfDue comes before an eviction, within a write. It removes all that has
// expired, unless that is known to be little.
func (s *shard) expireIfDue(now millis) {
	if now < max(s.earliest, s.due) {
		return
	}
	s.earliest = never
	var octaves [leaseBits]int // entries, by the bit length of their time left
	for i := range s.size() {
		s.earliest = min(s.earliest, s.expire(s.bucket(i), now))
		for at := range s.bucket(i).entries {
			octaves[bits.Len64(uint64(s.core.keptUntil(at.lease())-now))]++
		}
	}
	// Half of the share is for these entries, and half for those yet to be set.
	s.tolerance = s.count / overlookedShare / 2
	octave := 0
	for sooner := 0; octave+1 < len(octaves) && sooner+octaves[octave+1] <= s.tolerance; octave++ {
		sooner += octaves[octave+1]
	}
	s.due = now + 1<<octave
}

func (s *shard) setLease(at slot, l lease) {
	at.setLease(l)
	until := s.core.keptUntil(l)
	s.earliest = min(s.earliest, until)
	if until < s.due {
		if s.tolerance--; s.tolerance < 0 {
			s.due = 0
		}
	}
}
