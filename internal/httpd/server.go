// Package httpd is the services listener. It routes requests, checks their
// tokens, holds them to limits and deadlines, and counts them.
//
// The way from the socket to a handler and back allocates nothing, unless the
// request is refused.
package httpd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

// The limits that docs/operations.md states.
const (
	maxHeaderBytes = 16 << 10 // with the request line
	maxConnections = 10_000
	readTimeout    = 10 * time.Second // from a request's first byte to its last
	writeTimeout   = 30 * time.Second
	idleTimeout    = 2 * time.Minute // longer than load balancers keep theirs, so that they close first
)

// Tuned returns a fasthttp server with this package's settings and none of its
// work, which makes it the fair peer in a benchmark.
func Tuned(handler fasthttp.RequestHandler) *fasthttp.Server {
	return &fasthttp.Server{
		Handler:        handler,
		ReadBufferSize: maxHeaderBytes,
		// Every open connection keeps this. A reply that does not fit skips it,
		// and leaves with its header in one writev.
		WriteBufferSize:              2 << 10,
		ReadTimeout:                  readTimeout,
		WriteTimeout:                 writeTimeout,
		IdleTimeout:                  idleTimeout,
		CloseOnShutdown:              true,
		DisablePreParseMultipartForm: true,
		NoDefaultServerHeader:        true,
		NoDefaultContentType:         true,
		SecureErrorLogMessage:        true,
		Logger:                       silence{},
	}
}

// silence drops fasthttp's log, which quotes what clients send and which any
// of them can fill. What it refuses is counted instead.
type silence struct{}

func (silence) Printf(string, ...any) {}

// A Server serves a fixed set of routes. It is a prometheus.Collector.
type Server struct {
	*metrics
	fast           *fasthttp.Server
	router         *router
	guard          *access.Guard
	log            *slog.Logger
	maxConnections int32
}

// New panics if a route is malformed or repeats another.
func New(routes []Route, guard *access.Guard, log *slog.Logger) *Server {
	s := &Server{guard: guard, log: log, maxConnections: maxConnections}
	s.fast = Tuned(s.Handle)
	s.fast.HeaderReceived = s.limitBody
	s.fast.ErrorHandler = s.handleUnread
	s.metrics = newMetrics(s.fast.GetOpenConnectionsCount)
	s.router = newRouter(routes, s.metrics)
	return s
}

// Serve answers requests until ctx ends. It then closes ln and idle
// connections, and gives the requests under way until the timeout to finish.
func (s *Server) Serve(ctx context.Context, ln net.Listener, timeout time.Duration) error {
	defer ln.Close()
	accepting := make(chan struct{})
	served := make(chan error, 1)
	go func() { served <- s.fast.Serve(newGate(s, ln, accepting)) }()

	<-accepting // fasthttp ignores a shutdown that comes earlier
	select {
	case err := <-served:
		return fmt.Errorf("accept on %s: %w", ln.Addr(), errors.Join(net.ErrClosed, err))
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	return errors.Join(s.fast.ShutdownWithContext(drain), <-served)
}
