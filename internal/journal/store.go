package journal

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

const (
	leastZeroed = 16 << 10
	mostZeroed  = 4 << 20
	// Groups this large share the cost of recording a new size among so many records
	// that zeroing, which writes every block twice, would cost them more.
	largeGroup = 32 << 10
)

var zeros [256 << 10]byte

// store is a journal's files, for one goroutine. A method that fails with
// anything but durable.ErrSync can be called again.
type store struct {
	fsys durable.FS
	dir  string
	opts Options
	lock io.Closer

	segments    []*segment   // oldest first; the last is active
	file        durable.File // of the active segment
	sealedBytes int64        // of the others
	successor   *segment     // the next segment, while making it has not succeeded
	unsettled   bool         // the file has changed since its last sync
	roomy       time.Time    // when the disk was last seen to have plenty of room
	usualGroup  int          // a moving mean of the bytes in a commit
	clock       clock
	counts      Stats
	scratch     [headerSize]byte
}

func (s *store) active() *segment { return s.segments[len(s.segments)-1] }

// write syncs as many of frames as fit one segment, and returns their size.
func (s *store) write(frames []byte) (int, error) {
	if s.successor != nil || s.isOver(frames) {
		if err := s.roll(); err != nil {
			return 0, err
		}
	}
	active := s.active()
	after, n := active.header, 0
	for n == 0 || n < len(frames) && after.end+int64(frame(frames[n:]).size()) <= s.opts.SegmentBytes {
		record := frame(frames[n:])
		record.seal(active.salt)
		after.include(record)
		n += record.size()
	}
	if err := s.grow(after.end); err != nil {
		return 0, err
	}
	if _, err := s.file.WriteAt(frames[:n], active.end); err != nil {
		return 0, err
	}
	active.size = max(active.size, after.end)
	if err := s.sync(); err != nil {
		return 0, err
	}
	if err := s.publish(after); err != nil {
		return 0, err
	}
	s.counts.Commits++
	s.usualGroup += (n - s.usualGroup) / 16
	return n, nil
}

// isOver says whether a record belongs in a new segment.
func (s *store) isOver(record frame) bool {
	active := s.active()
	isFull := active.end+int64(record.size()) > s.opts.SegmentBytes
	isOld := s.opts.MaxAge > 0 && time.Duration(record.time()-active.oldest) > s.opts.MaxAge/ageSteps
	return !active.isEmpty() && (isFull || isOld)
}

// grow makes room for the active segment to reach end, and zeroes some way past it.
func (s *store) grow(end int64) error {
	active := s.active()
	if end <= active.size {
		return nil
	}
	ahead := min(max(s.sealedBytes+end, leastZeroed), mostZeroed)
	if s.usualGroup >= largeGroup {
		ahead = 0
	}
	size := max(end, min(end+ahead, s.opts.SegmentBytes))
	if err := s.dropOldest(size); err != nil {
		return err
	}
	size = min(size, s.opts.MaxBytes-s.sealedBytes)
	for at := end; at < size; {
		n, err := s.file.WriteAt(zeros[:min(size-at, int64(len(zeros)))], at)
		if at += int64(n); err != nil {
			return errors.Join(err, s.file.Truncate(active.size))
		}
	}
	active.size = max(active.size, size)
	return nil
}

func (s *store) sync() error {
	s.unsettled = false
	return durable.Sync(s.file)
}

// publish shows synced records to readers.
func (s *store) publish(h header) error {
	active := s.active()
	h.expiryClock = s.clock.expiry
	h.encode(&s.scratch, active.salt)
	s.unsettled = true
	if _, err := s.file.WriteAt(s.scratch[:], 0); err != nil {
		return err
	}
	active.header = h
	return nil
}

// settle leaves the active segment with its records alone, under a synced header.
func (s *store) settle() error {
	active := s.active()
	if active.size > active.end {
		if err := s.file.Truncate(active.end); err != nil {
			return err
		}
		active.size, s.unsettled = active.end, true
	}
	if s.opts.MaxAge > 0 && time.Duration(s.clock.expiry-active.expiryClock) > tidyEvery {
		if err := s.publish(active.header); err != nil {
			return err
		}
	}
	if !s.unsettled {
		return nil
	}
	return s.sync()
}

// roll ends the active segment and starts the next.
func (s *store) roll() error {
	if err := s.settle(); err != nil {
		return err
	}
	if s.successor == nil {
		// A failed try may leave its file, so the next must use the same name.
		s.successor = s.newSegment(s.active().header)
	}
	f, err := s.create(s.successor)
	if err != nil {
		return err
	}
	s.file.Close() // synced, so nothing is left to fail
	s.sealedBytes += s.active().size
	s.file, s.segments, s.successor = f, append(s.segments, s.successor), nil
	return nil
}

func (s *store) newSegment(before header) *segment {
	var random [4]byte
	rand.Read(random[:])
	h := header{before.id, headerSize, before.next, before.newest, before.newest, s.clock.expiry}
	return &segment{first: h.next, salt: salt(le.Uint32(random[:])), header: h, size: headerSize}
}

func (s *store) create(next *segment) (durable.File, error) {
	path := filepath.Join(s.dir, next.name())
	next.encode(&s.scratch, next.salt)
	err := durable.WriteFile(s.fsys, path, 0o600, func(w io.Writer) error {
		_, err := w.Write(s.scratch[:])
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.fsys.OpenFile(path, os.O_RDWR, 0)
}

// describe fills in all of stats that is about the files.
func (s *store) describe(stats *Stats) {
	oldest, active, all := s.segments[0], s.active(), s.counts
	all.Last, all.Refused = stats.Last, stats.Refused
	all.First, all.Synced = oldest.first, active.next-1
	all.Segments, all.Bytes = len(s.segments), s.sealedBytes+active.end
	if !oldest.isEmpty() {
		all.Oldest = time.Unix(0, oldest.oldest)
	}
	*stats = all
}

func (s *store) close() (err error) {
	if s.file != nil {
		err = s.file.Close()
	}
	return errors.Join(err, s.lock.Close())
}
