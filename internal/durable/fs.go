// Package durable changes files so that a power cut leaves them whole: each
// function returns only when its work is on disk, directory entries included.
//
// It works through [FS], so that tests can put the crashfs package in the place
// of [OS] and cut the power at every call.
package durable

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

var (
	// ErrLocked means that a folder is held, by this process or another.
	ErrLocked = errors.New("in use by another process")

	// ErrSync marks a failed fsync. The system may have dropped what it could not
	// write, and a second try would then succeed without writing it.
	ErrSync = errors.New("the disk did not confirm a write")
)

// FS is a file system. Nothing that it does is durable until it is synced: a
// file's bytes by [File.Sync], and its name by SyncDir.
type FS interface {
	// OpenFile takes the flags of [os.OpenFile], but for O_APPEND.
	OpenFile(path string, flag int, perm fs.FileMode) (File, error)
	// List returns the names in a folder, sorted.
	List(dir string) ([]string, error)
	Mkdir(dir string, perm fs.FileMode) error
	Rename(from, to string) error
	Remove(path string) error
	SyncDir(dir string) error
	// Lock creates a file if need be, and holds it until Close or the end of the
	// process. It returns [ErrLocked] at once if the file is held.
	Lock(path string) (io.Closer, error)
	// FreeBytes is the room left for this user on the disk that holds dir.
	FreeBytes(dir string) (int64, error)
	// TotalBytes is the size of that disk.
	TotalBytes(dir string) (int64, error)
}

// File is an open file.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	Truncate(size int64) error
	// Sync makes the file's bytes and size durable, but perhaps not its times.
	Sync() error
}

// Sync syncs a file, and marks a failure with [ErrSync].
func Sync(f File) error { return markSync(f.Sync()) }

// SyncDir syncs a folder, and marks a failure with [ErrSync].
func SyncDir(fsys FS, dir string) error {
	err := fsys.SyncDir(dir)
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Op == "open" {
		return err // out of descriptors, say: nothing was tried, so nothing was dropped
	}
	return markSync(err)
}

func markSync(err error) error {
	if err != nil {
		return fmt.Errorf("%w: %w", ErrSync, err)
	}
	return nil
}
