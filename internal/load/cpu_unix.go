//go:build unix

package load

import (
	"time"

	"golang.org/x/sys/unix"
)

// processCPU returns the time that this process has used, in the kernel too.
func processCPU() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // it fails only on wrong arguments
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
