package journal

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// A segment spans at most MaxAge/ageSteps, and so does the time between two looks.
const ageSteps = 32

// tidy deletes the segments that are released, expired or over the bound.
func (s *store) tidy(released uint64) error {
	expiry := s.tick()
	for {
		oldest := s.segments[0]
		isReleased := oldest.next-1 <= released
		isExpired := s.opts.MaxAge > 0 && time.Duration(expiry-oldest.newest) > s.opts.MaxAge
		if !isReleased && !isExpired {
			break
		}
		if len(s.segments) == 1 {
			// A sink that keeps up must not cost a new file for every commit.
			if oldest.isEmpty() || !isExpired && oldest.end < s.opts.SegmentBytes {
				break
			}
			if err := s.roll(); err != nil {
				return err
			}
		}
		records, err := s.removeOldest()
		if err != nil {
			return err
		}
		if !isReleased {
			s.counts.Expired += records
		}
	}
	if err := s.dropOldest(s.active().size); err != nil {
		return err
	}
	return s.checkFreeSpace()
}

// dropOldest makes room, if it may, for an active segment of the given size.
func (s *store) dropOldest(size int64) error {
	for s.opts.DropOldest && len(s.segments) > 1 && s.sealedBytes+size > s.opts.MaxBytes {
		records, err := s.removeOldest()
		if err != nil {
			return err
		}
		s.counts.Dropped += records
	}
	return nil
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
