package http1

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// MaxHeadSize bounds the header of a reply, and its trailer.
const MaxHeadSize = 64 << 10

// spareFields is room for those that the gateway adds to a reply.
const spareFields = 2

var errHeadTooLarge = fmt.Errorf("the reply's header is over %d KiB", MaxHeadSize>>10)

// A head is the start of a reply.
type head struct {
	status   int
	header   message.Header
	length   int64
	chunked  bool
	reusable bool // whether the connection can carry another exchange
}

// readBlock appends lines up to and with an empty one.
func readBlock(b []byte, in *bufio.Reader) ([]byte, error) {
	for start := 0; ; {
		part, err := in.ReadSlice('\n')
		switch b = append(b, part...); {
		case len(b) > MaxHeadSize:
			return b, errHeadTooLarge
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err == io.EOF:
			return b, io.ErrUnexpectedEOF
		case err != nil:
			return b, err
		}
		if line := b[start:]; len(line) == 1 || len(line) == 2 && line[0] == '\r' {
			return b, nil
		}
		start = len(b)
	}
}

// parseHead takes a block from readBlock. The fields are parts of it.
func parseHead(block string) (h head, err error) {
	line, rest := cutLine(block)
	const statusAt, statusEnd = len("HTTP/1.1 "), len("HTTP/1.1 200")
	isCurrent := strings.HasPrefix(line, "HTTP/1.1 ")
	if len(line) >= statusEnd && (isCurrent || strings.HasPrefix(line, "HTTP/1.0 ")) && (len(line) == statusEnd || line[statusEnd] == ' ') {
		h.status, _ = strconv.Atoi(line[statusAt:statusEnd])
	}
	if h.status < http.StatusContinue {
		return h, fmt.Errorf("the reply starts %.40q, which is not HTTP/1.1", line)
	}
	if h.header, err = parseFields(rest); err != nil {
		return h, err
	}
	h.reusable = isCurrent && !h.header.Lists("Connection", "close")
	if h.length, err = lengthOf(h.header); err != nil {
		return h, err
	}
	if h.header.Has("Transfer-Encoding") {
		if coding := h.header.Joined("Transfer-Encoding"); !isCurrent || !strings.EqualFold(coding, "chunked") {
			return h, fmt.Errorf("the reply has the transfer coding %.40q; only HTTP/1.1's chunked is known", coding)
		}
		// A back end that gives both framings is not trusted with another request.
		h.chunked, h.reusable, h.length = true, h.reusable && h.length == message.Unknown, message.Unknown
	}
	return h, nil
}

func parseFields(block string) (message.Header, error) {
	header := make(message.Header, 0, strings.Count(block, "\n")+spareFields)
	for line, rest := cutLine(block); line != ""; line, rest = cutLine(rest) {
		if !httpguts.ValidHeaderFieldValue(line) {
			return nil, errors.New("the reply's header has a control character")
		}
		if isFolded := line[0] == ' ' || line[0] == '\t'; isFolded {
			return nil, errors.New("the reply's header has a folded line")
		}
		name, value, found := strings.Cut(line, ":")
		if name = textproto.TrimString(name); !found || !httpguts.ValidHeaderFieldName(name) {
			return nil, fmt.Errorf("the reply's header has a line that starts %.20q", line)
		}
		header.Add(http.CanonicalHeaderKey(name), textproto.TrimString(value))
	}
	return header, nil
}

func cutLine(s string) (line, rest string) {
	line, rest, _ = strings.Cut(s, "\n")
	return strings.TrimSuffix(line, "\r"), rest
}

func lengthOf(header message.Header) (int64, error) {
	length := int64(message.Unknown)
	for _, f := range header {
		if f.Name != "Content-Length" {
			continue
		}
		n, err := strconv.ParseUint(f.Value, 10, 63)
		if err != nil || length != message.Unknown && length != int64(n) {
			return 0, fmt.Errorf("the reply's Content-Length is %.40q", header.Joined(f.Name))
		}
		length = int64(n)
	}
	return length, nil
}
