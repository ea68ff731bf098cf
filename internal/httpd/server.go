// Package httpd is the services listener. It routes requests, checks their
// tokens, holds them to limits and deadlines, and counts them.
//
// The way from the socket to a handler and back allocates nothing, unless the
// request is refused.
package httpd

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

// The limits that docs/limits.md states.
const (
	maxHeaderBytes = 16 << 10 // with the request line
	maxConnections = 10_000
	maxArriving    = 256 << 20        // bytes of large bodies that are being read at once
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
	arrivals       arrivals
	deadlines      deadlines

	serving     context.Context // until Shutdown returns
	stopServing context.CancelFunc

	accepting     chan struct{} // closed by the first Accept
	markAccepting func()
}

// New panics if a route is malformed or repeats another.
func New(routes []Route, guard *access.Guard, log *slog.Logger) *Server {
	s := &Server{guard: guard, log: log, maxConnections: maxConnections, accepting: make(chan struct{})}
	s.arrivals = arrivals{room: maxArriving, open: map[*fasthttp.RequestHeader]arrival{}}
	s.serving, s.stopServing = context.WithCancel(context.Background())
	s.markAccepting = sync.OnceFunc(func() { close(s.accepting) })
	s.fast = Tuned(s.Handle)
	s.deadlines = deadlines{read: readTimeout, write: writeTimeout, idle: idleTimeout}
	s.fast.ConnState = s.deadlines.enter
	s.fast.HeaderReceived = s.limitBody
	s.fast.ErrorHandler = s.handleUnread
	s.metrics = newMetrics(s.fast.GetOpenConnectionsCount)
	s.router = newRouter(routes, s.metrics)
	return s
}

// Serve answers requests until [Server.Shutdown]. Call it once.
func (s *Server) Serve(ln net.Listener) error {
	defer ln.Close()
	go s.deadlines.enforce(s.serving)
	return s.fast.Serve(gate{ln, s})
}

// Shutdown closes the listener and idle connections, and waits for the requests
// under way until ctx ends. [Server.Serve] must have been called, or be about to be.
func (s *Server) Shutdown(ctx context.Context) error {
	defer s.stopServing()
	<-s.accepting // fasthttp would ignore an earlier shutdown, and then serve for ever
	return s.fast.ShutdownWithContext(ctx)
}
