package httpload

import (
	"cmp"
	"net"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"

	"github.com/evenkeel-go/evenkeel/internal/load"
)

// A conn is one of a loop's sockets, and the request on it.
type conn struct {
	fd        int // or -1
	serial    int32
	connected bool
	address   int   // the one that it is connecting to
	attempts  int   // at connecting, for this request
	firstErr  error // of those

	busy         bool
	older, newer *conn // while it is busy
	place        int   // among the idle, while it is not

	ticket   load.Ticket
	sent     time.Duration
	exchange exchange
	blocked  bool      // it waits for room to send
	unsent   [2][]byte // the rest of the head, and of the body
}

// begin sends the request of c's ticket.
func (l *loop) begin(c *conn) {
	c.exchange.begin(l.script.at(c.ticket.Seq), l.checks)
	if c.fd >= 0 {
		l.send(c)
		return
	}
	c.address, c.attempts, c.firstErr = int(l.dialer.working.Load()), 0, nil
	l.connect(c)
}

// connect starts a connection, and reports whether that ended the request.
func (l *loop) connect(c *conn) (ended bool) {
	c.attempts++
	fd, err := startConnecting(l.dialer.addresses[c.address])
	if err != nil {
		return l.reconnect(c, err)
	}
	if l.lane.Open() {
		askForStamps(fd)
	}
	l.serial++
	c.fd, c.serial = fd, l.serial
	for len(l.conns) <= fd {
		l.conns = append(l.conns, nil)
	}
	l.conns[fd] = c
	if err := l.poller.watch(unix.EPOLL_CTL_ADD, c); err != nil {
		l.end(c, load.Outcome{Cause: load.NoSockets, Err: err})
		return true
	}
	return l.send(c) // on loopback it is connected already
}

// reconnect tries the host's next address. That is no retry, since nothing was sent.
func (l *loop) reconnect(c *conn, err error) (ended bool) {
	if c.firstErr = cmp.Or(c.firstErr, err); c.attempts == len(l.dialer.addresses) {
		l.end(c, failure(c.firstErr))
		return true
	}
	l.disconnect(c)
	c.address = (c.address + 1) % len(l.dialer.addresses)
	return l.connect(c)
}

func (l *loop) send(c *conn) (ended bool) {
	var body string
	l.wire, body = l.script.at(c.ticket.Seq).appendWire(l.wire[:0], c.ticket.Seq)
	c.unsent = [2][]byte{l.wire, bytesOf(body)}
	if ended = l.flush(c); c.blocked && len(c.unsent[0]) > 0 {
		c.unsent[0] = append([]byte(nil), c.unsent[0]...) // the next request will use l.wire
	}
	return ended
}

// flush sends as much as the socket takes, and asks to hear when it will take more.
func (l *loop) flush(c *conn) (ended bool) {
	var err error
	for i := 0; i < len(c.unsent) && err == nil; i++ {
		for len(c.unsent[i]) > 0 && err == nil {
			var n int
			n, err = transmit(c.fd, c.unsent[i])
			if c.unsent[i] = c.unsent[i][n:]; n > 0 && !c.connected {
				c.connected = true
				l.dialer.working.Store(int32(c.address))
			}
		}
	}
	blocked := err == errAgain //nolint:errorlint // never wrapped
	switch {
	case err != nil && !blocked && !c.connected:
		return l.reconnect(c, err)
	case err != nil && !blocked:
		return l.broke(c, err)
	case blocked != c.blocked:
		c.blocked = blocked
		l.attend()
		if err := l.poller.watch(unix.EPOLL_CTL_MOD, c); err != nil {
			l.end(c, failure(err))
			return true
		}
	}
	return false
}

// broke ends a request that could not be sent whole. A server that refuses a large body may have said so first.
func (l *loop) broke(c *conn, sendErr error) bool {
	n, _ := receive(c.fd, l.buffer)
	outcome, _ := c.exchange.receive(l.buffer[:n], sendErr)
	l.end(c, outcome)
	return true
}

func (l *loop) disconnect(c *conn) {
	if c.fd >= 0 {
		_ = unix.Close(c.fd) // which takes it out of the poller
		l.conns[c.fd] = nil
	}
	c.fd, c.connected, c.blocked, c.unsent = -1, false, false, [2][]byte{}
}

func startConnecting(to netip.AddrPort) (fd int, err error) {
	var address unix.Sockaddr
	family := unix.AF_INET
	if ip := to.Addr(); ip.Is4() {
		address = &unix.SockaddrInet4{Addr: ip.As4(), Port: int(to.Port())}
	} else {
		family, address = unix.AF_INET6, &unix.SockaddrInet6{Addr: ip.As16(), Port: int(to.Port()), ZoneId: zoneIndex(ip.Zone())}
	}
	if fd, err = unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0); err != nil {
		return -1, err
	}
	if err = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1); err == nil {
		err = unix.Connect(fd, address)
	}
	if err != nil && err != unix.EINPROGRESS {
		_ = unix.Close(fd)
		return -1, err
	}
	return fd, nil
}

func zoneIndex(zone string) uint32 {
	if zone != "" {
		if found, err := net.InterfaceByName(zone); err == nil {
			return uint32(found.Index)
		}
	}
	return 0
}
