package durable

import (
	"errors"

	"golang.org/x/sys/unix"
)

// Sync leaves out the file's times, so that overwriting blocks that the file
// already has costs no commit of the file system's own journal.
func (f osFile) Sync() error {
	for {
		if err := unix.Fdatasync(int(f.Fd())); !errors.Is(err, unix.EINTR) {
			return pathError("sync", f.Name(), err)
		}
	}
}
