// Package http1 follows an HTTP/1 reply as its bytes arrive, in whatever pieces.
// It allocates nothing and keeps only the start of one line, so that a reply
// that never ends costs no memory.
package http1

import (
	"bytes"
	"errors"
)

// maxHead bounds a reply's header, with any interim replies and its trailer.
const maxHead = 1 << 20

// Why a reply is not HTTP. None quotes it.
var (
	errStatusLine = errors.New("the reply does not start as HTTP/1 does; check the URL's scheme and port")
	errHeader     = errors.New("the reply has a header line with no colon")
	errLength     = errors.New("the reply's Content-Length is not valid")
	errChunk      = errors.New("the reply's chunks are not sound")
	errLongHead   = errors.New("the reply's header is over 1 MiB")
)

type state uint8

const (
	statusLine state = iota
	headerLine
	sizedBody
	bodyUntilClose
	chunkSize
	chunkData
	chunkEnd
	trailerLine
	whole
)

// A Reply is one that is being read. Call [Reply.Reset] before each.
type Reply struct {
	Status int
	Close  bool // the connection cannot take another request

	state    state
	bodiless bool
	chunked  bool
	encoded  bool  // it has a Transfer-Encoding, which overrides its length
	left     int64 // of the body or the chunk; -1 if unknown
	head     int   // bytes so far that are not body

	kept    int
	partial [128]byte // the start of a line whose end has yet to come
}

// Reset readies r for the reply to a request, which may be a HEAD.
func (r *Reply) Reset(head bool) {
	r.Status, r.Close, r.state, r.bodiless, r.head, r.kept = 0, false, statusLine, head, 0, 0
}

// Whole reports whether the reply has ended.
func (r *Reply) Whole() bool { return r.state == whole }

// Closed notes that no more will come, which is how some bodies end.
func (r *Reply) Closed() {
	if r.Close = true; r.state == bodyUntilClose {
		r.state = whole
	}
}

// Next reads data up to the end of the next piece of body. It returns that
// piece, which may be empty, and the data that it has not read.
func (r *Reply) Next(data []byte) (body, rest []byte, err error) {
	for len(data) > 0 && err == nil {
		switch r.state {
		case whole:
			return nil, data, nil
		case bodyUntilClose:
			return data, nil, nil
		case sizedBody, chunkData:
			n := min(r.left, int64(len(data)))
			if r.left -= n; r.left == 0 && r.state == sizedBody {
				r.state = whole
			} else if r.left == 0 {
				r.state = chunkEnd
			}
			return data[:n], data[n:], nil
		default:
			data, err = r.readLine(data)
		}
	}
	return nil, data, err
}

func (r *Reply) readLine(data []byte) (rest []byte, err error) {
	line, rest, ended := bytes.Cut(data, []byte("\n"))
	if r.head += len(data) - len(rest); r.head > maxHead {
		return nil, errLongHead
	}
	if !ended || r.kept > 0 {
		r.kept += copy(r.partial[r.kept:], line)
		line = r.partial[:r.kept]
	}
	if !ended {
		if r.state == statusLine && line[0] != 'H' && line[0] != '\r' {
			return nil, errStatusLine // and not a timeout, waiting for a line from what has none
		}
		return nil, nil
	}
	r.kept = 0
	return rest, r.parseLine(bytes.TrimSuffix(line[:min(len(line), len(r.partial))], []byte("\r")))
}

func (r *Reply) parseLine(line []byte) error {
	switch empty := len(line) == 0; {
	case r.state == statusLine && !empty:
		return r.parseStatus(line)
	case r.state == headerLine && !empty:
		return r.parseHeader(line)
	case r.state == headerLine:
		r.startBody()
	case r.state == chunkSize:
		return r.parseChunkSize(line)
	case r.state == chunkEnd && !empty:
		return errChunk
	case r.state == chunkEnd:
		r.state = chunkSize
	case r.state == trailerLine && empty:
		r.state = whole
	}
	return nil
}

func (r *Reply) startBody() {
	const switchingProtocols, noContent, notModified = 101, 204, 304
	switch {
	case r.Status == switchingProtocols:
		r.state, r.Close = whole, true
	case r.Status < 200: // an interim reply
		r.state = statusLine
	case r.bodiless, r.Status == noContent, r.Status == notModified:
		r.state = whole
	case r.chunked:
		r.state = chunkSize
	case r.encoded, r.left < 0:
		r.state, r.Close = bodyUntilClose, true
	case r.left == 0:
		r.state = whole
	default:
		r.state = sizedBody
	}
}
