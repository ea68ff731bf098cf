package doctor

import (
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/capture"
)

// gctune.Tighten lowers GOGC for a moment, and a recording has only its value afterwards.
func TestARoomyLimitIsNotBlamed(t *testing.T) {
	for limit, want := range map[int64]int{24 * mebibyte: 1, 114 * mebibyte: 0} {
		p := &patient{
			capture: &capture.Capture{MemoryLimit: limit},
			heap:    heap{live: 11 * mebibyte, goal: 14 * mebibyte, mapped: float64(limit), rate: 2, share: 0.2},
		}
		if got := checkMemoryLimit(p); len(got) != want {
			t.Errorf("under a limit of %d bytes, it finds %v", limit, got)
		}
	}
}
