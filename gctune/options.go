package gctune

import (
	"errors"
	"fmt"
)

const (
	mib = 1 << 20

	defaultFloor     = 64 * mib
	defaultTargetCPU = 0.01

	// maxSize is above any machine's memory, and keeps sums and percentages of
	// sizes from overflowing.
	maxSize = 1 << 50
)

// Options are all optional. Sizes are in bytes.
type Options struct {
	// Floor fixes the floor under the heap goal. By default it starts at 64 MiB,
	// and follows TargetCPU. The memory limit overrides either.
	Floor int64

	// TargetCPU is the share of the process's CPU time that collection may take
	// before the floor is raised, between 0 and 1. It is 0.01 by default.
	TargetCPU float64

	// MemoryLimit is the most that the whole process should use. It counts only if
	// it is tighter than what is found. Nothing is found on systems other than Linux.
	MemoryLimit int64

	// Reserve is the least that is left for memory outside the Go runtime. On Linux
	// that memory is measured as it grows, so set this only for what fills faster
	// than it is measured, four times a second.
	Reserve int64
}

func (o *Options) validate() error {
	var errs []error
	size := func(name string, n int64) {
		if n != 0 && (n < mib || n > maxSize) {
			errs = append(errs, fmt.Errorf("gctune: %s is %d bytes; give from 1 MiB to 1 PiB, such as 256 << 20, or 0 for the default", name, n))
		}
	}
	size("Floor", o.Floor)
	size("MemoryLimit", o.MemoryLimit)
	if o.Reserve < 0 || o.Reserve > maxSize {
		errs = append(errs, fmt.Errorf("gctune: Reserve is %d bytes; give from 0 to 1 PiB", o.Reserve))
	}
	if !(o.TargetCPU >= 0 && o.TargetCPU < 1) {
		errs = append(errs, fmt.Errorf("gctune: TargetCPU is %v; give a share under 1, such as 0.05 for 5%%", o.TargetCPU))
	}
	if o.MemoryLimit > 0 && o.Reserve >= o.MemoryLimit {
		errs = append(errs, fmt.Errorf("gctune: Reserve (%d bytes) leaves nothing of MemoryLimit (%d)", o.Reserve, o.MemoryLimit))
	}
	return errors.Join(errs...)
}
