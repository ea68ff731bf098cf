package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

const ctrlZ = "\x1A" // with which DOS ends a file

// A lineReader decodes text and cuts it at LF, CRLF and bare CR.
type lineReader struct {
	scanner  *bufio.Scanner
	charset  charset
	line     int // of the last line returned
	searched int // bytes of the coming line that hold no line break
}

func newLineReader(r io.Reader, c charset) *lineReader {
	l := &lineReader{scanner: bufio.NewScanner(c.decode(r)), charset: c}
	l.scanner.Buffer(make([]byte, 64<<10), maxRowBytes+len("\r\n"))
	l.scanner.Split(l.cut)
	return l
}

// next returns a line without its ending, valid until the next call, or io.EOF.
func (l *lineReader) next() ([]byte, error) {
	if err := l.skip(); err != nil {
		return nil, err
	}
	line := l.last()
	switch {
	case bytes.IndexByte(line, 0) >= 0:
		return nil, &Error{Line: l.line, Problem: "there is a NUL byte, so the file may be damaged", Mend: "export it again"}
	case !l.charset.decoded(line):
		return nil, &Error{
			Line:    l.line,
			Problem: "there is a byte that is not " + l.charset.name,
			Mend:    "retype the damaged character, or save the whole file as UTF-8",
		}
	}
	return line, nil
}

// last returns the same line again. Any line may have a byte order mark, since
// files get joined.
func (l *lineReader) last() []byte { return bytes.TrimPrefix(l.scanner.Bytes(), []byte(byteOrderMark)) }

// skip passes over a line without checking it.
func (l *lineReader) skip() error {
	scanned := l.scanner.Scan()
	switch err := l.scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return rowTooLong(l.line + 1)
	case err != nil:
		return err // even if scanned: the line may be cut short
	case !scanned:
		return io.EOF
	}
	l.line++
	return nil
}

func rowTooLong(line int) error {
	return &Error{
		Line:    line,
		Problem: fmt.Sprintf("the row is longer than %d MiB", maxRowBytes>>20),
		Mend:    "check that the file is a table, with one row a line",
	}
}

// cut is a bufio.SplitFunc.
func (l *lineReader) cut(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := l.searched + lineLength(data[l.searched:])
	rest := data[end:]
	if !atEOF && (len(rest) == 0 || string(rest) == "\r") {
		l.searched = end
		return 0, nil, nil
	}
	l.searched = 0
	switch {
	case len(data) == 0:
		return 0, nil, nil
	case len(rest) == 0:
		return end, bytes.TrimSuffix(data, []byte(ctrlZ)), nil
	case bytes.HasPrefix(rest, []byte("\r\n")):
		return end + 2, data[:end], nil
	default:
		return end + 1, data[:end], nil
	}
}

// lineLength counts the bytes before the first CR or LF. Two IndexByte calls
// beat one IndexAny; the window keeps the search for the absent byte short.
func lineLength(data []byte) int {
	const windowBytes = 512
	for start := 0; start < len(data); start += windowBytes {
		window := data[start:min(start+windowBytes, len(data))]
		lf := bytes.IndexByte(window, '\n')
		if lf >= 0 {
			window = window[:lf]
		}
		if cr := bytes.IndexByte(window, '\r'); cr >= 0 {
			return start + cr
		}
		if lf >= 0 {
			return start + lf
		}
	}
	return len(data)
}
