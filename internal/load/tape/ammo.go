package tape

import (
	"errors"
	"io"
	"net/http/httputil"
	"strconv"
	"strings"
)

// parseSized reads the kinds of Yandex.Tank ammo in which a line gives the size of what follows:
//
//	5 /orders tag     a POST's body
//	37 tag            a whole request
func (r *reader) parseSized(line string) error {
	if line[0] == '[' {
		return r.parseSticky(line)
	}
	words := fields(line)
	size, err := strconv.ParseUint(words[0], 10, 63)
	if err != nil {
		return errors.New("expected a size in bytes; if this is part of a request, the size before it is wrong, or the line ends were changed")
	}
	if size > MaxBody {
		return errLargeBody
	}
	block, err := r.readBlock(int64(size))
	switch {
	case err != nil:
		return err
	case len(words) > 1 && isTarget(words[1]) && !startsRequest(block):
		return r.add(Request{Method: "POST", Target: words[1], Header: r.sticky, Body: block, Tag: strings.Join(words[2:], " ")})
	case size == 0: // some files end with one
		return nil
	}
	request, err := parseRaw(block)
	if err != nil {
		return err
	}
	request.Tag = strings.Join(words[1:], " ")
	return r.add(request)
}

func startsRequest(block string) bool {
	first, _, _ := strings.Cut(block, "\n")
	words := fields(first)
	return len(words) == 3 && strings.HasPrefix(words[2], "HTTP/")
}

// parseRaw is more lenient than net/http: ammo often lacks its last blank line, or a Content-Length.
func parseRaw(block string) (Request, error) {
	if block = strings.TrimLeft(block, "\r\n"); !startsRequest(block) {
		return Request{}, errors.New("what follows the size does not start like GET /path HTTP/1.1")
	}
	line, rest, _ := strings.Cut(block, "\n")
	words := fields(line)
	request := Request{Method: words[0], Target: words[1]}
	for {
		line, rest, _ = strings.Cut(rest, "\n")
		if line = strings.TrimSpace(line); line == "" {
			break
		}
		h, err := ParseHeader(line)
		if err != nil {
			return Request{}, err
		}
		request.Header = append(request.Header, h)
	}
	var err error
	request.Body, err = rawBody(request.Header, rest)
	return request, err
}

func rawBody(headers []Header, rest string) (string, error) {
	for _, h := range headers {
		switch strings.ToLower(h.Name) {
		case "transfer-encoding":
			body, err := io.ReadAll(httputil.NewChunkedReader(strings.NewReader(rest)))
			if err != nil {
				return "", errors.New("the request's chunks are not sound")
			}
			return string(body), nil
		case "content-length":
			length, err := strconv.Atoi(h.Value)
			if err != nil || length < 0 || length > len(rest) {
				return "", errors.New("the request's Content-Length does not fit within its size")
			}
			return rest[:length], nil
		}
	}
	return strings.TrimRight(rest, "\r\n"), nil
}
