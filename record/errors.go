package record

import (
	"errors"
	"strconv"
	"strings"
)

// ErrUnknown is wrapped by the error for data that the schema cannot hold: a key in
// JSON, or a field or a union's member that a later schema wrote. See [DropUnknown].
var ErrUnknown = errors.New("unknown to this schema")

// A fieldError gathers its path as it is returned from field to field.
type fieldError struct {
	path string
	err  error
}

func (e *fieldError) Error() string { return "field " + e.path + ": " + e.err.Error() }
func (e *fieldError) Unwrap() error { return e.err }

func inField(name string, err error) error {
	inner, ok := errors.AsType[*fieldError](err)
	switch {
	case !ok:
		return &fieldError{name, err}
	case strings.HasPrefix(inner.path, "["):
		return &fieldError{name + inner.path, inner.err}
	}
	return &fieldError{name + "." + inner.path, inner.err}
}

func inElement(i int, err error) error { return inField("["+strconv.Itoa(i)+"]", err) }

// excerpt quotes the start of a caller's text. Unlike fmt, it does not make the
// text escape to the heap.
func excerpt(text string) string {
	const most = 60
	if len(text) > most {
		return strconv.Quote(text[:most]) + "..."
	}
	return strconv.Quote(text)
}

var (
	errRequired = errors.New("it is required, and missing")
	errDepth    = errors.New("tables are nested over " + strconv.Itoa(maxDepth) + " deep")
)

func errOtherTable(got, want *Table) error {
	if got.name == want.name {
		return errors.New("two schemas are mixed, each with its own " + got.name + ": parse the schema once")
	}
	return errors.New("want " + want.name + ", found " + got.name)
}
