package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"
	"unsafe"
)

const (
	keyBytes   = 8
	valueBytes = 40
	ttl        = time.Hour
)

// A key is in the form that each cache takes, at no cost. No cache keeps its bytes.
type key [keyBytes]byte

func (k *key) number() uint64 { return binary.LittleEndian.Uint64(k[:]) }
func (k *key) text() string   { return unsafe.String(&k[0], keyBytes) }

// keyOf spreads indexes over 64 bits, since one peer takes a number for its own hash.
func keyOf(index int) (k key) {
	x := uint64(index+1) * 0x9e3779b97f4a7c15
	binary.LittleEndian.PutUint64(k[:], x^x>>32)
	return k
}

// A value is what the caches of Go types hold.
type value [valueBytes]byte

func (v *value) copyTo(buffer []byte) []byte {
	*(*value)(buffer) = *v
	return buffer[:valueBytes]
}

// A store is any of the caches.
type store interface {
	// get may use the buffer, which has room for any value.
	get(k *key, buffer []byte) ([]byte, bool)
	set(k *key, v []byte)
	// settle waits for the work that the cache has put off.
	settle()
	close()
}

// plain is a part of each store that puts nothing off, or has nothing to close.
type plain struct{}

func (plain) settle() {}
func (plain) close()  {}

// A sizing is the length of every value, or else mixed.
type sizing int

// Mixed lengths are from 16 bytes to 4 KiB, with as many in each octave.
const mixed sizing = 0

var mixedLengths = func() (lengths [256]int) {
	for i := range lengths {
		lengths[i] = int(16 * math.Exp2(float64(i)/32))
	}
	return lengths
}()

func (s sizing) of(k *key) int {
	if s == mixed {
		return mixedLengths[k[5]]
	}
	return int(s)
}

func (s sizing) mean() (mean int) {
	if s != mixed {
		return int(s)
	}
	for _, length := range mixedLengths {
		mean += length
	}
	return mean / len(mixedLengths)
}

func (s sizing) String() string {
	if s == mixed {
		return "mixed values"
	}
	return fmt.Sprintf("%d-byte values", int(s))
}

// A client is one goroutine's use of a store. Its values start and end with their
// key, and it checks each one that it reads.
type client struct {
	store        store
	sizing       sizing
	buffer       []byte
	key          key
	found, wrong int
	_            [128]byte // keeps two clients off one cache line
}

func newClient(s store, sizing sizing) *client {
	return &client{store: s, sizing: sizing, buffer: make([]byte, 64<<10)}
}

func (c *client) set(k *key) {
	v := c.buffer[:c.sizing.of(k)]
	*(*key)(v), *(*key)(v[len(v)-keyBytes:]) = *k, *k
	c.store.set(k, v)
}

func (c *client) get(k *key) bool {
	v, ok := c.store.get(k, c.buffer)
	if ok {
		c.check(k, v)
	}
	return ok
}

func (c *client) check(k *key, v []byte) {
	c.found++
	if len(v) != c.sizing.of(k) || key(v) != *k || key(v[len(v)-keyBytes:]) != *k {
		c.wrong++
	}
}

func (c *client) err() error {
	if c.wrong > 0 {
		return fmt.Errorf("%d of %d values read were not their key's", c.wrong, c.found)
	}
	return nil
}

func (c *client) keyOf(index int) *key {
	c.key = keyOf(index)
	return &c.key
}

// pour sets the first n keys, slowly enough that no cache drops any.
func (c *client) pour(n int) {
	for i := range n {
		if c.set(c.keyOf(i)); i%4096 == 0 {
			c.store.settle()
		}
	}
	c.store.settle()
}

// keep sets those of some keys that are missing, a few times over, since each Set
// may evict another of them.
func (c *client) keep(from, to int) {
	for range 4 {
		for i := from; i < to; i++ {
			if k := c.keyOf(i); !c.get(k) {
				c.set(k)
			}
		}
	}
}

// held returns how many of the first n keys are there, by asking for all of them
// or, if they are many, for an even sample.
func (c *client) held(n int) (held int) {
	step := n/500_000 + 1
	for i := 0; i < n; i += step {
		if c.get(c.keyOf(i)) {
			held += step
		}
	}
	return held
}

// replay sets each key that it misses, and returns the percentage that it hits.
func (c *client) replay(requests []int32) float64 {
	return percentHit(requests, func(index int32) bool {
		k := c.keyOf(int(index))
		if c.get(k) {
			return true
		}
		c.set(k)
		c.store.settle()
		return false
	})
}
