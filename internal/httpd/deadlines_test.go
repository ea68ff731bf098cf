package httpd

import (
	"context"
	"io"
	"log/slog"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

// A line is a listener of pipes, which have no buffer, and keep a bubble's time.
type line chan net.Conn

func (l line) Addr() net.Addr { return &net.TCPAddr{} }
func (l line) Close() error   { return nil }

func (l line) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func TestDeadlines(t *testing.T) {
	slow := Route{Method: "GET", Path: "/slow", Handle: func(*fasthttp.RequestCtx) error {
		time.Sleep(time.Hour)
		return nil
	}}
	stream := Route{Method: "GET", Path: "/stream", Handle: func(ctx *fasthttp.RequestCtx) error {
		return Stream(ctx, "text/plain", func(w io.Writer) { _, _ = w.Write([]byte("x")) })
	}}
	quick := get("/points/kite/count")
	new(fasthttp.ResponseHeader).Header() // starts fasthttp's clock for dates, which must be outside the bubble

	for name, tt := range map[string]struct {
		requests []string // a minute apart
		deaf     bool
		replies  int
		closed   time.Duration // after the last request, give or take a second
	}{
		"silent":         {closed: readTimeout},
		"idle":           {requests: []string{quick, quick, quick, quick}, replies: 4, closed: idleTimeout},
		"trickling":      {requests: []string{quick, "GET /po"}, replies: 1, closed: readTimeout},
		"a slow handler": {requests: []string{get("/slow")}, replies: 1, closed: time.Hour + idleTimeout},
		"after a stream": {requests: []string{get("/stream"), quick}, replies: 2, closed: idleTimeout},
		"not reading":    {requests: []string{quick}, deaf: true, closed: readTimeout + writeTimeout},
	} {
		synctest.Test(t, func(t *testing.T) {
			s, ln := New(append([]Route{slow, stream}, testRoutes...), new(access.Guard), slog.New(slog.DiscardHandler)), make(line)
			go s.Serve(ln) //nolint:errcheck // it ends when the line is closed
			client, server := net.Pipe()
			ln <- server

			var heard strings.Builder
			done := make(chan struct{})
			go func() {
				defer close(done)
				if !tt.deaf {
					_, _ = io.Copy(&heard, client)
				}
			}()
			for i, request := range tt.requests {
				time.Sleep(time.Duration(min(i, 1)) * time.Minute)
				if _, err := io.WriteString(client, request); err != nil {
					t.Errorf("%s: %v", name, err)
				}
			}
			start := time.Now()
			for s.fast.GetOpenConnectionsCount() > 0 || time.Since(start) == 0 {
				time.Sleep(100 * time.Millisecond)
			}
			<-done
			if took, replies := time.Since(start), strings.Count(heard.String(), " 200 OK"); (took-tt.closed).Abs() > time.Second || replies != tt.replies {
				t.Errorf("%s: closed after %v and %d replies, want %v and %d", name, took, replies, tt.closed, tt.replies)
			}
			close(ln)
			_ = s.Shutdown(context.Background()) // it has no connection left
			time.Sleep(time.Minute)              // for fasthttp's workers to end
		})
	}
}
