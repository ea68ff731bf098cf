package cache

import "math/bits"

// Eviction keeps its own time, in ticks. A shard's clock ticks ticksPerFill times
// while as much is added as it can hold. It stands still while nothing is added,
// and then reads write nothing.
const (
	ticksPerFill = 64
	tickBits     = 11
	tickMask     = 1<<tickBits - 1
	// maxAge is the age at which a survey holds an entry, before its tick wraps.
	maxAge = 1536
)

// A history is what eviction knows of an entry: the tick of its last use, and
// above that its class.
type history uint16

// A class is how often an entry has been used again, up to three times, and in
// its low three bits the gap between its last two uses. A new entry's is 0.
type class uint8

const classes = 32

func newHistory(c class, tick uint16) history { return history(c)<<tickBits | history(tick&tickMask) }

func (h history) class() class           { return class(h >> tickBits) }
func (h history) age(tick uint16) uint16 { return (tick - uint16(h)) & tickMask }

// reused returns the history of an entry that is used again now.
func (h history) reused(tick uint16) history {
	uses := min(h.class()>>3+1, 3)
	gap := class(min(bits.Len16(h.age(tick)>>2), 7))
	return newHistory(uses<<3|gap, tick)
}

// changedByUse reports whether a use now is news. A burst of uses within one tick
// counts as one, since it says little of the future.
func (h history) changedByUse(tick uint16) bool { return h.age(tick) != 0 }

// A stage is a range of ages: 0, 1, 2, 3, 4–5, 6–7, 8–11, and so on by half octaves.
type stage uint8

const stages = 2 * tickBits

func stageOf(age uint16) stage { return stageTable[age&tickMask] }

// An eviction asks for sixteen stages, so they are worked out ahead.
var stageTable = func() (table [tickMask + 1]stage) {
	for age := range uint(len(table)) {
		shift := max(bits.Len(age), 2) - 2
		table[age] = stage(2*shift + int(age>>shift))
	}
	return table
}()

// ticks returns how long a stage lasts.
func (s stage) ticks() float32 { return float32(int(1) << max(int(s)/2-1, 0)) }

// A ghost is the history of an evicted entry, under 16 bits of its key's hash.
// If the key comes back it is not taken for new, and the model learns of a hit
// that keeping it would have had.
type ghost struct {
	print   uint16 // 0 is no ghost
	history history
}

type ghostSet [slotsPerBucket]ghost

func ghostPrint(hash uint64) uint16 { return max(uint16(hash>>8), 1) }

// ghostSets returns those of a key's two buckets.
func (p *probe) ghostSets() [2]*ghostSet {
	t := &p.shard.table
	return [2]*ghostSet{t.ghostSet(p.buckets[0] >> (t.shift & 63)), t.ghostSet(p.buckets[1] >> (t.shift & 63))}
}
