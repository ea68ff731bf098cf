// Package prefetch asks the CPU to fetch memory that will be read soon.
//
// A read that misses the cache waits for as long as several hundred
// instructions take, but a dozen fetches can be under way at once. Code that
// knows its next reads announces them all, and does other work meanwhile.
// These are hints: they change no result, and fault on no address.
package prefetch

import "unsafe"

// Slice announces a read of all of s.
func Slice[T any](s []T) {
	if len(s) > 0 {
		lines(unsafe.Pointer(&s[0]), uintptr(len(s))*unsafe.Sizeof(s[0]))
	}
}

// Value announces a read of *p.
func Value[T any](p *T) { lines(unsafe.Pointer(p), unsafe.Sizeof(*p)) }
