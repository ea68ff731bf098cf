package measure

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const replayTimeout = 5 * time.Minute

// A Client sends GET requests, going round a list of paths, over connections
// that each wait for a reply before the next request.
//
// It polls, and never sleeps. A client that sleeps is woken by the server's
// write, at the server's expense, and more often the slower that server is.
type Client struct {
	paths                    []string
	sent, answered, received int
	goal                     int
	poller                   int
	unread                   map[int32]int // by socket: bytes of its reply, or 0 before the header
	buffer                   []byte
}

// Dial opens a client's connections.
func Dial(url string, paths []string, connections int) (*Client, error) {
	c := &Client{paths: paths, buffer: make([]byte, 256<<10), unread: map[int32]int{}}
	if err := c.connect(url, connections); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Replay sends the next n requests. Every reply must be a 200.
func (c *Client) Replay(n int) error {
	c.goal += n
	for fd := range c.unread {
		if err := c.send(fd); err != nil {
			return err
		}
	}
	events := make([]unix.EpollEvent, len(c.unread))
	for start := time.Now(); c.answered < c.goal; {
		ready, err := unix.EpollWait(c.poller, events, 0)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		for _, event := range events[:max(ready, 0)] {
			if err := c.receive(event.Fd); err != nil {
				return err
			}
		}
		if time.Since(start) > replayTimeout {
			return fmt.Errorf("%d requests were never answered", c.goal-c.answered)
		}
	}
	return nil
}

// MeanSize returns that of the bodies received.
func (c *Client) MeanSize() int { return c.received / c.answered }

func (c *Client) connect(url string, connections int) error {
	address, err := netip.ParseAddrPort(strings.TrimPrefix(url, "http://"))
	if err != nil {
		return err
	}
	if c.poller, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
		return err
	}
	for range connections {
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		if err != nil {
			return err
		}
		c.unread[int32(fd)] = 0
		if err := errors.Join(
			unix.Connect(fd, &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}),
			unix.EpollCtl(c.poller, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(fd)}),
		); err != nil {
			return err
		}
	}
	return nil
}

// Close closes the connections.
func (c *Client) Close() {
	for fd := range c.unread {
		_ = unix.Close(int(fd))
	}
	if c.poller > 0 {
		_ = unix.Close(c.poller)
	}
}

func (c *Client) send(fd int32) error {
	if c.sent == c.goal {
		return nil
	}
	c.sent++
	request := append(append(c.buffer[:0], "GET "...), c.paths[c.sent%len(c.paths)]...)
	_, err := unix.Write(int(fd), append(request, " HTTP/1.1\r\nHost: bench\r\n\r\n"...))
	return err
}

func (c *Client) receive(fd int32) error {
	n, err := unix.Read(int(fd), c.buffer)
	if n <= 0 {
		return errors.Join(errors.New("the server closed a connection"), err)
	}
	if c.unread[fd] == 0 {
		header, _, whole := bytes.Cut(c.buffer[:n], []byte("\r\n\r\n"))
		_, length, _ := bytes.Cut(header, []byte("Content-Length: "))
		length, _, _ = bytes.Cut(length, []byte("\r\n"))
		size, err := strconv.Atoi(string(length))
		if err != nil || !whole || !bytes.HasPrefix(header, []byte("HTTP/1.1 200 ")) {
			return fmt.Errorf("the reply starts %.300q", c.buffer[:n])
		}
		c.unread[fd] = len(header) + len("\r\n\r\n") + size
		c.received += size
	}
	if c.unread[fd] -= n; c.unread[fd] > 0 {
		return nil
	}
	c.answered++
	return c.send(fd)
}
