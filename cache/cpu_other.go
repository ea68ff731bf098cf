//go:build !amd64 && !arm64

package cache

import "unsafe"

const hasFences = false

func prefetch(_, _ unsafe.Pointer)               {}
func prefetchBuckets(_, _ unsafe.Pointer, _ int) {}
func loadFence()                                 {}
func storeFence()                                {}
