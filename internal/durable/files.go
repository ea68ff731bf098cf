package durable

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A temporary file is named ".NAME.RANDOM.partial".
const (
	temporarySuffix = ".partial"
	randomLength    = 12
)

// WriteFile replaces the file at path with what write writes, which it buffers.
// After an error or a crash, the file is either all old or all new.
//
// It first removes what interrupted calls left for the same path. So of two
// calls at once for one path, the earlier may fail.
func WriteFile(fsys FS, path string, perm fs.FileMode, write func(io.Writer) error) error {
	dir, name := filepath.Dir(path), filepath.Base(path)
	// A folder that cannot be tidied may still be written to.
	_ = removeTemporaries(fsys, dir, func(target string) bool { return target == name })

	temporary := filepath.Join(dir, "."+name+"."+rand.Text()[:randomLength]+temporarySuffix)
	f, err := fsys.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	if err = errors.Join(fill(f, write), f.Close()); err == nil {
		err = fsys.Rename(temporary, path)
	}
	if err != nil {
		_ = fsys.Remove(temporary) // or else the next call does
		return fmt.Errorf("write %s: %w", path, err)
	}
	return SyncDir(fsys, dir)
}

func fill(f File, write func(io.Writer) error) error {
	w := bufio.NewWriterSize(io.NewOffsetWriter(f, 0), 64<<10)
	if err := write(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return Sync(f)
}

// RemoveTemporaries removes all that interrupted calls of [WriteFile] left in a
// folder, in which none may be under way.
func RemoveTemporaries(fsys FS, dir string) error {
	return removeTemporaries(fsys, dir, func(string) bool { return true })
}

func removeTemporaries(fsys FS, dir string, isFor func(target string) bool) error {
	names, err := fsys.List(dir)
	for _, name := range names {
		if target, ok := targetOf(name); ok && isFor(target) {
			err = errors.Join(err, Remove(fsys, filepath.Join(dir, name)))
		}
	}
	return err
}

// targetOf returns the name that a temporary file was to take.
func targetOf(name string) (target string, isTemporary bool) {
	rest, ok := strings.CutSuffix(name, temporarySuffix)
	dot := len(rest) - randomLength - 1
	if !ok || dot < 1 || rest[0] != '.' || rest[dot] != '.' {
		return "", false
	}
	return rest[1:dot], true
}

// Remove removes a file for good. One that is not there is no error.
func Remove(fsys FS, path string) error {
	if err := fsys.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// Even if it was not there: whoever removed it may have died before syncing.
	if err := SyncDir(fsys, filepath.Dir(path)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// MkdirAll makes a folder and any missing above it, for their owner alone.
func MkdirAll(fsys FS, dir string) error { return MkdirAllWith(fsys, dir, 0o700) }

// MkdirAllWith is [MkdirAll] for folders that others are to read.
func MkdirAllWith(fsys FS, dir string, perm fs.FileMode) error {
	dir = filepath.Clean(dir)
	if err := mkdirs(fsys, dir, perm); err != nil {
		return err
	}
	// Whoever made the others may have died before syncing them. They may as well be
	// read-only or not ours, so a failure here is no reason to stop.
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		_ = fsys.SyncDir(filepath.Dir(above))
	}
	return nil
}

func mkdirs(fsys FS, dir string, perm fs.FileMode) error {
	parent := filepath.Dir(dir)
	if _, err := fsys.List(dir); !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := mkdirs(fsys, parent, perm); err != nil {
		return err
	}
	if err := fsys.Mkdir(dir, perm); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncDir(fsys, parent)
}

// Lock holds a folder, which must exist, until Close or the end of the process.
// It returns [ErrLocked] at once if the folder is held.
func Lock(fsys FS, dir string) (io.Closer, error) {
	lock, err := fsys.Lock(filepath.Join(dir, "lock"))
	if errors.Is(err, ErrLocked) {
		return nil, fmt.Errorf("%s is %w: stop that one, or give each a folder of its own", dir, err)
	}
	return lock, err
}
