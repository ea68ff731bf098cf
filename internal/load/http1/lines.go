package http1

import "bytes"

// parseStatus reads "HTTP/1.1 200 OK".
func (r *Reply) parseStatus(line []byte) error {
	const version, end = len("HTTP/1."), len("HTTP/1.1 200")
	if len(line) < end || string(line[:version]) != "HTTP/1." || line[version+1] != ' ' || len(line) > end && line[end] != ' ' {
		return errStatusLine
	}
	status := number(line[version+2:end], 10)
	if status < 100 {
		return errStatusLine
	}
	r.Status, r.Close = int(status), line[version] == '0'
	r.state, r.chunked, r.encoded, r.left = headerLine, false, false, -1
	return nil
}

// parseHeader looks only at the headers that say where the reply ends.
func (r *Reply) parseHeader(line []byte) error {
	name, value, found := bytes.Cut(line, []byte(":"))
	switch {
	case !found && line[0] != ' ' && line[0] != '\t' && len(line) < len(r.partial)-1:
		return errHeader
	case is(name, "content-length"):
		length := number(bytes.TrimSpace(value), 10)
		if length < 0 || r.left >= 0 && r.left != length {
			return errLength
		}
		r.left = length
	case is(name, "transfer-encoding"):
		last := value[bytes.LastIndexByte(value, ',')+1:]
		r.encoded, r.chunked = true, is(bytes.TrimSpace(last), "chunked")
	case is(name, "connection"):
		r.parseConnection(value)
	}
	return nil
}

func (r *Reply) parseConnection(options []byte) {
	for option := range bytes.SplitSeq(options, []byte(",")) {
		if option = bytes.TrimSpace(option); is(option, "close") {
			r.Close = true
			return
		} else if is(option, "keep-alive") {
			r.Close = false
		}
	}
}

func (r *Reply) parseChunkSize(line []byte) error {
	size, _, _ := bytes.Cut(line, []byte(";"))
	switch r.left = number(bytes.TrimSpace(size), 16); {
	case r.left < 0:
		return errChunk
	case r.left == 0:
		r.state = trailerLine
	default:
		r.state, r.head = chunkData, 0
	}
	return nil
}

func is(text []byte, word string) bool {
	return len(text) == len(word) && bytes.EqualFold(text, []byte(word))
}

// number returns -1 for anything but digits that fit.
func number(digits []byte, base int64) (n int64) {
	if len(digits) == 0 {
		return -1
	}
	for _, c := range digits {
		digit := base
		if '0' <= c && c <= '9' {
			digit = int64(c - '0')
		} else if lower := c | 0x20; 'a' <= lower && lower <= 'f' {
			digit = int64(lower-'a') + 10
		}
		if digit >= base || n >= 1<<56 {
			return -1
		}
		n = n*base + digit
	}
	return n
}
