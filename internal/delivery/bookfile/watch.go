package bookfile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// tableExtensions includes some that cannot be read, so that the reader can
// say how to save them.
var tableExtensions = []string{".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods"}

// A fileSet is the files of a book, and how they stood before they were read.
type fileSet struct {
	path   string
	folder bool
	listed []string // the folder's table files and manifest
	before map[string]fs.FileInfo
}

func watch(path string) (*fileSet, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no book at %s; name a folder of tables, or a workbook", path)
	} else if err != nil {
		return nil, err
	}
	f := &fileSet{path: path, folder: info.IsDir(), before: map[string]fs.FileInfo{}}
	if !f.folder {
		f.before[path] = info
		return f, nil
	}
	if f.listed, err = list(path); err != nil {
		return nil, err
	}
	for _, name := range f.listed {
		f.include(name)
	}
	return f, nil
}

func list(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	var names []string
	for _, e := range entries {
		name := strings.ToLower(e.Name())
		hidden := strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$") // Excel's lock file
		if !hidden && !e.IsDir() && (isManifest(name) || slices.Contains(tableExtensions, filepath.Ext(name))) {
			names = append(names, e.Name())
		}
	}
	return names, err
}

func (f *fileSet) name() string { return filepath.Base(f.path) }

// include returns the path of a file in the folder, and watches it from now.
func (f *fileSet) include(name string) string {
	path := filepath.Join(f.path, name)
	if _, ok := f.before[path]; !ok {
		f.before[path], _ = os.Stat(path) // whoever opens it reports why not
	}
	return path
}

// confirm returns an error unless the files are as they were, and have been so
// for a while.
func (f *fileSet) confirm(ctx context.Context, quiet time.Duration) error {
	var wait time.Duration
	for _, info := range f.before {
		if info != nil {
			wait = max(wait, quiet-time.Since(info.ModTime()).Abs())
		}
	}
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for path, before := range f.before {
		if after, _ := os.Stat(path); !unchanged(before, after) {
			return fmt.Errorf("%s %w", filepath.Base(path), errChanged)
		}
	}
	if f.folder {
		if names, err := list(f.path); err != nil || !slices.Equal(names, f.listed) {
			return fmt.Errorf("the list of files in %s %w", f.name(), errChanged)
		}
	}
	return nil
}

func unchanged(before, after fs.FileInfo) bool {
	if before == nil || after == nil {
		return before == after
	}
	return os.SameFile(before, after) && before.Size() == after.Size() && before.ModTime().Equal(after.ModTime())
}
