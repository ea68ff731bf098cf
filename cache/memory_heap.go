//go:build !(linux || darwin) || race

package cache

// The race detector watches only the heap, so under it the memory is there.
const offHeap = false

func reserve(size int, _ []shard) ([]byte, error) { return make([]byte, size), nil }

func release([]byte) {}

func (*shard) useHugePages(bool) {}
