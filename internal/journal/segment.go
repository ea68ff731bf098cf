package journal

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// segment is what is known of one file: at first its name, then its header.
type segment struct {
	first uint64
	salt  salt
	header
	size int64 // of the file
}

func (s *segment) name() string { return fmt.Sprintf("%020d-%08x.seg", s.first, uint32(s.salt)) }

func (s *segment) isEmpty() bool { return s.next == s.first }

// listSegments returns a folder's segments, oldest first, and ignores other files.
func listSegments(fsys durable.FS, dir string) (segments []*segment, err error) {
	names, err := fsys.List(dir)
	for _, name := range names {
		if len(name) < 29 {
			continue
		}
		// A number that does not parse fails to give the name back.
		first, _ := strconv.ParseUint(name[:20], 10, 63)
		sum, _ := strconv.ParseUint(name[21:29], 16, 32)
		if s := (&segment{first: first, salt: salt(sum)}); first > 0 && s.name() == name {
			segments = append(segments, s)
		}
	}
	return segments, err
}

// listBesideWriter is listSegments with no false gaps. Of two files that are made
// during a listing, it may show only the later; the next listing shows both.
func listBesideWriter(fsys durable.FS, dir string) ([]*segment, error) {
	before, err := listSegments(fsys, dir)
	if err != nil || len(before) == 0 {
		return nil, err
	}
	segments, err := listSegments(fsys, dir)
	last := before[len(before)-1].first
	return slices.DeleteFunc(segments, func(s *segment) bool { return s.first > last }), err
}

// open opens the file and reads its header. If both copies are damaged, it works
// one out from the records, with no ID.
func (s *segment) open(fsys durable.FS, dir string, flag int) (durable.File, error) {
	path := filepath.Join(dir, s.name())
	f, err := fsys.OpenFile(path, flag, 0)
	if err != nil {
		return nil, err
	}
	if err := s.load(f); err != nil {
		f.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (s *segment) load(f durable.File) (err error) {
	var b [headerSize]byte
	for range 3 { // a writer may be halfway through it
		if _, err := f.ReadAt(b[:], 0); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if s.header, err = decodeHeader(&b, s.salt); !errors.Is(err, errBadHeader) {
			break
		}
	}
	if errors.Is(err, ErrNewerVersion) {
		return err
	}
	isWhole := err == nil && s.next >= s.first
	if s.size, err = f.Size(); err != nil || isWhole {
		return err
	}
	return s.rebuildHeader(f)
}

func (s *segment) rebuildHeader(f durable.File) error {
	s.header = header{end: headerSize, next: s.first}
	scan := scanner{file: f, salt: s.salt, offset: headerSize, end: s.size}
	for {
		record, err := scan.find(s.next)
		if record == nil {
			return err
		}
		s.include(record)
		s.end = scan.offset
	}
}
