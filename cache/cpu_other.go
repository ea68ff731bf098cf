//go:build !amd64 && !arm64

package cache

import "unsafe"

const hasFences = false

func prefetch(_, _ unsafe.Pointer) {}
func loadFence()                   {}
func storeFence()                  {}
