package journal

import (
	"crypto/rand"
	"os"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

func openStore(fsys durable.FS, dir string, opts Options) (*store, error) {
	if err := durable.MkdirAll(fsys, dir); err != nil {
		return nil, err
	}
	lock, err := durable.Lock(fsys, dir)
	if err != nil {
		return nil, err
	}
	s := &store{fsys: fsys, dir: dir, opts: opts, lock: lock}
	if err := s.restore(); err != nil {
		_ = s.close() // the first error says more
		return nil, err
	}
	return s, nil
}

// restore changes nothing until it has seen the version of every segment.
func (s *store) restore() error {
	last, err := s.survey()
	if err != nil {
		return err
	}
	s.startClock(last)
	if err := durable.RemoveTemporaries(s.fsys, s.dir); err != nil {
		return err
	}
	if len(s.segments) == 0 {
		s.segments = append(s.segments, s.newSegment(last))
		s.file, err = s.create(s.active())
		return err
	}
	// The last writer may have died between naming a segment and syncing the name.
	if err := durable.SyncDir(s.fsys, s.dir); err != nil {
		return err
	}
	if s.file, err = s.active().open(s.fsys, s.dir, os.O_RDWR); err != nil {
		return err
	}
	return s.recoverTail(last)
}

// survey reads every header, and returns the last, with what damage took from it
// made up from the others.
func (s *store) survey() (last header, err error) {
	if s.segments, err = listSegments(s.fsys, s.dir); err != nil {
		return last, err
	}
	last.next = 1
	for i, seg := range s.segments {
		f, err := seg.open(s.fsys, s.dir, os.O_RDONLY)
		if err != nil {
			return last, err
		}
		f.Close()
		if seg.id == (ID{}) {
			s.counts.DamagedHeaders++
			s.opts.Log.Warn("a segment's header is damaged; its records are read without it", "segment", seg.name())
			seg.id, seg.expiryClock, seg.newest = last.id, last.expiryClock, max(seg.newest, last.newest)
		}
		if last = seg.header; i < len(s.segments)-1 {
			s.sealedBytes += seg.size
		}
	}
	if last.id == (ID{}) {
		rand.Read(last.id[:])
	}
	return last, nil
}

// recoverTail keeps the run of whole records past the header's end, which may have
// been acknowledged, and cuts what follows.
func (s *store) recoverTail(h header) error {
	active := s.active()
	scan := scanner{file: s.file, salt: active.salt, offset: h.end, end: active.size}
	for {
		record, err := scan.take()
		if err != nil {
			return err
		}
		if record == nil || record.seq() != h.next {
			break
		}
		// After a failed fsync, the system can show bytes that it will never write.
		// Writing them again makes the next sync answer for them.
		if _, err := s.file.WriteAt(record, h.end); err != nil {
			return err
		}
		h.include(record)
	}
	if active.size > h.end {
		s.opts.Log.Info("the journal was not closed; what was never synced is cut", "last_record", h.next-1)
		if err := s.file.Truncate(h.end); err != nil {
			return err
		}
		active.size = h.end
	}
	if err := s.sync(); err != nil {
		return err
	}
	if err := s.publish(h); err != nil {
		return err
	}
	return s.sync()
}
