package httpd

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

var (
	errMalformed = &access.Problem{Status: http.StatusBadRequest, Detail: "the request is not valid HTTP/1.1"}
	errLongBody  = &access.Problem{Status: http.StatusRequestEntityTooLarge, Detail: "the body is too large for this route"}
	errTooSlow   = &access.Problem{
		Status: http.StatusRequestTimeout,
		Detail: fmt.Sprintf("the request did not arrive within %v", readTimeout),
	}
	errCrowdedOut = &access.Problem{
		Status:     http.StatusServiceUnavailable,
		Detail:     "too many large bodies are arriving at once; try again shortly",
		RetryAfter: time.Second,
	}
	errLongHeader = &access.Problem{
		Status: http.StatusRequestHeaderFieldsTooLarge,
		Detail: fmt.Sprintf("the URL and headers are over %d bytes", maxHeaderBytes),
	}
)

// limitBody runs before a body is read, so that a large one is buffered only
// for a route that takes it.
func (s *Server) limitBody(header *fasthttp.RequestHeader) fasthttp.RequestConfig {
	const chunked = -1
	limit := smallBody
	if length := header.ContentLength(); length > smallBody || length == chunked {
		if res, e := s.route(header); e != nil && length <= e.MaxBody {
			if length == chunked {
				length = e.MaxBody
			}
			if s.arrivals.begin(header, arrival{resource: res, endpoint: e, size: min(length, maxArriving)}) {
				limit = max(limit, e.MaxBody)
			}
		}
	}
	return fasthttp.RequestConfig{MaxRequestBodySize: limit}
}

func (e *endpoint) tooLarge() *access.Problem {
	detail := fmt.Sprintf("the body is over %d bytes", e.MaxBody)
	if e.MaxBody == 0 {
		detail = e.Method + " " + e.Path + " takes no body"
	}
	return &access.Problem{Status: http.StatusRequestEntityTooLarge, Detail: detail}
}

// handleUnread answers a request that fasthttp gave up reading. The connection
// closes afterwards.
func (s *Server) handleUnread(ctx *fasthttp.RequestCtx, err error) {
	ctx.SetUserValue(lingerKey{}, lingerer{ctx.Conn()})
	s.deadlines.startReply(ctx.Conn())
	ctx.Response.SkipBody = ctx.IsHead()

	// Once it has begun a body, as with a chunked one, fasthttp forgets the header on an error.
	a, noted := s.arrivals.end(&ctx.Request.Header)
	if !errors.Is(err, fasthttp.ErrBodyTooLarge) || !noted && ctx.Request.Header.ContentLength() <= 0 {
		setProblem(&ctx.Response, readProblem(err))
		s.finish(ctx, nil, s.unrouted)
		return
	}
	if length := ctx.Request.Header.ContentLength(); length > 0 {
		a.resource, a.endpoint = s.route(&ctx.Request.Header)
		a.crowdedOut = a.endpoint != nil && length <= a.MaxBody
	}
	switch {
	case a.endpoint == nil:
		s.handleUnrouted(ctx, a.resource)
		s.finish(ctx, a.resource, s.unrouted)
		return
	case a.crowdedOut:
		a.refuse(ctx, errCrowdedOut)
	default:
		a.refuse(ctx, a.tooLarge())
	}
	s.finish(ctx, a.resource, a.meter)
}

func readProblem(err error) *access.Problem {
	if _, ok := errors.AsType[*fasthttp.ErrSmallBuffer](err); ok {
		return errLongHeader
	}
	if errors.Is(err, fasthttp.ErrBodyTooLarge) {
		return errLongBody
	}
	if cause, ok := errors.AsType[net.Error](err); ok && cause.Timeout() {
		return errTooSlow
	}
	return errMalformed
}

type lingerKey struct{}

// A lingerer gives a client that is still sending a moment to read its refusal.
// Closing a socket with unread bytes resets it, which can destroy the reply.
type lingerer struct{ conn net.Conn }

// Close is called by fasthttp, between writing the reply and closing the socket.
func (l lingerer) Close() error {
	tcp, ok := l.conn.(*net.TCPConn)
	if !ok {
		return nil
	}
	if err := errors.Join(tcp.CloseWrite(), tcp.SetReadDeadline(time.Now().Add(500*time.Millisecond))); err != nil {
		return err
	}
	_, err := io.Copy(io.Discard, tcp)
	return err
}
