package demo

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

const (
	folderPattern = "evenkeel-demo-*"
	// lockedMark is written once the folder is locked, so a folder that has it and can
	// be locked is that of a demo which was killed.
	lockedMark = "demo"
)

// newFolder makes a temporary folder, and removes any that a killed demo has left.
func newFolder() (dir string, remove func() error, err error) {
	marks, _ := filepath.Glob(filepath.Join(os.TempDir(), folderPattern, lockedMark))
	for _, mark := range marks {
		if lock, err := durable.Lock(durable.OS, filepath.Dir(mark)); err == nil {
			_ = errors.Join(lock.Close(), os.RemoveAll(filepath.Dir(mark))) // it is no fault of this one's
		}
	}

	if dir, err = os.MkdirTemp("", folderPattern); err != nil {
		return "", nil, err
	}
	lock, err := durable.Lock(durable.OS, dir)
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	remove = func() error { return errors.Join(lock.Close(), os.RemoveAll(dir)) }
	if err := os.WriteFile(filepath.Join(dir, lockedMark), nil, 0o600); err != nil {
		return "", nil, errors.Join(err, remove())
	}
	return dir, remove, nil
}
