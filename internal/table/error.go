package table

import (
	"fmt"
	"strconv"
)

// An Error is a fault in a table. It has no file name: the caller adds that.
type Error struct {
	Line          int // 0 when the fault is the whole file's
	Problem, Mend string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Problem + "; " + e.Mend
	}
	return fmt.Sprintf("line %d: %s; %s", e.Line, e.Problem, e.Mend)
}

// badValue is the error of the Parse functions.
func badValue(cell, problem, mend string) error {
	return fmt.Errorf("%s %s; %s", quote(cell), problem, mend)
}

// quote quotes a value for a message, and shortens a long one.
func quote(s string) string {
	const maxRunes = 40
	runes := 0
	for i := range s {
		if runes++; runes > maxRunes {
			return strconv.Quote(s[:i] + "…")
		}
	}
	return strconv.Quote(s)
}
