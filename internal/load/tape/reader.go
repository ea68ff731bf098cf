package tape

import (
	"bufio"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A reader is a tape being read.
type reader struct {
	Tape
	Options
	text       *bufio.Reader
	newline    byte
	line, next int      // the numbers of the line being parsed, and of the one to be read
	sticky     []Header // ammo's [Name: value] lines so far
	takesMore  bool     // the last request may yet be given headers and a body
}

// eachLine returns a parser of all lines but blank ones and comments.
func (r *reader) eachLine(parse func(line string) error) func() error {
	return func() error {
		for {
			line, readErr := r.readLine()
			if readErr != nil && !errors.Is(readErr, io.EOF) {
				return readError(readErr)
			}
			if line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF")); line != "" && line[0] != '#' {
				if err := parse(line); err != nil {
					return err
				}
			}
			if readErr != nil {
				return nil //nolint:nilerr // it is the end of the tape
			}
		}
	}
}

func (r *reader) readLine() (string, error) {
	r.line = r.next
	r.next++
	var line strings.Builder
	for {
		part, err := r.text.ReadSlice(r.newline)
		if line.Write(part); line.Len() > maxLine {
			return "", fmt.Errorf("the line is over %d MiB long", maxLine>>20)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line.String(), err
		}
	}
}

// readBlock returns the next size bytes.
func (r *reader) readBlock(size int64) (string, error) {
	var block strings.Builder
	if _, err := io.CopyN(&block, r.text, size); errors.Is(err, io.EOF) {
		return "", fmt.Errorf("the size is %d bytes, but only %d follow", size, block.Len())
	} else if err != nil {
		return "", readError(err)
	}
	r.next += strings.Count(block.String(), string(r.newline))
	return block.String(), nil
}

// add checks a request as it was written, and keeps it.
func (r *reader) add(request Request) (err error) {
	switch {
	case len(r.Requests) == maxRequests:
		return errors.New("a tape can hold at most 10 million requests; use the start of this one")
	case len(request.Body) > MaxBody:
		return errLargeBody
	case len(request.Header) > maxHeaders:
		return errManyHeaders
	}
	if request.Method, err = ParseMethod(request.Method); err != nil {
		return err
	}
	if request.Target, err = ParseTarget(request.Target); err != nil {
		return err
	}
	r.Requests = append(r.Requests, request)
	return nil
}

var (
	errLargeBody   = fmt.Errorf("a body can be at most %d MiB", MaxBody>>20)
	errManyHeaders = fmt.Errorf("a request can have at most %d headers", maxHeaders)
)

func readError(err error) error {
	if _, corrupt := errors.AsType[flate.CorruptInputError](err); corrupt ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) {
		return errors.New("the gzip data is damaged or cut short")
	}
	return err
}

// limited fails where io.LimitedReader would end quietly.
type limited struct {
	from io.Reader
	left int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.from.Read(p)
	if l.left -= int64(n); l.left < 0 {
		return 0, errors.New("a tape can hold at most 2 GiB of text; use the start of this one")
	}
	return n, err
}
