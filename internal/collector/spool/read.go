package spool

import (
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strconv"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/journal"
)

// A Reader reads synced requests, beside a writer in any process. It keeps its place
// between loops, and serves one goroutine at a time.
type Reader struct {
	*journal.Reader
	dir     string
	request Request
}

// A Request is one with the number of its record.
type Request struct {
	event.Request
	Seq uint64
}

// NewReader returns a Reader at the start of a spool.
func NewReader(fsys durable.FS, dir string) *Reader {
	return &Reader{Reader: journal.NewReader(fsys, dir, journal.Range{}), dir: dir}
}

// Requests yields requests that are good until the loop goes on. It goes on after an
// error that is [Damage], and after no other.
func (r *Reader) Requests() iter.Seq2[*Request, error] {
	return func(yield func(*Request, error) bool) {
		for record, err := range r.Records() {
			if r.request.Seq = record.Seq; err == nil {
				err = r.decode(record)
			}
			if !yield(&r.request, err) || err != nil && Damage(err) == nil {
				return
			}
		}
	}
}

func (r *Reader) decode(record journal.Record) error {
	err := r.request.Decode(record.Payload, record.Time)
	if err == nil || errors.Is(err, event.ErrNewerVersion) {
		return err
	}
	return &journal.DamageError{Path: r.dir, First: record.Seq, Records: 1}
}

// Damage returns the damage that an error reports, or nil.
func Damage(err error) *journal.DamageError {
	damage, _ := errors.AsType[*journal.DamageError](err)
	return damage
}

// SetAside copies damaged bytes into a folder, to outlast their segment.
func SetAside(fsys durable.FS, damage *journal.DamageError, dir string) error {
	if damage.Size <= 0 {
		return nil
	}
	segment, err := fsys.OpenFile(damage.Path, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer segment.Close()
	if err := durable.MkdirAll(fsys, dir); err != nil {
		return err
	}
	name := filepath.Base(damage.Path) + "@" + strconv.FormatInt(damage.Offset, 10)
	return durable.WriteFile(fsys, filepath.Join(dir, name), 0o600, func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(segment, damage.Offset, damage.Size))
		return err
	})
}
