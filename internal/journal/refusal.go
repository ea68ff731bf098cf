package journal

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

var (
	// ErrFull is in every refusal that passes by itself: the journal is at
	// MaxBytes, or the disk is full, stalled or behind. The error says which.
	ErrFull = errors.New("the journal takes no records for now")
	// ErrTooLarge means a payload over [MaxPayload].
	ErrTooLarge = errors.New("a journal record is at most 4 MiB")
	// ErrClosed means that Close has been called.
	ErrClosed = errors.New("the journal is closed")

	errAtBound = fmt.Errorf("%w: it has reached its size limit", ErrFull)
	errBehind  = fmt.Errorf("%w: records come faster than the disk takes them", ErrFull)
	errStalled = fmt.Errorf("%w: the disk does not answer", ErrFull)
)

// refusal is why Append refuses, or nil. It is set under the journal's lock by
// whoever changes a cause, and may be read without it.
type refusal struct{ reason atomic.Pointer[error] }

func (r *refusal) get() error {
	if reason := r.reason.Load(); reason != nil {
		return *reason
	}
	return nil
}

// review works out the refusal anew. The caller holds the lock.
func (j *Journal) review() {
	var reason *error
	switch {
	case j.closing:
		reason = &ErrClosed
	case j.fault != nil:
		fault := j.fault
		reason = &fault
	case j.stalled:
		reason = &errStalled
	case j.isAtBound():
		if reason = &errAtBound; j.refusal.reason.Load() != reason && time.Since(j.saidFull) > time.Minute {
			j.saidFull = time.Now()
			j.opts.Log.Warn("the journal has reached its size limit, and refuses records until some are released", "max_bytes", j.opts.MaxBytes)
		}
	case j.isBehind():
		reason = &errBehind
	}
	j.refusal.reason.Store(reason)
}

func (j *Journal) isBehind() bool { return len(j.filling.frames) >= j.opts.BufferBytes }

func (j *Journal) isAtBound() bool {
	return !j.opts.DropOldest && j.stats.Bytes+j.stats.UnsyncedBytes >= j.opts.MaxBytes
}
