package cache

import (
	"math/bits"
	"os"
	"sync/atomic"
)

// A core is what a Cache and a Bytes have in common: all but the payloads.
type core struct {
	shards   []shard
	fullSize int // of each shard's table
	clock
	options     Options
	memory      []byte
	denseShards atomic.Int64
	counters    *[counterStripes]counters
	model       model

	loads, loadFailures atomic.Uint64
}

// teachers is how many shards the model learns from. They are a fair sample of
// the keys, and the rest are spared the counting.
const teachers = 4

// newCore reserves each shard's memory. The caller lays its table out.
func newCore(o Options, shards, shardBytes, fullSize int) (*core, error) {
	c := &core{shards: make([]shard, shards), fullSize: fullSize, clock: newClock(&o), options: o, counters: new([counterStripes]counters)}
	stride := roundUp(shardBytes, os.Getpagesize())
	memory, err := reserve(shards*stride, c.shards)
	if err != nil {
		return nil, err
	}
	c.memory = memory
	for i := range c.shards {
		s := &c.shards[i]
		s.core, s.index, s.teaches, s.earliest = c, i, i < teachers, never
		s.memory = memory[i*stride:][:stride:stride]
		s.fullSize, s.shift = fullSize, uint8(bits.Len(uint(fullSize-1)))
	}
	return c, nil
}

func roundUp(n, to int) int { return (n + to - 1) / to * to }

// probe spends the hash's high bits, by multiplying, and leaves the low ones for
// the tag and the ghost.
func (c *core) probe(hash uint64) probe {
	shard, rest := bits.Mul64(hash, uint64(len(c.shards)))
	first, rest := bits.Mul64(rest, uint64(c.fullSize))
	second, _ := bits.Mul64(rest, uint64(c.fullSize))
	return probe{&c.shards[shard], [2]int{int(first), int(second)}, hash}
}

// eachShard calls f with each shard's lock held in turn.
func (c *core) eachShard(f func(index int, s *shard)) {
	for i := range c.shards {
		s := &c.shards[i]
		s.mu.Lock()
		f(i, s)
		s.mu.Unlock()
	}
}

func (c *core) isClosed() bool {
	s := &c.shards[0]
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.closed
}

func (c *core) len() (n int) {
	now := c.now()
	c.eachShard(func(_ int, s *shard) {
		s.expireAll(now)
		n += s.count
	})
	return n
}
