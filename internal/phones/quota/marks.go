package quota

// A mark says that a viewer has been counted for a seller: 24 bits of the pair's
// hash, over the low 8 of the quarter. A pair that loses its mark is counted again.
type mark uint32

// A markSet has the latest marks of the pairs that hash to it, newest first.
type markSet [8]mark

func (s *shard) setOf(pair uint64) *markSet { return &s.seen[pair>>32%setsPerShard] }

func markOf(pair uint64, now quarter) mark { return mark(pair)&^0xff | mark(uint8(now)) }

func (m mark) isRecent(now quarter) bool { return uint8(now)-uint8(m) < quarters }

func (s *markSet) has(pair uint64, now quarter) bool {
	want := markOf(pair, now)
	for _, m := range s {
		if m^want <= 0xff && m.isRecent(now) {
			return true
		}
	}
	return false
}

func (s *markSet) add(pair uint64, now quarter) {
	*s = markSet{markOf(pair, now), s[0], s[1], s[2], s[3], s[4], s[5], s[6]}
}

// sweep drops old marks, before their 8 bits of time can come round again.
func (s *shard) sweep(now quarter) {
	const every = 96
	if now-s.swept < every {
		return
	}
	idle := now-s.swept >= 2*every // every mark is old, and may not look it
	for i := range s.seen {
		for j, m := range &s.seen[i] {
			if m != 0 && (idle || !m.isRecent(now)) {
				s.seen[i][j] = 0
			}
		}
	}
	s.swept = now
}
