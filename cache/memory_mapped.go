//go:build (linux || darwin) && !race

package cache

import (
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"
)

const offHeap = true

// reserve returns zeroed memory that costs nothing until it is touched. It stays
// mapped for as long as the shards can be reached, so that no call can crash,
// whatever it races with.
func reserve(size int, shards []shard) ([]byte, error) {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("cache: cannot reserve %d bytes: %w", size, err)
	}
	runtime.AddCleanup(&shards[0], func(memory []byte) { _ = unix.Munmap(memory) }, memory)
	advise(memory, adviceSparse)
	return memory, nil
}

// release gives whole pages back. They can still be read, and may hold anything.
func release(memory []byte) {
	advise(memory, adviceSparse)
	advise(memory, adviceRelease)
}

// advise ignores a refusal, which costs only memory or speed.
func advise(memory []byte, advice int) { _ = unix.Madvise(memory, advice) }
