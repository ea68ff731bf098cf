package bookrows

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
)

// A row is one line of a table, being written or being read: cells between tabs, with
// backslash escapes. It keeps its first error.
type row struct {
	reading bool
	money   scale
	line    []byte // what has been written, or what is left to read
	ended   bool   // every cell has been read
	scratch []byte
	naming  bool // collect the columns' names
	names   []string
	flush   func() bool // ends a line that was written, and says whether to go on
	err     error
}

const null = `\N`

// The characters that COPY escapes, and the letters that stand for them.
const (
	special = "\\\t\n\r\b\f\v"
	letters = `\tnrbfv`
)

func (r *row) failf(format string, args ...any) { r.err = cmp.Or(r.err, fmt.Errorf(format, args...)) }

// put starts a cell with text that needs no escapes.
func (r *row) put(column, text string) {
	if r.naming {
		r.names = append(r.names, column)
	}
	r.line = append(append(r.line, '\t'), text...)
}

func (r *row) putEscaped(column, text string) {
	r.put(column, "")
	for i := range len(text) {
		c := text[i]
		if c == '\\' || c < ' ' {
			if at := strings.IndexByte(special, c); at >= 0 {
				r.line, c = append(r.line, '\\'), letters[at]
			}
		}
		r.line = append(r.line, c)
	}
}

// take returns the next cell as it stands.
func (r *row) take(column string) (cell []byte, isNull bool) {
	if r.ended {
		r.failf("%s is missing", column)
	}
	cell, rest, more := bytes.Cut(r.line, []byte{'\t'})
	r.line, r.ended = rest, !more
	return cell, string(cell) == null
}

// takeUnescaped returns bytes that last until its next call.
func (r *row) takeUnescaped(column string) (text []byte, isNull bool) {
	cell, isNull := r.take(column)
	if isNull {
		return nil, true
	}
	r.scratch = r.scratch[:0]
	for {
		before, after, escaped := bytes.Cut(cell, []byte{'\\'})
		if r.scratch = append(r.scratch, before...); !escaped {
			return r.scratch, false
		}
		at := -1
		if len(after) > 0 {
			at = strings.IndexByte(letters, after[0])
		}
		if at < 0 {
			r.failf("%s has a stray backslash", column)
			return nil, false
		}
		r.scratch, cell = append(r.scratch, special[at]), after[1:]
	}
}

// refuse records that a cell cannot be read.
func (r *row) refuse(column string, cell []byte) { r.failf("%s cannot be %.40q", column, cell) }
