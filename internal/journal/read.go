package journal

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// Record is a synced record.
type Record struct {
	Journal ID
	Seq     uint64
	Time    time.Time
	Payload []byte // good until the loop goes on
}

// Range picks records. Its zero value picks all.
type Range struct {
	From  uint64    // the first number
	Since time.Time // included
	Until time.Time // left out
}

func (r Range) startsAfter(nanos int64) bool { return time.Unix(0, nanos).Before(r.Since) }

func (r Range) skips(f frame) bool { return f.seq() < r.From || r.startsAfter(f.time()) }

func (r Range) endsBy(nanos int64) bool {
	return !r.Until.IsZero() && !time.Unix(0, nanos).Before(r.Until)
}

// DamageError reports a run of records that were synced and cannot be read.
type DamageError struct {
	Path    string // the segment that has them, or the one after those that are missing
	First   uint64
	Records uint64

	Offset, Size int64 // the bytes of Path that were passed over, if any were
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s: records %d to %d are damaged or missing", e.Path, e.First, e.First+e.Records-1)
}

// Read yields the synced records in a range, oldest first. It takes no lock, and
// works beside a writer in any process. Segments that the writer drops meanwhile
// are passed over. After a [*DamageError] it goes on; any other error is the last
// thing that it yields.
func Read(fsys durable.FS, dir string, r Range) iter.Seq2[Record, error] {
	return NewReader(fsys, dir, r).Records()
}

// Reader is [Read] that keeps its place, for following a journal as it grows. It
// holds no file between loops, and serves one goroutine at a time.
type Reader struct {
	fsys durable.FS
	dir  string
	want Range

	id     ID
	first  uint64 // of the segment that it is in
	offset int64
	next   uint64 // the record due there; 0 if any will do
	buffer []byte
}

// NewReader returns a Reader at the start of a range.
func NewReader(fsys durable.FS, dir string, r Range) *Reader {
	return &Reader{fsys: fsys, dir: dir, want: r}
}

// Reset moves to the start of another range, and keeps the Reader's memory.
func (r *Reader) Reset(want Range) {
	*r = Reader{fsys: r.fsys, dir: r.dir, want: want, buffer: r.buffer}
}

// errStop ends a loop that has gone as far as it should.
var errStop = errors.New("stop")

// Records yields what [Read] would, from where the last loop ended.
func (r *Reader) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		if err := r.readAll(yield); err != nil && !errors.Is(err, errStop) {
			yield(Record{}, err)
		}
	}
}

func (r *Reader) readAll(yield func(Record, error) bool) error {
	segments, err := listBesideWriter(r.fsys, r.dir)
	if err != nil {
		return err
	}
	if len(segments) > 0 && segments[0].first > r.first {
		r.next = 0 // ours was dropped
	}
	for i, s := range segments {
		if i+1 < len(segments) && segments[i+1].first <= max(r.want.From, r.first) {
			continue
		}
		switch err := r.readSegment(s, yield); {
		case errors.Is(err, fs.ErrNotExist):
			r.next = 0
		case err != nil:
			return err
		}
	}
	return nil
}

func (r *Reader) readSegment(s *segment, yield func(Record, error) bool) error {
	f, err := s.open(r.fsys, r.dir, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer f.Close()

	if r.id = cmp.Or(s.id, r.id); r.id == (ID{}) {
		r.id = FindID(r.fsys, r.dir)
	}
	if s.first != r.first {
		r.first, r.offset, r.next = s.first, headerSize, cmp.Or(r.next, s.first)
	}
	if !s.isEmpty() && r.want.startsAfter(s.newest) {
		r.offset, r.next = s.end, s.next
		return nil
	}
	if err := r.reach(s.first, s, r.offset, yield); err != nil {
		return err
	}
	if !s.isEmpty() && r.want.endsBy(s.oldest) {
		return errStop
	}
	if r.next < r.want.From || r.offset == headerSize && r.want.startsAfter(s.oldest) {
		if err := r.seek(f, s); err != nil {
			return err
		}
	}
	return r.readRecords(f, s, yield)
}

// seek gets near the start of the range by bisection. From any byte, the sums tell
// where the next record starts.
func (r *Reader) seek(f durable.File, s *segment) error {
	for high := s.end; high-r.offset > glance; {
		middle := r.offset + (high-r.offset)/2
		scan := scanner{file: f, salt: s.salt, offset: middle, end: s.end, glancing: true, buffer: r.buffer}
		record, err := scan.find(r.next)
		if r.buffer = scan.buffer; err != nil {
			return err
		}
		if record != nil && r.want.skips(record) && !r.want.endsBy(record.time()) {
			r.offset, r.next = scan.offset, record.seq()+1
		} else {
			high = middle
		}
	}
	return nil
}

func (r *Reader) readRecords(f durable.File, s *segment, yield func(Record, error) bool) error {
	scan := scanner{file: f, salt: s.salt, offset: r.offset, end: s.end, buffer: r.buffer}
	defer func() { r.buffer = scan.buffer }()
	for {
		record, err := scan.find(r.next)
		if err != nil {
			return err
		}
		if record == nil {
			return r.reach(s.next, s, s.end, yield)
		}
		if err := r.reach(record.seq(), s, scan.offset-int64(record.size()), yield); err != nil {
			return err
		}
		if r.want.endsBy(record.time()) {
			return errStop
		}
		r.offset, r.next = scan.offset, record.seq()+1
		if r.want.skips(record) {
			continue
		}
		if !yield(Record{r.id, record.seq(), time.Unix(0, record.time()), record.payload()}, nil) {
			return errStop
		}
	}
}

// reach moves on to a number and its offset, and reports the records that it had to pass.
func (r *Reader) reach(seq uint64, s *segment, offset int64, yield func(Record, error) bool) error {
	first, from := max(r.next, r.want.From), r.offset
	r.next, r.offset = max(r.next, seq), offset
	if seq > first && !yield(Record{}, &DamageError{filepath.Join(r.dir, s.name()), first, seq - first, from, offset - from}) {
		return errStop
	}
	return nil
}

// FindID returns the ID in the first header that is whole, or else a zero one.
func FindID(fsys durable.FS, dir string) ID {
	segments, _ := listSegments(fsys, dir)
	for _, s := range segments {
		if f, err := s.open(fsys, dir, os.O_RDONLY); err == nil {
			f.Close()
		}
		if s.id != (ID{}) {
			return s.id
		}
	}
	return ID{}
}
