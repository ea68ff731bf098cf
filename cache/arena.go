package cache

import (
	"encoding/binary"
	"hash/maphash"
)

// An arena is the memory of one shard of a Bytes. Records fill it from the
// bottom and the table from the top, and the line between them moves with the
// sizes of the entries:
//
//	| records … head   free   tail … records … end |   | table |
//	record   | key length: 2 | value length: 4 | key | value |
//	bucket   | header | offset × 8 | ghostSet |
//
// New records go at the head. When that reaches the table, a sweep starts from the
// bottom, and moves on only as room is needed: each record at the tail is passed
// over if it is dead, evicted if it is worth little, or else slid down to the head.
// So no memory is lost to fragments, or stays tied to one size.
type arena struct {
	*shard
	memory []byte
	seed   maphash.Seed

	head, tail, end int // no sweep is under way if tail == end
	scout, scouted  int // the buckets of so many records, up to scout, have been fetched
	liveBytes       int
	sparse          int // with fewer entries than this, the table is halved
	spared          int // records in a row, though room was short
}

const (
	recordHeader     = 6
	arenaBucketBytes = 2 * cacheLine
)

// record returns the key and value at an offset. A reader without the lock may
// have any offset, and find any lengths there; it then gets nothing.
func (a *arena) record(offset uint32) (key, value []byte, ok bool) {
	return splitRecord(a.memory[min(uint64(offset), uint64(len(a.memory))):])
}

// splitRecord reads the record that b starts with, if it holds a whole one.
func splitRecord(b []byte) (key, value []byte, ok bool) {
	if len(b) < recordHeader {
		return nil, nil, false
	}
	keyEnd := recordHeader + uint64(binary.LittleEndian.Uint16(b))
	end := keyEnd + uint64(binary.LittleEndian.Uint32(b[2:]))
	if end > uint64(len(b)) {
		return nil, nil, false
	}
	return b[recordHeader:keyEnd], b[keyEnd:end:end], true
}

func appendRecord(dst []byte, key string, value []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint16(dst, uint16(len(key))), uint32(len(value)))
	return append(append(dst, key...), value...)
}

// recordIn returns the whole record of a slot. It needs the lock.
func (a *arena) recordIn(at slot) []byte {
	offset := *payloadOf[uint32](at)
	key, value, _ := a.record(offset)
	return a.memory[offset:][:recordHeader+len(key)+len(value)]
}

func (a *arena) hashOf(at slot) uint64 {
	key, _, _ := a.record(*payloadOf[uint32](at))
	return maphash.Bytes(a.seed, key)
}

func (a *arena) forget(at slot) { a.liveBytes -= len(a.recordIn(at)) }

func (a *arena) find(p *probe, key string) (at slot, value []byte, ok bool) {
	buckets := p.pair()
	for m := buckets.match(p.tag()); m != 0; m = m.rest() {
		at := buckets.first(m)
		if stored, value, ok := a.record(*payloadOf[uint32](at)); ok && string(stored) == key {
			return at, value, true
		}
	}
	return slot{}, nil, false
}

// put needs a write to have begun.
func (a *arena) put(p *probe, key string, value []byte, now millis) slot {
	at, old, found := a.find(p, key)
	var history history
	if found {
		a.use(at.history())
		if len(old) == len(value) {
			copy(old, value)
			return at
		}
		history = *at.history()
		a.remove(at)
	}

	size := recordHeader + len(key) + len(value)
	if a.count < a.limit {
		a.advance(size, a.room())
	} else { // slots are what is short, so each entry takes at least a slot's share
		a.advance(max(size, a.room()/a.limit), a.room())
	}
	a.fitTable(p, size)
	offset := a.reserve(size, now)
	appendRecord(a.memory[offset:offset], key, value)
	at = a.claim(p, now)
	*payloadOf[uint32](at) = uint32(offset)
	if a.liveBytes += size; found {
		*at.history() = history
	}
	return at
}

// room returns the bytes below the table.
func (a *arena) room() int { return len(a.memory) - a.size()*arenaBucketBytes }

// fitTable doubles a crowded table if the records leave room for that, and halves
// one that is mostly empty.
func (a *arena) fitTable(p *probe, incoming int) {
	const minShrunk = 4 // below this, a table would at once be crowded again
	if a.count < a.sparse && a.size() >= 2*minShrunk {
		if a.shrink() {
			a.resized()
		} else {
			a.sparse = a.count / 2
		}
	}
	for a.shift > 0 && a.crowded(p) {
		room := a.room() - a.size()*arenaBucketBytes
		if a.liveBytes+incoming > room-room/16 {
			return
		}
		for a.tail < a.end || a.head > room {
			a.sweep(0, false)
		}
		a.grow()
		a.resized()
		a.sparse = min(a.sparse, a.count*2/3) // a table that grew early must not shrink at once
	}
}

func (a *arena) resized() {
	for i := range a.size() {
		*a.ghostSet(i) = ghostSet{}
	}
	slots := a.size() * slotsPerBucket
	a.sparse, a.limit = slots/4, slots*15/16
}

// reserve returns the offset of size free bytes.
func (a *arena) reserve(size int, now millis) int {
	for a.tail < a.end && a.head+size > a.tail || a.tail == a.end && a.head+size > a.room() {
		if now == 0 && a.earliest != never {
			now = a.core.now()
		}
		if a.tooFullFor(size) {
			a.expireIfDue(now)
		}
		a.sweep(now, a.tooFullFor(size))
	}
	if a.head += size; a.head > a.room()/4*3 {
		a.markDense()
	}
	return a.head - size
}

// tooFullFor reports whether sliding records would cost more than it gains.
func (a *arena) tooFullFor(size int) bool { return a.liveBytes+size > a.room()/5*4 }

// sweep deals with the record at the tail, starting a sweep if none is under way.
func (a *arena) sweep(now millis, mayEvict bool) {
	if a.tail == a.end {
		a.head, a.tail, a.end, a.scout, a.scouted = 0, 0, a.head, 0, 0
	}
	a.scoutAhead()
	offset := uint32(a.tail)
	key, value, _ := a.record(offset)
	record := a.memory[a.tail:][:recordHeader+len(key)+len(value)]
	a.tail += len(record)

	buckets, at, alive := a.slotOf(key, offset)
	switch {
	case !alive:
	case a.core.keptUntil(at.lease()) <= now:
		a.remove(at)
		a.expirations++
	case mayEvict && a.dispensable(&buckets, at):
		a.evict(at)
	default:
		*payloadOf[uint32](at) = uint32(a.head)
		a.head += copy(a.memory[a.head:], record)
	}
}

// scoutAhead has the buckets fetched that the next few sweeps will look in.
func (a *arena) scoutAhead() {
	for ; a.scouted < 6 && a.scout < a.end; a.scouted++ {
		key, value, _ := a.record(uint32(a.scout))
		p := a.core.probe(maphash.Bytes(a.seed, key))
		p.announce(1)
		a.scout += recordHeader + len(key) + len(value)
	}
	a.scouted--
}

func (a *arena) slotOf(key []byte, offset uint32) (pair, slot, bool) {
	p := a.core.probe(maphash.Bytes(a.seed, key))
	buckets := p.pair()
	for m := buckets.match(p.tag()); m != 0; m = m.rest() {
		if at := buckets.first(m); *payloadOf[uint32](at) == offset {
			return buckets, at, true
		}
	}
	return buckets, slot{}, false
}

// dispensable takes the entries in the same buckets for a sample, and reports
// whether one is in its lowest quarter. The bar rises with each record spared, so
// that a Set's work is bounded.
func (a *arena) dispensable(buckets *pair, at slot) bool {
	model := &a.core.model
	own, lower, all := model.worth(*at.history(), a.tick), 0, 0
	for _, bucket := range buckets {
		for other := range bucket.entries {
			if all++; model.worth(*other.history(), a.tick) < own {
				lower++
			}
		}
	}
	if a.spared++; 256*lower >= (64+a.spared)*all {
		return false
	}
	a.spared = 0
	return true
}

func (a *arena) empty() {
	a.shard.empty()
	a.head, a.tail, a.end, a.liveBytes, a.limit = 0, 0, 0, 0, slotsPerBucket
}
