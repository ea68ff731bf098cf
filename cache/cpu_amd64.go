package cache

import "unsafe"

// hasFences is whether readers can go without a lock on this CPU.
const hasFences = true

// prefetch asks for two cache lines. It faults on no address.
//
//go:noescape
func prefetch(a, b unsafe.Pointer)

// An amd64 keeps loads in order among themselves, and stores too. The compiler
// moves neither across the atomic operations that stand beside these calls.
func loadFence()  {}
func storeFence() {}
