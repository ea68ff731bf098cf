package http1

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"strconv"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

const uploadBufferSize = 32 << 10

// appendRequest appends all of a request but its upload.
func appendRequest(b []byte, req *message.Request) []byte {
	b = append(append(append(b, req.Method...), ' '), req.Target...)
	b = append(b, " HTTP/1.1\r\n"...)
	b = appendField(b, "Host", req.Host)
	for _, f := range req.Header {
		if b = appendField(b, f.Name, f.Value); f.Name == "Te" { // which is for this hop alone (RFC 9112, section 7.4)
			b = appendField(b, "Connection", "TE")
		}
	}
	switch up := req.Upload; {
	case up != nil && up.Length == message.Unknown:
		b = appendField(b, "Transfer-Encoding", "chunked")
		for name := range up.Trailer {
			b = appendField(b, "Trailer", name)
		}
	case up != nil:
		b = appendLength(b, up.Length)
	case len(req.Body) > 0 || req.Method == http.MethodPost || req.Method == http.MethodPut || req.Method == http.MethodPatch:
		b = appendLength(b, int64(len(req.Body)))
	}
	return append(append(b, "\r\n"...), req.Body...)
}

func appendField(b []byte, name, value string) []byte {
	return append(append(append(append(b, name...), ": "...), value...), "\r\n"...)
}

func appendLength(b []byte, length int64) []byte {
	return append(strconv.AppendInt(append(b, "Content-Length: "...), length, 10), "\r\n"...)
}

// A sourceError is a failure to read an upload, as against one to send it.
type sourceError struct{ error }

func (e sourceError) Unwrap() error { return e.error }

// writeUpload sends each part as it comes. It calls ending before the last write.
// An upload that fails is left unfinished, so the back end cannot take it as whole.
func writeUpload(to io.Writer, up *message.Upload, ending func()) error {
	out := bufio.NewWriterSize(to, uploadBufferSize+64) // so that a chunk and its frame take one write
	var body io.Writer = out
	if up.Length == message.Unknown {
		body = httputil.NewChunkedWriter(out)
	}
	buffer := make([]byte, uploadBufferSize)
	for sent := int64(0); ; {
		n, err := up.Read(buffer)
		sent += int64(n)
		if up.Length != message.Unknown && (sent > up.Length || errors.Is(err, io.EOF) && sent < up.Length) {
			return sourceError{fmt.Errorf("the body has %d bytes, but states %d", sent, up.Length)}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return sourceError{err}
		}
		_, _ = body.Write(buffer[:n]) // Flush reports it
		if errors.Is(err, io.EOF) || sent == up.Length {
			break
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
	if up.Length == message.Unknown {
		out.WriteString("0\r\n")
		_ = up.Trailer.Write(out)
		out.WriteString("\r\n")
	}
	ending()
	return out.Flush()
}
