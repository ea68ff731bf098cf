package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// openFile goes through a Root, whose files can be removed while they are open.
// Those of os.OpenFile cannot, so a reader would hold up a writer.
func openFile(path string, flag int, perm fs.FileMode) (*os.File, error) {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.OpenFile(filepath.Base(path), flag, perm)
}

func (osFS) Rename(from, to string) error {
	source, errFrom := windows.UTF16PtrFromString(from)
	target, errTo := windows.UTF16PtrFromString(to)
	err := errors.Join(errFrom, errTo)
	if err == nil {
		err = windows.MoveFileEx(source, target, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
	}
	return pathError("rename", from, err)
}

// SyncDir does nothing: Windows documents no such call, and Rename writes through.
func (osFS) SyncDir(string) error { return nil }

func (osFS) FreeBytes(dir string) (int64, error) {
	free, _, err := measure(dir)
	return int64(free), err
}

func (osFS) TotalBytes(dir string) (int64, error) {
	_, total, err := measure(dir)
	return int64(total), err
}

func measure(dir string) (free, total uint64, _ error) {
	name, err := windows.UTF16PtrFromString(dir)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, &total, nil)
	}
	return free, total, pathError("measure", dir, err)
}

func lock(f *os.File) error {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, new(windows.Overlapped))
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return ErrLocked
	}
	return err
}
