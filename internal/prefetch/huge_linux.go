package prefetch

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// UseHugePages announces that *p, which is large and as yet untouched, will be read
// all over. A fetch otherwise waits for the page tables first.
func UseHugePages[T any](p *T) {
	// Go gives a large value whole pages.
	_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)), unix.MADV_HUGEPAGE) // it is a hint
}
