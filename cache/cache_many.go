package cache

import "fmt"

// GetMany does as Get for each key, into values and found, and returns how many
// it found. It panics if either is shorter than keys.
//
// On a large cache it is several times as fast as Get, since it waits for the
// memory of all the keys at once.
func (c *Cache[K, V]) GetMany(keys []K, values []V, found []bool) (hits int) {
	checkRoom(len(keys), len(values), len(found))
	c.readMany(keys, values, func(i int, l lease, now millis) {
		if found[i] = c.live(l, now) && !l.notFound(); found[i] {
			hits++
		} else {
			values[i] = *new(V)
		}
	})
	c.stripe().hits.Add(uint64(hits))
	c.stripe().misses.Add(uint64(len(keys) - hits))
	return hits
}

func checkRoom(keys, values, outcomes int) {
	if values < keys || outcomes < keys {
		panic(fmt.Sprintf("cache: %d keys, but room for %d answers", keys, min(values, outcomes)))
	}
}

// lead is by how many keys each step of readMany runs ahead of the next. The work
// on that many lasts about as long as a wait for memory.
const lead = 8

// A lookup is a key on its way through readMany.
type lookup struct {
	probe
	likely  slot   // the first whose tag matches, if any does
	version uint64 // of the shard, before that was found
}

// readMany is a pipeline of three steps, each of which has fetched what the next
// will read: a key's headers, and then its likely payload.
func (c *Cache[K, V]) readMany(keys []K, values []V, each func(i int, l lease, now millis)) {
	var ring [4 * lead]lookup
	var now millis
	for step := range uint(len(keys) + 2*lead) {
		if i := step; i < uint(len(keys)) {
			k := &ring[i%uint(len(ring))]
			k.probe = c.probe(c.hasher.hash(keys[i]))
			k.announce(0)
		}
		if i := step - lead; lockFree && i < uint(len(keys)) {
			k := &ring[i%uint(len(ring))]
			k.version, k.likely = k.shard.settledVersion(), slot{}
			buckets := k.pair()
			if m := buckets.match(k.tag()); m != 0 {
				k.likely = buckets.first(m)
				announce(bytesOf(payloadOf[entry[K, V]](k.likely)))
			}
		}
		if i := step - 2*lead; i < uint(len(keys)) {
			if i%64 == 0 {
				now = c.early()
			}
			each(int(i), c.conclude(&ring[i%uint(len(ring))], keys[i], &values[i]), now)
		}
	}
}

// conclude is read, with a short cut by the likely slot.
func (c *Cache[K, V]) conclude(k *lookup, key K, value *V) lease {
	if at := k.likely; at.bucket != nil {
		if e := payloadOf[entry[K, V]](at); e.key == key {
			*value = e.value
			if l := at.lease(); k.shard.unchangedSince(k.version) {
				k.shard.use(at.history())
				return l
			}
		}
	}
	return c.read(&k.probe, key, value)
}
