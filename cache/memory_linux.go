//go:build !race

package cache

import (
	"bytes"
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	adviceRelease = unix.MADV_DONTNEED
	// With huge pages, a few hundred entries would touch all the memory.
	adviceSparse = unix.MADV_NOHUGEPAGE

	hugePage = 2 << 20
	// Below leastHuge, the TLB copes with small pages.
	leastHuge = 8 * hugePage
)

// useHugePages is for a shard that has become dense, and needs its lock. Huge
// pages take a third off the wait for memory.
func (s *shard) useHugePages(last bool) {
	if c := s.core; len(c.memory) >= leastHuge {
		if advise(s.memory, unix.MADV_HUGEPAGE); last {
			go c.collapse()
		}
	}
}

// collapse joins the small pages already in use, which the kernel would take
// minutes to get round to. It may wait for memory to be compacted, so no Set does
// it. The kernel leaves alone a shard that has been emptied meanwhile.
func (c *core) collapse() {
	setting, err := os.ReadFile("/sys/kernel/mm/transparent_hugepage/enabled")
	if err != nil || bytes.Contains(setting, []byte("[never]")) { // which MADV_COLLAPSE would ignore
		return
	}
	unaligned := -uintptr(unsafe.Pointer(&c.memory[0])) % hugePage
	for rest := c.memory[unaligned:]; len(rest) >= hugePage; rest = rest[hugePage:] {
		advise(rest[:hugePage], unix.MADV_COLLAPSE)
	}
	runtime.KeepAlive(c)
}
