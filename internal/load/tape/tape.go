// Package tape reads recorded HTTP requests, in the formats that people have them in.
//
// A request keeps no trace of the host that it was recorded for. No error
// quotes a tape, which may hold credentials.
package tape

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits of a tape.
const (
	MaxBody     = 64 << 20
	maxLine     = 2 * MaxBody
	maxText     = 2 << 30
	maxRequests = 10_000_000
	maxHeaders  = 1000
)

// A Format is a way to write a tape.
type Format string

// The formats. Auto tells them apart by how they start.
const (
	Auto   Format = "auto"
	URLs   Format = "urls"
	JSON   Format = "jsonl"
	Vegeta Format = "vegeta"
	Log    Format = "log"
	HAR    Format = "har"
	Ammo   Format = "ammo"
)

// Options say how to read a tape.
type Options struct {
	Format Format
	// ReadBody returns the file that a vegeta target names as its body.
	ReadBody func(name string) (string, error)
}

// A Tape is a list of requests.
type Tape struct {
	Requests []Request
	// Skipped counts sound records of what cannot be sent, such as a scanner's
	// junk in a log, or a data: URL in a HAR file.
	Skipped int
}

// Read reads a whole tape, gzipped or not. An error names the line at fault.
func Read(from io.Reader, options Options) (*Tape, error) {
	text, err := decode(from)
	if err != nil {
		return nil, err
	}
	r := &reader{Options: options, text: text, newline: '\n', next: 1}
	start, err := text.Peek(text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, readError(err)
	}
	if bytes.IndexByte(start, '\n') < 0 && bytes.IndexByte(start, '\r') >= 0 {
		r.newline, start = '\r', bytes.ReplaceAll(start, []byte("\r"), []byte("\n"))
	}
	if err := r.parserFor(start)(); err != nil {
		return nil, fmt.Errorf("line %d: %w", r.line, err)
	}
	if len(r.Requests) == 0 {
		return nil, errors.New("there is no request in it")
	}
	return &r.Tape, nil
}

// decode undoes gzip and UTF-16, and drops a byte order mark.
func decode(from io.Reader) (*bufio.Reader, error) {
	raw := bufio.NewReader(from)
	from = raw
	if magic, _ := raw.Peek(2); string(magic) == "\x1f\x8b" { // an error comes again with the next read
		unzipped, err := gzip.NewReader(raw)
		if err != nil {
			return nil, readError(err)
		}
		from = unzipped
	}
	return bufio.NewReaderSize(transform.NewReader(&limited{from, maxText}, unicode.BOMOverride(transform.Nop)), 64<<10), nil
}

var (
	preamble  = regexp.MustCompile(`^(?:\s+|#.*|\[[\w-]+:.*\][ \t\r]*\n)*`) // blanks, comments, and ammo's headers
	harStart  = regexp.MustCompile(`^\{\s*"log"\s*:\s*\{`)
	sizeStart = regexp.MustCompile(`^\d+(?:\s|$)`)
)

func (r *reader) parserFor(start []byte) func() error {
	start = start[len(preamble.Find(start)):]
	first, _, _ := bytes.Cut(start, []byte("\n"))
	auto := r.Format == Auto || r.Format == ""
	switch {
	case r.Format == HAR, auto && harStart.Match(start):
		return r.readHAR
	case r.Format == JSON, (auto || r.Format == Vegeta) && bytes.HasPrefix(first, []byte("{")):
		return r.eachLine(r.parseJSON)
	case r.Format == Log, auto && logTime.Match(first):
		return r.eachLine(r.parseLog)
	case (auto || r.Format == Ammo) && sizeStart.Match(first):
		return r.eachLine(r.parseSized)
	}
	return r.eachLine(r.parseTarget)
}
