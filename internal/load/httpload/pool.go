package httpload

import (
	"context"
	"net"
	"sync"

	"github.com/evenkeel-go/evenkeel/internal/load"
)

// A pool drives HTTP/1.1 on any system. net/http's would send a request again
// when a connection breaks, and so hide the break.
type pool struct {
	*client
	readers sync.WaitGroup

	mu   sync.Mutex
	idle []*pooledConn
}

// A pooledConn has a goroutine that reads it all its life, so that it sees a
// server hang up between requests, or answer before it has read one.
type pooledConn struct {
	stream   net.Conn
	abort    func() // closes it at once, where TLS might wait to say goodbye
	outcomes chan load.Outcome
	wire     []byte

	mu         sync.Mutex
	busy, dead bool
	exchange   exchange
}

func (p *pool) call(ctx context.Context, seq int64) load.Outcome {
	r := p.script.at(seq)
	c, err := p.take(ctx, r)
	if err != nil {
		return failure(err)
	}
	unwatch := context.AfterFunc(ctx, c.abort)
	sent := c.send(r, seq) == nil // if not, the reader learns why
	outcome := <-c.outcomes
	if !unwatch() || !sent || !p.keepAlive || !c.exchange.reusable {
		c.abort()
		return outcome
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
	return outcome
}

// take returns a connection that expects the reply to r.
func (p *pool) take(ctx context.Context, r *request) (*pooledConn, error) {
	for c := p.pop(); c != nil; c = p.pop() {
		if c.expect(r, p.checks) {
			return c, nil
		}
	}
	raw, err := p.dialer.dial(ctx)
	if err != nil {
		return nil, err
	}
	c := &pooledConn{abort: func() { _ = raw.Close() }, outcomes: make(chan load.Outcome, 1)}
	if c.stream, err = p.dialer.secure(ctx, raw); err != nil {
		return nil, err
	}
	c.expect(r, p.checks)
	p.readers.Go(c.read)
	return c, nil
}

func (p *pool) pop() (c *pooledConn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.idle); n > 0 {
		c, p.idle = p.idle[n-1], p.idle[:n-1]
	}
	return c
}

func (p *pool) close() {
	for c := p.pop(); c != nil; c = p.pop() {
		c.abort()
	}
	p.readers.Wait()
}

func (c *pooledConn) expect(r *request, checks *Checks) (alive bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy = !c.dead
	c.exchange.begin(r, checks)
	return c.busy
}

func (c *pooledConn) send(r *request, seq int64) error {
	var body string
	c.wire, body = r.appendWire(c.wire[:0], seq)
	_, err := c.stream.Write(c.wire)
	if err == nil && body != "" {
		_, err = c.stream.Write(bytesOf(body))
	}
	return err
}

func (c *pooledConn) read() {
	defer c.abort()
	buffer := make([]byte, 8<<10)
	for alive := true; alive; {
		n, err := c.stream.Read(buffer)
		alive = c.receive(buffer[:n], err)
	}
}

func (c *pooledConn) receive(data []byte, err error) (alive bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.busy {
		c.dead = true
	} else if outcome, ended := c.exchange.receive(data, err); ended {
		c.busy, c.dead = false, !c.exchange.reusable
		c.outcomes <- outcome
	}
	return !c.dead
}
