package shed

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
)

// A reply is a ResponseWriter that ends a ticket as its headers leave.
type reply struct {
	http.ResponseWriter
	request *http.Request
	ticket  Ticket
	status  int
	written int
}

// buffered is how much of a body net/http holds back, with the headers.
const buffered = 2 << 10

func (r *reply) release() { r.ticket.Done(outcomeIn(r.request.Context(), r.status)) }

func (r *reply) WriteHeader(status int) {
	if r.status < http.StatusOK && r.written == 0 {
		r.status = status
	}
	r.ResponseWriter.WriteHeader(status)
}

func (r *reply) Write(p []byte) (int, error) {
	r.count(len(p))
	return r.ResponseWriter.Write(p)
}

func (r *reply) WriteString(s string) (int, error) {
	r.count(len(s))
	return io.WriteString(r.ResponseWriter, s)
}

func (r *reply) count(bytes int) {
	if r.written <= buffered {
		if r.written += bytes; r.written > buffered {
			r.release()
		}
	}
}

// ReadFrom keeps sendfile working.
func (r *reply) ReadFrom(src io.Reader) (int64, error) {
	r.release()
	return io.Copy(r.ResponseWriter, src)
}

func (r *reply) Flush() { _ = r.FlushError() } // an http.Flusher has no way to say

func (r *reply) FlushError() error {
	r.release()
	return http.NewResponseController(r.ResponseWriter).Flush()
}

func (r *reply) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	r.release()
	return http.NewResponseController(r.ResponseWriter).Hijack()
}

// CloseNotify is deprecated, but some frameworks take it for granted when they stream.
func (r *reply) CloseNotify() <-chan bool {
	closed := make(chan bool, 1)
	context.AfterFunc(r.request.Context(), func() { closed <- true })
	return closed
}

// Unwrap lets an [http.ResponseController] set deadlines.
func (r *reply) Unwrap() http.ResponseWriter { return r.ResponseWriter }
