package journal

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// DamagedHeaders returns the segments that have lost either copy of their header,
// which readers pass over in silence. It works beside a writer.
func DamagedHeaders(fsys durable.FS, dir string) (paths []string, _ error) {
	segments, err := listSegments(fsys, dir)
	if err != nil {
		return nil, err
	}
	for _, s := range segments {
		path := filepath.Join(dir, s.name())
		switch whole, err := hasWholeHeader(fsys, path, s.salt); {
		case errors.Is(err, fs.ErrNotExist): // the writer has dropped it
		case err != nil:
			return nil, err
		case !whole:
			paths = append(paths, path)
		}
	}
	return paths, nil
}

func hasWholeHeader(fsys durable.FS, path string, s salt) (bool, error) {
	f, err := fsys.OpenFile(path, os.O_RDONLY, 0)
	if err != nil {
		return false, err
	}
	defer f.Close()
	var b [headerSize]byte
	for range 3 { // a writer may be halfway through it
		if _, err := f.ReadAt(b[:], 0); err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		if s.signed(b[:copySize]) && s.signed(b[copySize:]) {
			return true, nil
		}
	}
	return false, nil
}
