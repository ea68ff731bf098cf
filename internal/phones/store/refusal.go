package store

import "fmt"

// A Refusal is a write that the rules forbid. It changes nothing, and its text is
// safe to show.
type Refusal struct { //nolint:errname // it is named for what it is to a user
	Kind   RefusalKind
	Field  string // at fault, if one is
	Reason string
}

// A RefusalKind says whose the fault is.
type RefusalKind uint8

// The kinds of refusal.
const (
	Invalid  RefusalKind = iota // the write is wrong in itself
	Missing                     // it needs what is not there
	Conflict                    // what is there stands in its way
)

func (r *Refusal) Error() string { return r.Reason }

func refusef(kind RefusalKind, field, format string, args ...any) error {
	return &Refusal{kind, field, fmt.Sprintf(format, args...)}
}
