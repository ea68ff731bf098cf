package httpd

import (
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

// A gate is the listener that fasthttp sees. It hands connections on unwrapped,
// since only a bare *net.TCPConn gets writev.
type gate struct {
	net.Listener
	server *Server
}

// Accept turns away connections past the limit. It also outlasts errors such as
// running out of file descriptors, on which fasthttp would stop for good.
func (g gate) Accept() (net.Conn, error) {
	g.server.markAccepting()
	for {
		conn, err := g.Listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return nil, err
		case err != nil:
			g.server.log.Warn("cannot accept a connection; trying again", "error", err)
			time.Sleep(250 * time.Millisecond)
		case g.server.fast.GetOpenConnectionsCount() >= g.server.maxConnections:
			g.turnAway(conn)
		default:
			return conn, nil
		}
	}
}

var errCrowded = &access.Problem{
	Status:     http.StatusServiceUnavailable,
	Detail:     "too many connections are open; try again shortly",
	RetryAfter: time.Second,
}

// turnAway cannot block: a new socket's buffer has room for the reply.
func (g gate) turnAway(conn net.Conn) {
	defer conn.Close()
	g.server.unrouted.count(errCrowded.Status)

	var resp fasthttp.Response
	setProblem(&resp, errCrowded)
	resp.SetConnectionClose()
	_, _ = resp.WriteTo(conn) // a client that has gone cannot be told
}
