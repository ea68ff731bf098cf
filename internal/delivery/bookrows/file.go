package bookrows

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// A File is one version of a book on disk. It is text:
//
//	evenkeel tariff book 1       the format
//	{"version":3,"book":…}       the Version, as JSON
//	3	kite	locker	…        the rows of the first table
//	\.                           its end; then each of the others
//	crc32c 89abcdef              of all that comes before this line
type File struct {
	FS   durable.FS
	Path string
}

const (
	firstLine  = "evenkeel tariff book %d\n"
	endOfTable = "\\.\n"
	lastLine   = "crc32c %08x\n"
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("the file is damaged")
)

// Save replaces the file, unless a later release wrote it.
func (f File) Save(v Version, book *tariff.Book) error {
	if _, err := f.Version(); errors.Is(err, ErrNewer) {
		return err
	}
	if err := durable.MkdirAll(f.FS, filepath.Dir(f.Path)); err != nil {
		return err
	}
	return durable.WriteFile(f.FS, f.Path, 0o600, func(file io.Writer) error {
		sum := crc32.New(castagnoli)
		w := io.MultiWriter(file, sum)
		fmt.Fprintf(w, firstLine, Format) // a failed write fails all that follow
		if err := json.NewEncoder(w).Encode(v); err != nil {
			return err
		}
		for _, t := range Tables {
			if err := t.Write(w, book, v.Number); err != nil {
				return err
			}
			fmt.Fprint(w, endOfTable)
		}
		_, err := fmt.Fprintf(file, lastLine, sum.Sum32())
		return err
	})
}

// Version reads only the start of the file.
func (f File) Version() (v Version, err error) {
	err = f.read(func(content *io.SectionReader) (err error) {
		v, err = readHeader(bufio.NewReader(content))
		return err
	})
	return v, err
}

// Load reads the book.
func (f File) Load() (v Version, book *tariff.Book, err error) {
	err = f.read(func(content *io.SectionReader) (err error) {
		r := bufio.NewReaderSize(content, 256<<10)
		if v, err = readHeader(r); err != nil {
			return err
		}
		if err := verify(content); err != nil {
			return err
		}
		book, err = readTables(r, v)
		return err
	})
	return v, book, err
}

func (f File) read(use func(*io.SectionReader) error) error {
	file, err := f.FS.OpenFile(f.Path, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Size()
	if err == nil {
		err = use(io.NewSectionReader(file, 0, size))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

func readHeader(r *bufio.Reader) (v Version, _ error) {
	var format int
	line, _ := r.ReadSlice('\n')
	if _, err := fmt.Sscanf(string(line), firstLine, &format); err != nil {
		return v, errDamaged
	}
	if format > Format {
		return v, fmt.Errorf("it is in format %d, and this release reads %d at most; remove it, or %w", format, Format, ErrNewer)
	}
	if line, _ = r.ReadSlice('\n'); json.Unmarshal(line, &v) != nil {
		return v, errDamaged
	}
	return v, nil
}

func verify(content *io.SectionReader) error {
	last := make([]byte, len(fmt.Sprintf(lastLine, 0)))
	end, sum := max(0, content.Size()-int64(len(last))), crc32.New(castagnoli)
	if _, err := io.Copy(sum, io.NewSectionReader(content, 0, end)); err != nil {
		return err
	}
	if n, _ := content.ReadAt(last, end); string(last[:n]) != fmt.Sprintf(lastLine, sum.Sum32()) {
		return errDamaged
	}
	return nil
}

func readTables(r *bufio.Reader, v Version) (*tariff.Book, error) {
	l, err := NewLoader(v)
	if err != nil {
		return nil, err
	}
	for _, t := range Tables {
		l.Begin(t)
		for atStart := true; ; {
			piece, err := r.ReadSlice('\n')
			if atStart && string(piece) == endOfTable {
				break
			}
			if atStart = err == nil; !atStart && !errors.Is(err, bufio.ErrBufferFull) {
				return nil, fmt.Errorf("%s: %w", t.Name, err)
			}
			_, _ = l.Write(piece)
		}
	}
	return l.Book()
}
