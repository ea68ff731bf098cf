package journal

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// A segment spans at most MaxAge/ageSteps, and so does the time between two looks.
const ageSteps = 32

// leave is what the journal's user has allowed it to delete.
type leave struct {
	released, spared uint64
	all              bool // at Close
}

// tidy deletes what is due, and fails if the disk is nearly full. Of the released
// and expired segments it takes one at a time, so that commits go on between them.
func (s *store) tidy(may leave, writeFailed bool) (again bool, err error) {
	if again, err = s.retireOldest(may.released, s.tick()); err != nil {
		return false, err
	}
	if err := s.dropOldest(s.active().size); err != nil {
		return false, err
	}
	full := s.checkFreeSpace()
	for s.isSpared(may.spared) && (writeFailed || full != nil || s.isNearBound()) {
		if err := s.dropSegment(); err != nil {
			return false, err
		}
		writeFailed, full = false, s.checkFreeSpace()
	}
	return again, full
}

func (s *store) isSpared(spared uint64) bool {
	return len(s.segments) > 1 && s.segments[0].next-1 <= spared
}

func (s *store) isNearBound() bool {
	return s.sealedBytes+s.active().end > s.opts.MaxBytes-s.opts.MaxBytes/8
}

func (s *store) retireOldest(released uint64, now int64) (retired bool, err error) {
	oldest := s.segments[0]
	isReleased := oldest.next-1 <= released
	isExpired := s.opts.MaxAge > 0 && time.Duration(now-oldest.newest) > s.opts.MaxAge
	if !isReleased && !isExpired {
		return false, nil
	}
	if oldest == s.active() {
		// A sink that keeps up must not cost a new file for every commit.
		if oldest.isEmpty() || !isExpired && oldest.end < s.opts.SegmentBytes {
			return false, nil
		}
		if err := s.roll(); err != nil {
			return false, err
		}
	}
	records, err := s.removeOldest()
	if !isReleased {
		s.counts.Expired += records
	}
	return err == nil, err
}

// dropOldest makes room, if it may, for an active segment of the given size.
func (s *store) dropOldest(size int64) error {
	for s.opts.DropOldest && len(s.segments) > 1 && s.sealedBytes+size > s.opts.MaxBytes {
		if err := s.dropSegment(); err != nil {
			return err
		}
	}
	return nil
}

func (s *store) dropSegment() error {
	records, err := s.removeOldest()
	s.counts.Dropped += records
	return err
}

func (s *store) removeAll() (err error) {
	if !s.active().isEmpty() {
		err = s.roll()
	}
	for err == nil && len(s.segments) > 1 {
		_, err = s.removeOldest()
	}
	return err
}

func (s *store) removeOldest() (records uint64, err error) {
	oldest := s.segments[0]
	if err := durable.Remove(s.fsys, filepath.Join(s.dir, oldest.name())); err != nil {
		return 0, err
	}
	s.segments = slices.Delete(s.segments, 0, 1)
	s.sealedBytes -= oldest.size
	return oldest.next - oldest.first, nil
}

// checkFreeSpace does not ask at every commit while there is plenty, since asking allocates.
func (s *store) checkFreeSpace() error {
	if s.opts.MinFreeBytes == 0 || time.Since(s.roomy) < retryEvery {
		return nil
	}
	const plenty = 1 << 30 // more than a disk takes until the next time
	free, err := s.fsys.FreeBytes(s.dir)
	if err == nil && free-plenty > s.opts.MinFreeBytes {
		s.roomy = time.Now()
	}
	if err == nil && free < s.opts.MinFreeBytes {
		return fmt.Errorf("the disk of %s has %d bytes free, and %d are to be left", s.dir, free, s.opts.MinFreeBytes)
	}
	return err
}
