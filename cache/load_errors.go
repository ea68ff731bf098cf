package cache

import (
	"errors"
	"fmt"
)

var (
	// ErrNotFound is what a loader returns, wrapped or not, for a key that has no
	// value. Load returns it too, and remembers it for Options.NotFoundTTL.
	ErrNotFound = errors.New("cache: not found")
	// ErrStale comes with a value that has expired, in place of one that failed to
	// load. The error also wraps the loader's.
	ErrStale = errors.New("cache: the value is stale")
	// ErrClosed is the error of a call on a closed cache.
	ErrClosed = errors.New("cache: closed")

	errExited = errors.New("cache: the loader called runtime.Goexit")
)

// A loadPanic is what the callers of a loader that panicked panic with.
type loadPanic struct { //nolint:errname // it is thrown, not returned
	value any
	stack []byte
}

func (p *loadPanic) Error() string {
	return fmt.Sprintf("cache: the loader panicked: %v\n\n%s", p.value, p.stack)
}

func (p *loadPanic) Unwrap() error {
	err, _ := p.value.(error)
	return err
}

// withoutValue hides the ErrStale of a loader that asked another cache, since its
// caller would take the zero value for a stale one.
func withoutValue(failure error) error {
	if errors.Is(failure, ErrStale) {
		return notStaleError{failure}
	}
	return failure
}

type notStaleError struct{ error }

func (e notStaleError) Is(target error) bool { return target != ErrStale && errors.Is(e.error, target) }
func (e notStaleError) As(target any) bool   { return errors.As(e.error, target) }
