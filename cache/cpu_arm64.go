package cache

import "unsafe"

const hasFences = true

//go:noescape
func prefetch(a, b unsafe.Pointer)

//go:noescape
func prefetchBuckets(a, b unsafe.Pointer, lines int)

// loadFence keeps earlier loads from passing later ones. An atomic load does
// not: it only holds back what follows it.
func loadFence()

// storeFence keeps later stores from passing earlier ones. An atomic store does
// not: it only waits for what precedes it.
func storeFence()
