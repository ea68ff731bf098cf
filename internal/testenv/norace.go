//go:build !race

package testenv

// Race reports whether the race detector is on. It makes sync.Pool drop items,
// so allocation tests skip themselves.
const Race = false
