package cache

import (
	"math"
	"sync"
	"sync/atomic"
)

// A model learns what an entry is worth keeping.
//
// For each class and stage it counts hits, and the ticks that entries and ghosts
// spent there. Their ratio is the rate at which such an entry is hit. An entry's
// worth is then the most hits for each tick of stay that keeping it can expect,
// over any length of stay: its Gittins index.
type model struct {
	worths  [classes][stages]atomic.Uint32 // bits of float32s, which order as they do
	newHits [classes][stages]atomic.Uint32

	mu          sync.Mutex
	hits, waits [classes][stages]float32
	arrivals    float32
	ticks       int
}

const (
	ticksPerLesson = 8
	// retention, for each lesson, forgets half of the past in about five fills.
	retention = 0.983
	// falseRecalls is how often a new key is taken for one of its buckets' ghosts.
	falseRecalls = 2.0 * slotsPerBucket / (1 << 16)
)

// A worth orders entries by the model's opinion, and then the younger higher.
type worth uint64

func (m *model) worth(h history, tick uint16) worth {
	age := h.age(tick)
	return worth(m.worths[h.class()][stageOf(age)].Load())<<tickBits | worth(tickMask-age)
}

func (m *model) noteHit(h history, tick uint16) {
	m.newHits[h.class()][stageOf(h.age(tick))].Add(1)
}

// noteTick takes a census of a part of a shard, which stands for scale times as
// much, and the count of keys that have come to it. One shard leads, and its ticks pace the lessons.
func (m *model) noteTick(c *census, scale float32, arrivals int, leads bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.arrivals += float32(arrivals)
	for class := range c {
		for stage, n := range &c[class] {
			m.waits[class][stage] += scale * float32(n)
		}
	}
	if leads {
		if m.ticks++; m.ticks%ticksPerLesson == 0 {
			m.learn()
		}
	}
}

func (m *model) learn() {
	var allHits, allWaits [stages]float32
	var total float32
	for class := range classes {
		for stage := range stages {
			m.hits[class][stage] += float32(m.newHits[class][stage].Swap(0))
			allHits[stage] += m.hits[class][stage]
			allWaits[stage] += m.waits[class][stage]
			total += m.hits[class][stage]
		}
	}
	// Hits that chance could explain teach nothing. All are then of equal worth,
	// and the oldest go first.
	if total < 4+3*falseRecalls*m.arrivals {
		clear(allHits[:])
	}
	m.arrivals = fade(m.arrivals)
	for class := range classes {
		var rates [stages]float32
		for s := range stage(stages) {
			hits, waits := &m.hits[class][s], &m.waits[class][s]
			// A class with little evidence is taken to be like all the others.
			if usual := allHits[s] / (allWaits[s] + s.ticks()); usual > 1e-9 {
				rates[s] = (*hits + 1) / (*waits + 1/usual)
			}
			*hits, *waits = fade(*hits), fade(*waits)
		}
		for s, yield := range bestYields(&rates) {
			m.worths[class][s].Store(math.Float32bits(yield))
		}
	}
}

// fade stops short of denormal numbers, which are slow.
func fade(count float32) float32 {
	if count < 1e-3 {
		return 0
	}
	return count * retention
}

// bestYields returns the hits a tick of keeping an entry from each stage through
// the best later one.
//
// A stretch of stages is worth extending only by one that yields more. So, from
// the last stage back, each swallows the best stretches after it while they do.
func bestYields(rates *[stages]float32) (yields [stages]float32) {
	type stretch struct {
		hits, stay float32
		waiting    float32 // the chance of coming through it with no hit
		end        stage
	}
	var best [stages]stretch
	for i := range stage(stages) {
		s := stages - 1 - i
		waiting := 1 / (1 + rates[s]*s.ticks())
		b := stretch{waiting * rates[s] * s.ticks(), waiting * s.ticks(), waiting, s + 1}
		for b.end < stages && b.waiting > 1e-6 && yields[b.end]*b.stay > b.hits {
			next := &best[b.end]
			b = stretch{b.hits + b.waiting*next.hits, b.stay + b.waiting*next.stay, b.waiting * next.waiting, next.end}
		}
		best[s], yields[s] = b, b.hits/b.stay
	}
	return yields
}
