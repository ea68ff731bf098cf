package load

import (
	"time"

	"golang.org/x/sys/unix"
)

func nap(d time.Duration) {
	if d > 0 {
		_ = unix.Nanosleep(new(unix.NsecToTimespec(int64(d))), nil) // waking early is allowed
	}
}
