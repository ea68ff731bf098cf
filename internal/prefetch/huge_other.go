//go:build !linux

package prefetch

// UseHugePages does nothing on this system.
func UseHugePages[T any](*T) {}
