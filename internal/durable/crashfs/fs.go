// Package crashfs is a file system in memory for tests. It knows what has been
// synced, and so what a power cut may take, which kill -9 cannot show.
//
// To crash at every call, take a copy from inside the hook, and check each:
//
//	disk.OnCall(func(op, path string) error {
//		wrecks = append(wrecks, disk.AfterPowerCut(seed))
//		return nil
//	})
package crashfs

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// FS is a [durable.FS] that is safe for concurrent use. Its root is also its
// working folder, and it ignores permissions.
type FS struct {
	mu       sync.Mutex
	root     *node
	capacity int64
	hook     func(op, path string) error
}

// Unlimited is the capacity of a new FS.
const Unlimited = 1 << 60

// New returns an empty file system.
func New() *FS { return &FS{root: newFolder(), capacity: Unlimited} }

// OnCall sets a function to run before every call but Close, or nil for none. It
// may block, to stall the disk, or return an error for the call to fail with. A
// "sync" that fails drops the file's unsynced writes as Linux does: they can still
// be read, and no later sync stores them.
//
// The ops are open, list, mkdir, rename, remove, syncdir, lock, free, read, write,
// size, truncate and sync.
func (d *FS) OnCall(hook func(op, path string) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hook = hook
}

// SetCapacity bounds the sum of the files' sizes. A write past it stores what fits
// and fails with ENOSPC.
func (d *FS) SetCapacity(bytes int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.capacity = bytes
}

// Used returns the sum of the files' sizes.
func (d *FS) Used() int64 {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.root.size()
}

// call runs the hook, and then do under the lock.
func (d *FS) call(op, path string, do func() error) (err error) {
	d.mu.Lock()
	hook := d.hook
	d.mu.Unlock()
	if hook != nil {
		err = hook(op, path)
	}
	if err == nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		err = do()
	}
	if err != nil {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	return nil
}

// folder finds a folder.
func (d *FS) folder(dir string) (*node, error) {
	at := d.root
	for name := range strings.SplitSeq(filepath.ToSlash(filepath.Clean(dir)), "/") {
		if name == "" || name == "." {
			continue
		}
		if at = at.entries[name]; at == nil {
			return nil, fs.ErrNotExist
		}
		if !at.isFolder() {
			return nil, syscall.ENOTDIR
		}
	}
	return at, nil
}

// callIn is call for an entry of a folder.
func (d *FS) callIn(op, path string, do func(parent *node, name string) error) error {
	return d.call(op, path, func() error {
		parent, err := d.folder(filepath.Dir(path))
		if err != nil {
			return err
		}
		return do(parent, filepath.Base(path))
	})
}

// OpenFile implements [durable.FS].
func (d *FS) OpenFile(path string, flag int, _ fs.FileMode) (f durable.File, err error) {
	err = d.callIn("open", path, func(parent *node, name string) error {
		n, err := parent.open(name, flag)
		if err == nil {
			f = &file{disk: d, node: n, path: path, writable: flag&(os.O_WRONLY|os.O_RDWR) != 0}
		}
		return err
	})
	return f, err
}

// List implements [durable.FS].
func (d *FS) List(dir string) (names []string, err error) {
	err = d.call("list", dir, func() error {
		folder, err := d.folder(dir)
		if err == nil {
			names = slices.Sorted(maps.Keys(folder.entries))
		}
		return err
	})
	return names, err
}

// Mkdir implements [durable.FS].
func (d *FS) Mkdir(dir string, _ fs.FileMode) error {
	return d.callIn("mkdir", dir, func(parent *node, name string) error {
		if parent.entries[name] != nil {
			return fs.ErrExist
		}
		parent.relink(relink{add: name, node: newFolder()})
		return nil
	})
}

// Rename implements [durable.FS], within one folder.
func (d *FS) Rename(from, to string) error {
	return d.callIn("rename", from, func(parent *node, name string) error {
		switch {
		case filepath.Dir(from) != filepath.Dir(to):
			return syscall.EXDEV
		case parent.entries[name] == nil:
			return fs.ErrNotExist
		}
		parent.relink(relink{remove: name, add: filepath.Base(to), node: parent.entries[name]})
		return nil
	})
}

// Remove implements [durable.FS].
func (d *FS) Remove(path string) error {
	return d.callIn("remove", path, func(parent *node, name string) error {
		switch n := parent.entries[name]; {
		case n == nil:
			return fs.ErrNotExist
		case len(n.entries) > 0:
			return syscall.ENOTEMPTY
		}
		parent.relink(relink{remove: name})
		return nil
	})
}

// SyncDir implements [durable.FS].
func (d *FS) SyncDir(dir string) error {
	return d.call("syncdir", dir, func() error {
		folder, err := d.folder(dir)
		if err == nil {
			folder.storedEntries, folder.relinks = maps.Clone(folder.entries), nil
		}
		return err
	})
}

// Lock implements [durable.FS].
func (d *FS) Lock(path string) (lock io.Closer, err error) {
	err = d.callIn("lock", path, func(parent *node, name string) error {
		n, err := parent.open(name, os.O_CREATE)
		if err != nil {
			return err
		}
		if n.lockedBy != nil {
			return durable.ErrLocked
		}
		n.lockedBy = &file{disk: d, node: n, path: path}
		lock = n.lockedBy
		return nil
	})
	return lock, err
}

// FreeBytes implements [durable.FS].
func (d *FS) FreeBytes(dir string) (free int64, err error) {
	err = d.call("free", dir, func() error {
		free = d.free()
		return nil
	})
	return free, err
}

// TotalBytes implements [durable.FS].
func (d *FS) TotalBytes(dir string) (total int64, err error) {
	err = d.call("free", dir, func() error {
		total = d.capacity
		return nil
	})
	return total, err
}

func (d *FS) free() int64 { return max(0, d.capacity-d.root.size()) }
