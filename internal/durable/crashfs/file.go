package crashfs

import (
	"io"
	"io/fs"
	"slices"
	"syscall"
)

// file is an open file.
type file struct {
	disk     *FS
	node     *node
	path     string
	writable bool
	closed   bool
}

func (f *file) call(op string, writes bool, do func() error) error {
	return f.disk.call(op, f.path, func() error {
		switch {
		case f.closed:
			return fs.ErrClosed
		case writes && !f.writable:
			return fs.ErrPermission
		}
		return do()
	})
}

func (f *file) ReadAt(b []byte, offset int64) (n int, err error) {
	err = f.call("read", false, func() error {
		n = copy(b, f.node.data[min(offset, f.node.size()):])
		return nil
	})
	if err == nil && n < len(b) {
		err = io.EOF
	}
	return n, err
}

func (f *file) WriteAt(b []byte, offset int64) (n int, err error) {
	err = f.call("write", true, func() error {
		n = int(min(int64(len(b)), max(0, f.node.size()+f.disk.free()-offset)))
		if n > 0 {
			f.node.edit(edit{offset: int(offset), data: slices.Clone(b[:n])})
		}
		if n < len(b) {
			return syscall.ENOSPC
		}
		return nil
	})
	return n, err
}

func (f *file) Size() (size int64, err error) {
	err = f.call("size", false, func() error {
		size = f.node.size()
		return nil
	})
	return size, err
}

func (f *file) Truncate(size int64) error {
	return f.call("truncate", true, func() error {
		f.node.edit(edit{offset: int(size)})
		return nil
	})
}

func (f *file) Sync() error {
	err := f.call("sync", true, func() error {
		for _, e := range f.node.edits {
			f.node.storedData = e.apply(f.node.storedData)
		}
		f.node.edits = nil
		return nil
	})
	if err != nil {
		f.disk.mu.Lock()
		defer f.disk.mu.Unlock()
		f.node.edits = slices.DeleteFunc(f.node.edits, func(e edit) bool { return e.data != nil })
	}
	return err
}

func (f *file) Close() error {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	if f.closed {
		return fs.ErrClosed
	}
	if f.closed = true; f.node.lockedBy == f {
		f.node.lockedBy = nil
	}
	return nil
}
