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
	ticks       int
}

const (
	ticksPerLesson = 8
	// retention, for each lesson, forgets half of the past in about five fills.
	retention = 0.983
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
// much. One shard leads, and its ticks pace the lessons.
func (m *model) noteTick(c *census, scale float32, leads bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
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
	for class := range classes {
		for stage := range stages {
			m.hits[class][stage] += float32(m.newHits[class][stage].Swap(0))
			allHits[stage] += m.hits[class][stage]
			allWaits[stage] += m.waits[class][stage]
		}
	}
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
		for s := range stage(stages) {
			m.worths[class][s].Store(math.Float32bits(bestYield(&rates, s)))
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

// bestYield returns the hits a tick of keeping an entry from one stage through
// the best later one.
func bestYield(rates *[stages]float32, from stage) (best float32) {
	var hits, stay float32
	waiting := float32(1) // the chance that it has had no hit yet
	for s := from; s < stages && waiting > 1e-6; s++ {
		waiting /= 1 + rates[s]*s.ticks()
		hits += waiting * rates[s] * s.ticks()
		stay += waiting * s.ticks()
		best = max(best, hits/stay)
	}
	return best
}
