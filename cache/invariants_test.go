package cache

import (
	"math"
	"testing"
)

// checkShard compares what a shard believes with what its table holds.
func checkShard(t *testing.T, s *shard) {
	t.Helper()
	count, overlooked := 0, 0
	for i := range s.size() {
		for at := range s.bucket(i).entries {
			count++
			p := s.core.probe(s.store.hashOf(at))
			if buckets := p.pair(); p.shard != s || *at.tag() != p.tag() || at.bucket != buckets[0] && at.bucket != buckets[1] {
				t.Fatalf("shard %d, bucket %d: an entry is not where its hash leads", s.index, i)
			}
			until := s.core.keptUntil(at.lease())
			if until < s.earliest {
				t.Fatalf("shard %d: an entry is kept until %d, before the earliest, %d", s.index, until, s.earliest)
			}
			if until < s.due {
				overlooked++
			}
		}
	}
	equal(t, "the shard's count", s.count, count)
	equal(t, "the version's last bit", s.version.Load()&1, 0)
	if count > s.limit || overlooked > s.fullSize*slotsPerBucket/overlookedShare {
		t.Fatalf("shard %d has %d entries, and %d that end before it is due; its limit is %d", s.index, count, overlooked, s.limit)
	}
}

func (s typed) checkInvariants() {
	s.t.Helper()
	s.c.eachShard(func(_ int, shard *shard) { checkShard(s.t, shard) })
}

func (s untyped) checkInvariants() {
	s.t.Helper()
	s.c.eachShard(func(i int, shard *shard) {
		checkShard(s.t, shard)
		checkArena(s.t, &s.c.arenas[i])
	})
}

// checkArena walks the records, which must tile the arena on both sides of the gap.
func checkArena(t *testing.T, a *arena) {
	t.Helper()
	if max(a.head, a.end*min(a.end-a.tail, 1)) > a.room() || a.tail > a.end || a.tail < a.end && a.head > a.tail {
		t.Fatalf("head %d, tail %d and end %d are out of order, in a room of %d", a.head, a.tail, a.end, a.room())
	}
	count, liveBytes := 0, 0
	for _, span := range [][2]int{{0, a.head}, {a.tail, a.end}} {
		for offset := span[0]; offset < span[1]; {
			key, value, ok := splitRecord(a.memory[offset:span[1]])
			if !ok {
				t.Fatalf("the record at %d runs past %d", offset, span[1])
			}
			size := recordHeader + len(key) + len(value)
			if _, _, alive := a.slotOf(key, uint32(offset)); alive {
				count, liveBytes = count+1, liveBytes+size
			}
			offset += size
		}
	}
	equal(t, "the arena's count", a.count, count)
	equal(t, "its live bytes", a.liveBytes, liveBytes)
}

func TestMatchEqualsALoop(t *testing.T) {
	r := seeded(1)
	edges := []uint8{0, 1, 2, 0x7f, 0x80, 0x81, 0xfe, 0xff}
	for range 10_000 {
		var h header
		var want uint64
		tag := edges[r.IntN(len(edges))]
		for i := range h.tags {
			if h.tags[i] = edges[r.IntN(len(edges))]; h.tags[i] == tag {
				want |= 0x80 << (8 * i)
			}
		}
		if got := h.match(tag); got != want {
			t.Fatalf("%x matches %#x at %#x, want %#x", h.tags, tag, got, want)
		}
	}
}

func TestAHeaderIsOneCacheLine(t *testing.T) {
	equal(t, "its size", len(bytesOf(new(header))), cacheLine)
	equal(t, "a ghost set's size", len(bytesOf(new(ghostSet))), ghostSetBytes)
	at := slot{new(header), 3}
	at.setLease(newLease(never) | 1)
	equal(t, "the longest lease", at.lease(), newLease(never)|1)
}

func TestStagesTileTheAges(t *testing.T) {
	var ages [stages]float32
	for age := range uint16(tickMask + 1) {
		ages[stageOf(age)]++
	}
	for s := range stage(stages) {
		equal(t, "a stage's length", s.ticks(), ages[s])
	}
}

func TestBestYieldsEqualTryingEveryStay(t *testing.T) {
	r := seeded(1)
	for range 1000 {
		var rates [stages]float32
		for s := range rates {
			rates[s] = float32(r.IntN(4)) * r.Float32() / stage(s).ticks() / 4
		}
		for from, got := range bestYields(&rates) {
			var hits, stay, want float64
			waiting := 1.0
			for s := stage(from); s < stages; s++ {
				rate, ticks := float64(rates[s]), float64(s.ticks())
				waiting /= 1 + rate*ticks
				hits, stay = hits+waiting*rate*ticks, stay+waiting*ticks
				want = max(want, hits/stay)
			}
			if !(math.Abs(float64(got)-want) <= want/1000) {
				t.Fatalf("from stage %d, the rates %v yield %v, want %v", from, rates, got, want)
			}
		}
	}
}
