package cache

import "unsafe"

// hasFences is whether readers can go without a lock on this CPU.
const hasFences = true

// prefetch asks for two cache lines. It faults on no address.
//
//go:noescape
func prefetch(a, b unsafe.Pointer)

// prefetchBuckets also asks for so many lines after each, but only as far as the
// second-level cache, since most will go unread.
//
//go:noescape
func prefetchBuckets(a, b unsafe.Pointer, lines int)

// An amd64 keeps loads in order among themselves, and stores too. The compiler
// moves neither across the atomic operations that stand beside these calls.
func loadFence()  {}
func storeFence() {}
