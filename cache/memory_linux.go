//go:build !race

package cache

import "golang.org/x/sys/unix"

const (
	adviceRelease = unix.MADV_DONTNEED
	// With huge pages, a few hundred entries would touch all the memory.
	adviceSparse = unix.MADV_NOHUGEPAGE
)

// markDense says that nearly all of the memory is in use.
func markDense(memory []byte) { advise(memory, unix.MADV_HUGEPAGE) }
