package bookfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// A folder may be a mount, or lie in one that is read-only, so it cannot be renamed
// away. Its files are replaced where they are:
//
//  1. The new files are copied to .next, and checked there.
//  2. .next/.whole is written. From now on [Load] reads .next, and not the folder.
//  3. The old files are copied to .previous, and .next/.kept is written.
//  4. The old files are removed, and the new copied in.
//  5. .next/.whole is removed, and then .next.
//
// A workbook is one file, which a rename replaces. Its .previous stands beside it.
const (
	nextFolder      = ".next"
	previousFolder  = ".previous"
	displacedFolder = ".displaced" // in .previous
	wholeMark       = ".whole"
	keptMark        = ".kept"
	lockFile        = ".lock"
)

var (
	// ErrReadOnly is in the error for a book that this process may not replace.
	ErrReadOnly = errors.New("is read-only")
	// ErrNotWorkbook is in the error for tables that are to replace a workbook.
	ErrNotWorkbook = errors.New("is a workbook, so only one workbook can replace it")
)

// A Shelf is the place of the book that a service reads.
type Shelf struct {
	FS   durable.FS
	Path string // a folder, or a workbook
}

// locate returns the folder in which files are written, and the workbook's name if it is one.
func (s Shelf) locate() (folder, workbook string, _ error) {
	path, err := filepath.EvalSymlinks(s.Path)
	if err != nil {
		return "", "", err
	}
	if isFolder(path) {
		return path, "", nil
	}
	return filepath.Dir(path), filepath.Base(path), nil
}

// Writable returns an error with [ErrReadOnly] if the book cannot be replaced.
func (s Shelf) Writable() error {
	folder, _, err := s.locate()
	if err != nil {
		return err
	}
	probe := filepath.Join(folder, ".writable")
	f, err := s.FS.OpenFile(probe, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return markReadOnly(folder, err)
	}
	return errors.Join(f.Close(), durable.Remove(s.FS, probe))
}

func markReadOnly(folder string, err error) error {
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return fmt.Errorf("the folder %s %w to this process; let it write there, or replace the files yourself and reload", folder, ErrReadOnly)
	}
	return err
}

// Previous returns the path of the book that the last [Shelf.Replace] replaced, if any.
func (s Shelf) Previous() (path string, ok bool) {
	folder, _, err := s.locate()
	path = filepath.Join(folder, previousFolder)
	return path, err == nil && exists(path, wholeMark)
}

// Replace puts the book at from in the place of this one, if accept has no objection to
// the copy whose path it is given. After a crash at any moment, [Load] reads one of the
// two, whole. Call [Shelf.Tidy] after it.
func (s Shelf) Replace(from string, accept func(path string) error) error {
	return s.locked(func(folder, workbook string) error {
		if err := s.tidy(folder); err != nil {
			return err
		}
		next := filepath.Join(folder, nextFolder)
		if workbook != "" {
			defer os.RemoveAll(next)
			return s.replaceWorkbook(from, folder, workbook, accept)
		}
		err := s.copyBook(from, next, false)
		if err == nil {
			err = accept(next)
		}
		if err == nil {
			err = s.mark(next, wholeMark)
		}
		if err != nil {
			_ = durable.Remove(s.FS, filepath.Join(next, wholeMark)) // it may be there, though not synced
		}
		return err
	})
}

func (s Shelf) replaceWorkbook(from, folder, name string, accept func(path string) error) error {
	dir, files, err := filesOf(from, false)
	if err != nil {
		return err
	}
	if len(files) != 1 {
		return fmt.Errorf("%s %w", name, ErrNotWorkbook)
	}
	live, next := filepath.Join(folder, name), filepath.Join(folder, nextFolder, name)
	if err := s.copyFile(filepath.Join(dir, files[0]), next); err != nil {
		return err
	}
	if err := accept(next); err != nil {
		return err
	}
	if err := s.keep(live, folder, false); err != nil {
		return err
	}
	return s.copyFile(next, live)
}

// Tidy finishes a replacement, or removes what is left of one that failed. If there
// was none, it writes nothing.
func (s Shelf) Tidy() error {
	if folder, _, err := s.locate(); err != nil || !exists(folder, nextFolder) {
		return err
	}
	return s.locked(func(folder, _ string) error { return s.tidy(folder) })
}

func (s Shelf) tidy(folder string) error {
	next := filepath.Join(folder, nextFolder)
	if exists(next, wholeMark) {
		if err := s.moveIn(next, folder); err != nil {
			return err
		}
	}
	return os.RemoveAll(next)
}

func (s Shelf) moveIn(next, folder string) error {
	if !exists(next, keptMark) {
		names, err := list(next)
		if err != nil {
			return err
		}
		if err := s.keep(folder, folder, !slices.ContainsFunc(names, isNamed)); err != nil {
			return err
		}
		if err := s.keepDisplaced(next, folder); err != nil {
			return err
		}
		if err := s.mark(next, keptMark); err != nil {
			return err
		}
	}
	_, old, err := filesOf(filepath.Join(folder, previousFolder), true)
	if err != nil {
		return err
	}
	for _, name := range old {
		if err := durable.Remove(s.FS, filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	if err := s.copyBook(next, folder, false); err != nil {
		return err
	}
	return durable.Remove(s.FS, filepath.Join(next, wholeMark))
}

// keep makes a book the folder's previous one.
func (s Shelf) keep(book, folder string, strays bool) error {
	previous := filepath.Join(folder, previousFolder)
	if err := durable.Remove(s.FS, filepath.Join(previous, wholeMark)); err != nil {
		return err
	}
	if err := os.RemoveAll(previous); err != nil {
		return err
	}
	if err := s.copyBook(book, previous, strays); err != nil {
		return err
	}
	return s.mark(previous, wholeMark)
}

// keepDisplaced saves the files that are no part of the old book, but have a name of the new one's.
func (s Shelf) keepDisplaced(next, folder string) error {
	previous := filepath.Join(folder, previousFolder)
	_, names, err := filesOf(next, false)
	for _, name := range names {
		if err == nil && exists(folder, name) && !exists(previous, name) {
			err = s.copyFile(filepath.Join(folder, name), filepath.Join(previous, displacedFolder, name))
		}
	}
	return err
}

func (s Shelf) locked(do func(folder, workbook string) error) error {
	folder, workbook, err := s.locate()
	if err != nil {
		return err
	}
	lock, err := s.FS.Lock(filepath.Join(folder, lockFile))
	if err != nil {
		return markReadOnly(folder, fmt.Errorf("%s: %w", folder, err))
	}
	defer lock.Close()
	return markReadOnly(folder, do(folder, workbook))
}

func (s Shelf) mark(folder, name string) error {
	return durable.WriteFile(s.FS, filepath.Join(folder, name), 0o644, func(io.Writer) error { return nil })
}

func (s Shelf) copyBook(from, to string, strays bool) error {
	dir, files, err := filesOf(from, strays)
	if err == nil {
		err = durable.MkdirAllWith(s.FS, to, 0o755)
	}
	for _, name := range files {
		if err == nil {
			err = s.copyFile(filepath.Join(dir, name), filepath.Join(to, name))
		}
	}
	return err
}

func (s Shelf) copyFile(from, to string) error {
	f, err := os.Open(from)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := durable.MkdirAllWith(s.FS, filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return durable.WriteFile(s.FS, to, 0o644, func(w io.Writer) error {
		_, err := io.Copy(w, f)
		return err
	})
}

// filesOf lists those that a book is read from. With strays, or if it is a workbook
// alone in a folder, it also lists any others that might be taken for that workbook.
func filesOf(book string, strays bool) (dir string, names []string, _ error) {
	if !isFolder(book) {
		return filepath.Dir(book), []string{filepath.Base(book)}, nil
	}
	names, err := list(book)
	strays = strays || !slices.ContainsFunc(names, isNamed)
	names = slices.DeleteFunc(names, func(name string) bool { return !isNamed(name) && (!strays || isNote(name)) })
	if i := slices.IndexFunc(names, isManifest); i >= 0 {
		var m manifest
		data, _ := os.ReadFile(filepath.Join(book, names[i])) // whoever loads the book reports a fault in it
		_ = config.Decode(data, &m)
		for _, e := range m.Files {
			name := filepath.Clean(e.File)
			if filepath.IsLocal(name) && !strings.HasPrefix(name, ".") && !slices.Contains(names, name) && exists(book, name) {
				names = append(names, name)
			}
		}
	}
	return book, names, err
}

// isNamed reports whether a file is read for its name alone.
func isNamed(name string) bool { return isManifest(name) || entry{File: name}.kind() != nil }

// unfinished returns the folder to read in place of one whose files are being replaced.
func unfinished(path string) (next string, ok bool) {
	next = filepath.Join(path, nextFolder)
	return next, exists(next, wholeMark)
}

func exists(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
