//go:build amd64 || arm64

package prefetch

import "unsafe"

// lines fetches each 64-byte line that the size bytes at p touch.
//
//go:noescape
func lines(p unsafe.Pointer, size uintptr)
