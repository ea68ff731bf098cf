package cache

import (
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
)

// Save writes a snapshot of the entries, as [Cache.All] yields them, for
// [Cache.Restore] to read. The cache stays in use meanwhile.
//
// A snapshot is not encrypted. To keep one in a file, write a temporary file, sync
// it, and rename it.
func (c *Cache[K, V]) Save(w io.Writer) error { return c.save(w, c) }

// Restore adds the entries of a snapshot, each with the time that it had left,
// less the time since by the wall clock. It leaves alone keys that the cache holds
// already, and evicts as usual if there are too many.
//
// The key and value types must have the names and layouts that they had. If they do
// not, or the snapshot is damaged, the error is [ErrSnapshot] and nothing changes.
// For that, the entries wait in a second cache of the same size until all are read.
//
// Restore before the cache is in use: it cannot know of a key that was deleted.
func (c *Cache[K, V]) Restore(r io.Reader) error {
	staged, err := newCache[K, V](c.options, c.hasher)
	if err != nil {
		return err
	}
	return restore(r, c.core, c, staged.core, staged)
}

func (c *Cache[K, V]) typeName() string {
	return fmt.Sprintf("%s%s%d", describe(reflect.TypeFor[K]()), describe(reflect.TypeFor[V]()), binary.NativeEndian.AppendUint16(nil, 1))
}

func (c *Cache[K, V]) maxRecord() int { return c.shards[0].width }

func (c *Cache[K, V]) addRecord(record []byte, l lease, now millis) bool {
	var e entry[K, V]
	if len(record) != len(bytesOf(&e)) {
		return false
	}
	copy(bytesOf(&e), record)
	addIfAbsent(c, c.core, e.key, e.value, l, now)
	return true
}

// Save writes a snapshot of the entries.
func (c *Bytes) Save(w io.Writer) error { return c.save(w, c) }

// Restore adds the entries of a snapshot, but for those too large for this cache.
func (c *Bytes) Restore(r io.Reader) error {
	staged, err := newBytes(c.options, c.seed)
	if err != nil {
		return err
	}
	return restore(r, c.core, c, staged.core, staged)
}

func (c *Bytes) typeName() string { return "bytes" }
func (c *Bytes) maxRecord() int   { return recordHeader + maxEntryBytes }

func (c *Bytes) addRecord(record []byte, l lease, now millis) bool {
	key, value, ok := splitRecord(record)
	if !ok || recordHeader+len(key)+len(value) != len(record) {
		return false
	}
	addIfAbsent(c, c.core, string(key), value, l, now)
	return true
}

func addIfAbsent[K comparable, V any](t target[K, V], c *core, key K, value V, l lease, now millis) {
	p := t.probeOf(key)
	p.shard.mu.Lock()
	defer p.shard.mu.Unlock()
	if _, held := t.peek(&p, key); !c.live(held, now) {
		t.put(&p, key, value, l, now)
	}
}

// restore moves the entries over a shard at a time. The two caches hash alike, so
// each staged shard fills one other, and its memory can go at once.
func restore(r io.Reader, c *core, to format, staged *core, from format) error {
	if c.isClosed() {
		return ErrClosed
	}
	staged.clock = c.clock
	defer staged.eachShard(func(_ int, s *shard) { release(s.memory) })
	if err := staged.readSnapshot(r, from); err != nil {
		return err
	}
	for i := range staged.shards {
		s, now := &staged.shards[i], c.now()
		for at := range s.live {
			to.addRecord(from.recordOf(s, at), at.lease(), now)
		}
		release(s.memory)
	}
	if c.isClosed() {
		return ErrClosed
	}
	return nil
}
