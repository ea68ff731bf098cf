// Package http1 is a client of one back end that speaks plain HTTP/1.1.
//
// net/http's client passes each request among three goroutines, which is a third
// of a proxy's CPU. This one writes and reads on its caller's.
package http1

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

const (
	maxIdle = 1024
	// idleTime is under the 5 s after which Node and Apache close a connection,
	// so that a request is never written to one as it closes.
	idleTime = 4 * time.Second
)

// Timeouts bound a call. One that passes gives an error that is os.ErrDeadlineExceeded.
type Timeouts struct {
	// Reply is for the header, from the end of the request, and for each part of a
	// body of stated length.
	Reply time.Duration
	// Stream is for each part of any other body.
	Stream time.Duration
}

// ForBody returns the time that each part of a body of this length may take.
func (t Timeouts) ForBody(length int64) time.Duration {
	if length == message.Unknown {
		return t.Stream
	}
	return t.Reply
}

// A Client keeps connections to one address. Its methods may run at once.
type Client struct {
	dial func(context.Context) (net.Conn, error)

	mu      sync.Mutex
	idle    []*conn     // the one idle longest comes first
	sweeper *time.Timer // nil when none is due
}

// NewClient returns a client that gets its connections from dial.
func NewClient(dial func(context.Context) (net.Conn, error)) *Client { return &Client{dial: dial} }

// Send sends a valid request, once. An error of dial is returned as it is.
func (c *Client) Send(ctx context.Context, req *message.Request, timeouts Timeouts) (*message.Reply, error) {
	for {
		cn, err := c.take(ctx)
		if err != nil {
			return nil, err
		}
		reply, err := start(ctx, cn, timeouts).run(req)
		if err != errStale { //nolint:errorlint // never wrapped
			return reply, err
		}
	}
}

// take prefers the connection used last, so that those left over from a burst expire.
func (c *Client) take(ctx context.Context) (*conn, error) {
	c.mu.Lock()
	if last := len(c.idle) - 1; last >= 0 {
		cn := c.idle[last]
		c.idle = slices.Delete(c.idle, last, last+1)
		c.mu.Unlock()
		return cn, nil
	}
	c.mu.Unlock()
	socket, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	return newConn(c, socket), nil
}

func (c *Client) put(cn *conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.idle) == maxIdle {
		cn.Close()
		return
	}
	cn.idleSince = time.Now()
	c.idle = append(c.idle, cn)
	if c.sweeper == nil {
		c.sweeper = time.AfterFunc(idleTime, func() { c.closeOlder(idleTime) })
	}
}

// CloseIdle closes the connections that are not in use.
func (c *Client) CloseIdle() { c.closeOlder(0) }

func (c *Client) closeOlder(age time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	expired := 0
	for ; expired < len(c.idle) && time.Since(c.idle[expired].idleSince) >= age; expired++ {
		c.idle[expired].Close()
	}
	c.idle = slices.Delete(c.idle, 0, expired)
	switch {
	case c.sweeper == nil:
	case len(c.idle) > 0:
		c.sweeper.Reset(max(idleTime-time.Since(c.idle[0].idleSince), idleTime/16))
	default:
		c.sweeper.Stop()
		c.sweeper = nil
	}
}
