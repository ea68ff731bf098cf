package gateway

import (
	"context"
	"crypto/tls"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

// evictionSample is how many idle connections are looked at, to find one to close.
const evictionSample = 16

// A door is the listener, with a count of who is in. When it is full, a newcomer takes
// the place of a connection that has long been without a request, so a flood of silent
// ones keeps nobody out.
type door struct {
	net.Listener
	service *Service
	opened  time.Time
	dropped atomic.Uint64

	mu       sync.Mutex
	conns    map[*conn]struct{}
	byClient tally
	streams  tally // requests under way over HTTP/2
}

// A tally counts by client, and holds none that has nothing.
type tally map[netip.Addr]uint32

func (t tally) remove(client netip.Addr) {
	if t[client]--; t[client] == 0 {
		delete(t, client)
	}
}

func newDoor(s *Service) *door {
	return &door{service: s, opened: time.Now(), conns: make(map[*conn]struct{}), byClient: make(tally), streams: make(tally)}
}

func (d *door) Accept() (net.Conn, error) {
	for {
		socket, err := d.Listener.Accept()
		if err != nil {
			return nil, err
		}
		c := &conn{Conn: socket, door: d}
		if address, ok := socket.RemoteAddr().(*net.TCPAddr); ok {
			c.peer = address.AddrPort().Addr().Unmap().WithZone("")
		}
		c.peerText = c.peer.String()
		c.idleSince.Store(int64(time.Since(d.opened)))

		loser := d.admit(c)
		if loser != nil {
			d.dropped.Add(1)
			loser.Close()
		}
		if loser != c {
			return c, nil
		}
	}
}

// admit returns the connection that must go for want of room, which may be c, or nil.
func (d *door) admit(c *conn) (loser *conn) {
	e := d.service.current.Load()
	d.mu.Lock()
	defer d.mu.Unlock()
	if !e.speaksForMany(c.peer) && d.byClient[networkOf(c.peer)] >= e.Limits.ConnectionsPerClient {
		return c
	}
	if len(d.conns) >= int(e.Limits.Connections) {
		if loser = d.idlest(); loser == nil {
			return c
		}
	}
	d.conns[c] = struct{}{}
	d.byClient[networkOf(c.peer)]++
	return loser
}

// idlest relies on a map's order being random.
func (d *door) idlest() (idlest *conn) {
	seen := 0
	for c := range d.conns {
		if c.requests.Load() > 0 {
			continue
		}
		if idlest == nil || c.idleSince.Load() < idlest.idleSince.Load() {
			idlest = c
		}
		if seen++; seen == evictionSample {
			break
		}
	}
	return idlest
}

func (d *door) forget(c *conn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, ok := d.conns[c]; !ok {
		return
	}
	delete(d.conns, c)
	d.byClient.remove(networkOf(c.peer))
}

func (e *edition) speaksForMany(peer netip.Addr) bool {
	return peer.IsLoopback() || e.TrustedProxies.Trusts(peer)
}

// openStream counts a request over HTTP/2 as a connection would be counted, or a
// client could tie up hundreds of times as much by it. If it reports true, call closeStream.
func (d *door) openStream(c *conn, limit uint32) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.streams[networkOf(c.peer)] >= limit {
		return false
	}
	d.streams[networkOf(c.peer)]++
	return true
}

func (d *door) closeStream(c *conn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.streams.remove(networkOf(c.peer))
}

// closeUnused closes the connections that have yet to bring a request, such as those
// that browsers open in advance. A drain would wait 5 s for them.
func (d *door) closeUnused() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for c := range d.conns {
		if !c.used.Load() {
			c.Conn.Close()
		}
	}
}

func (d *door) count() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.conns)
}

// networkOf returns the address that stands for one client. In IPv6, a client has a whole /64.
func networkOf(address netip.Addr) netip.Addr {
	if address.Is6() {
		return netip.PrefixFrom(address, 64).Masked().Addr()
	}
	return address
}

// A conn is a client's connection, below any TLS.
type conn struct {
	net.Conn
	gatherer
	door     *door
	peer     netip.Addr
	peerText string

	used      atomic.Bool
	requests  atomic.Int32 // under way
	idleSince atomic.Int64 // counted from door.opened
}

type connKey struct{}

func withConn(ctx context.Context, c net.Conn) context.Context {
	if secured, ok := c.(*tls.Conn); ok {
		c = secured.NetConn()
	}
	return context.WithValue(ctx, connKey{}, c)
}

func (c *conn) begin() {
	c.requests.Add(1)
	c.used.Store(true)
}

func (c *conn) end(now time.Time) {
	c.idleSince.Store(int64(now.Sub(c.door.opened)))
	c.requests.Add(-1)
}

// send gives up on a client that has stopped reading.
func (c *conn) send(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(time.Duration(c.door.service.current.Load().Limits.StallTimeout)))
	return c.Conn.Write(p)
}

func (c *conn) Close() error {
	c.door.forget(c)
	return c.Conn.Close()
}

// CloseWrite lets net/http get a refusal to a client that is still sending.
func (c *conn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

// reset closes the connection so that the client sees an error, and not an end.
func (c *conn) reset() {
	_ = c.Conn.(*net.TCPConn).SetLinger(0)
	c.Close()
}
