package config

import (
	"fmt"
	"strings"
)

// A Fault is one thing wrong with a document.
type Fault struct {
	Line    int // from 1; 0 when the fault is the whole document's
	Message string
}

// Faults is all that is wrong with a document, in the order of its lines.
type Faults []Fault

func (fs Faults) Error() string {
	lines := make([]string, len(fs))
	for i, f := range fs {
		lines[i] = f.Message
		if f.Line > 0 {
			lines[i] = fmt.Sprintf("line %d: %s", f.Line, f.Message)
		}
	}
	return strings.Join(lines, "\n")
}

// A fileError is the faults of a named file.
type fileError struct {
	path   string
	faults Faults
}

func (e *fileError) Error() string { return strings.Join(e.Faults(), "\n") }
func (e *fileError) Unwrap() error { return e.faults }

// Faults returns a line of text for each fault.
func (e *fileError) Faults() []string {
	lines := make([]string, len(e.faults))
	for i, f := range e.faults {
		place := e.path
		if f.Line > 0 {
			place = fmt.Sprintf("%s line %d", e.path, f.Line)
		}
		lines[i] = place + ": " + f.Message
	}
	return lines
}
