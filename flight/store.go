package flight

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// partial is the folder, within Dir, of the recording that is being written or
// deleted. A crash can leave nothing else half done.
const partial = ".partial"

// A store is the folder of recordings. One goroutine writes to it.
type store struct {
	dir      string
	maxBytes int64
	keep     int
}

// open finds out now, and not at the first spike, whether the folder can be written.
func (s *store) open() error {
	if err := s.begin(); err != nil {
		return err
	}
	return os.Remove(s.path(partial))
}

func (s *store) path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

// begin makes an empty folder to write in. Profiles tell much about a program, so
// only its own user may read them.
func (s *store) begin() error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	if err := os.RemoveAll(s.path(partial)); err != nil {
		return err
	}
	return os.Mkdir(s.path(partial), 0o700)
}

// put gives a recording its ID and its list of files, and stores it.
func (s *store) put(r *Recording, parts []*part) error {
	ids, err := listIDs(s.dir)
	if err != nil {
		return err
	}
	r.ID, r.Files = nextID(ids, r.Time, r.Cause), make(map[string]int64)
	var size int64
	for _, p := range parts {
		r.Files[p.name] = p.size
		size += p.size
	}
	manifest := &part{name: ManifestFile}
	encoder := json.NewEncoder(manifest)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(r); err != nil {
		return err
	}
	if size += manifest.size; size > s.maxBytes {
		return fmt.Errorf("the recording has %d bytes, and all together may have only %d; allow more", size, s.maxBytes)
	}
	if err := s.makeRoom(ids, size); err != nil {
		return err
	}
	if err := s.write(r.ID, append(parts, manifest)); err != nil {
		return errors.Join(err, os.RemoveAll(s.path(partial)))
	}
	return nil
}

// nextID sorts after all the others, whatever the clock says.
func nextID(ids []string, now time.Time, cause Cause) string {
	now = now.UTC().Truncate(time.Millisecond)
	if len(ids) > 0 {
		stamp, _, _ := strings.Cut(ids[len(ids)-1], "-")
		if last, err := time.Parse(idTime, stamp); err == nil && !now.After(last) {
			now = last.Add(time.Millisecond)
		}
	}
	return now.Format(idTime) + "-" + string(cause)
}

// makeRoom deletes the oldest recordings until one more of this size fits. Those of a
// later version are neither counted nor touched.
func (s *store) makeRoom(ids []string, size int64) error {
	count := 1
	for _, id := range slices.Backward(ids) {
		folder := s.path(id)
		if _, err := Read(folder); errors.Is(err, errLater) {
			continue
		}
		count, size = count+1, size+sizeOf(folder)
		if count <= s.keep && size <= s.maxBytes {
			continue
		}
		if err := errors.Join(os.RemoveAll(s.path(partial)), os.Rename(folder, s.path(partial))); err != nil {
			return err
		}
	}
	return nil
}

func sizeOf(folder string) (size int64) {
	entries, _ := os.ReadDir(folder) // what has gone takes no room
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
}

func (s *store) write(id string, parts []*part) error {
	if err := s.begin(); err != nil {
		return err
	}
	for _, p := range parts {
		if err := writeFile(s.path(partial, p.name), p.chunks); err != nil {
			return err
		}
	}
	if err := syncFolder(s.path(partial)); err != nil {
		return err
	}
	if err := os.Rename(s.path(partial), s.path(id)); err != nil {
		return err
	}
	return syncFolder(s.dir)
}

func writeFile(name string, chunks [][]byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, 64<<10)
	for _, chunk := range chunks {
		w.Write(chunk)
	}
	return errors.Join(w.Flush(), file.Sync(), file.Close())
}

func syncFolder(name string) error {
	if runtime.GOOS == "windows" { // which has no such call
		return nil
	}
	folder, err := os.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
