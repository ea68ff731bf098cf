package http1

import (
	"bufio"
	"errors"
	"net"
	"os"
	"time"
)

// readBufferSize holds a usual reply whole, which then takes one system call.
const readBufferSize = 8 << 10

// errStale says that an idle connection was closed or written to by the back end,
// and that nothing was sent on it.
var errStale = errors.New("the idle connection is no longer usable")

// A conn carries one exchange at a time.
type conn struct {
	net.Conn
	client    *Client
	in        *bufio.Reader
	scratch   []byte    // a request's head, and then its reply's
	idleSince time.Time // zero until it is first reused
	abort     func()    // Close, made once and not for each request
	socket    *socket   // or nil, where the system's is out of reach
}

func newConn(client *Client, c net.Conn) *conn {
	return &conn{Conn: c, client: client, in: bufio.NewReaderSize(c, readBufferSize), abort: func() { c.Close() }, socket: socketOf(c)}
}

// ask writes a whole request, or returns errStale.
func (c *conn) ask(request []byte, timeout time.Duration) error {
	if c.socket != nil && !c.idleSince.IsZero() {
		_ = c.SetDeadline(time.Now().Add(timeout)) // fails only if closed, as the next call will
		return c.socket.ask(request)
	}
	if c.isStale() {
		return errStale
	}
	_ = c.SetDeadline(time.Now().Add(timeout))
	_, err := c.Write(request)
	return err
}

// isStale looks for news on a connection that should have none. Bytes that came
// unasked would otherwise be taken for the reply to someone else's request.
func (c *conn) isStale() bool {
	switch {
	case c.idleSince.IsZero():
		return false
	case c.socket != nil:
		return c.socket.isStale()
	}
	_ = c.SetReadDeadline(time.Now().Add(50 * time.Microsecond))
	_, err := c.in.Peek(1)
	return !errors.Is(err, os.ErrDeadlineExceeded)
}
