package httpload

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/evenkeel-go/evenkeel/internal/load"
)

// A loop drives one lane's plain HTTP/1.1 from a single goroutine. On a kept
// connection a request costs one send, one receive, a share of an epoll wait,
// and no allocation.
type loop struct {
	*client
	poller *poller
	lane   *load.Lane

	conns          []*conn // by file descriptor
	idle           []*conn // the last used is the first reused, so that a burst's extras can lapse
	spare          []*conn // closed
	oldest, newest *conn   // those with a request, linked in the order of their deadlines

	serial       int32 // of the latest connection
	wire, buffer []byte

	attentiveUntil time.Duration // it does not doze before then
}

func (c *client) loopService(busyPoll bool) *Service {
	reserveDescriptors()
	var mu sync.Mutex
	loops := map[int]*loop{}
	loopFor := func(lane *load.Lane) (*loop, error) {
		mu.Lock()
		defer mu.Unlock()
		if loops[lane.Index] == nil {
			p, err := newPoller(busyPoll)
			if err != nil {
				return nil, err
			}
			loops[lane.Index] = &loop{client: c, poller: p, buffer: make([]byte, 64<<10)}
		}
		return loops[lane.Index], nil
	}
	target := &load.Target{CPU: load.CPUALane, Drive: func(ctx context.Context, lane *load.Lane) error {
		l, err := loopFor(lane)
		if err != nil {
			return err
		}
		return l.drive(ctx, lane)
	}}
	if busyPoll {
		target.CPU = load.Spinning
	}
	return &Service{target, func() {
		for _, l := range loops {
			l.close()
		}
	}}
}

func (l *loop) drive(ctx context.Context, lane *load.Lane) error {
	// A lane that is behind must still read replies, or it would open a connection for every request.
	const burst = 32
	l.lane, l.attentiveUntil = lane, 0
	// The first wait takes no time, and finds the connections that were closed since the last run.
	for wake := lane.Now(); ; {
		events, err := l.wait(wake)
		if err != nil {
			return err
		}
		for _, event := range events {
			// Since the wait, its connection may have been closed, and even its descriptor used again.
			if c := l.conns[event.Fd]; c != nil && c.serial == event.Pad && l.handle(c, event.Events) {
				l.sendDue(1)
			}
		}
		l.expire(ctx.Err() != nil)
		l.sendDue(burst)

		var over bool
		if wake, over = lane.Wake(lane.Now()); over {
			return nil
		}
		if l.oldest != nil {
			wake = min(wake, l.oldest.ticket.Deadline)
		}
	}
}

func (l *loop) sendDue(most int) {
	for range most {
		now := l.lane.Now()
		ticket, due := l.lane.Next(now)
		if !due {
			return
		}
		c := l.take()
		c.ticket, c.sent = ticket, now
		l.link(c)
		l.begin(c)
	}
}

// expire ends the requests that are out of time, or all of them.
func (l *loop) expire(all bool) {
	for l.oldest != nil && (all || l.oldest.ticket.Deadline <= l.lane.Now()) {
		l.end(l.oldest, load.Outcome{Cause: load.Interrupted}) // the lane knows a timeout by the clock
	}
}

// handle reports whether an event ended a request.
func (l *loop) handle(c *conn, events uint32) (ended bool) {
	switch {
	case !c.busy: // the server has hung up, or speaks out of turn
		l.dropIdle(c)
		return false
	case events&(unix.EPOLLIN|unix.EPOLLERR|unix.EPOLLHUP) != 0:
		return l.read(c, events&unix.EPOLLRDHUP != 0)
	}
	return l.flush(c)
}

// read reads once, so that an endless reply cannot starve the others.
func (l *loop) read(c *conn, hungUp bool) (ended bool) {
	n, at, err := l.receive(c)
	if err == errAgain { //nolint:errorlint // never wrapped
		return false
	}
	if err != nil && !c.connected {
		return l.reconnect(c, err)
	}
	outcome, ended := c.exchange.receive(l.buffer[:n], err)
	if c.exchange.reusable = c.exchange.reusable && !hungUp; !c.exchange.reusable {
		l.attend()
	}
	if ended {
		l.endAt(c, outcome, at)
	}
	return ended
}

func (l *loop) end(c *conn, outcome load.Outcome) { l.endAt(c, outcome, l.lane.Now()) }

func (l *loop) endAt(c *conn, outcome load.Outcome, at time.Duration) {
	l.lane.Done(c.ticket, outcome, at)
	l.unlink(c)
	if c.exchange.reusable && l.keepAlive && !c.blocked {
		c.place, l.idle = len(l.idle), append(l.idle, c)
		return
	}
	l.disconnect(c)
	l.spare = append(l.spare, c)
}

// take returns an idle connection, or else one that has yet to connect.
func (l *loop) take() (c *conn) {
	if n := len(l.idle); n > 0 {
		c, l.idle = l.idle[n-1], l.idle[:n-1]
	} else if n := len(l.spare); n > 0 {
		c, l.spare = l.spare[n-1], l.spare[:n-1]
	} else {
		c = &conn{fd: -1}
	}
	return c
}

func (l *loop) dropIdle(c *conn) {
	last := l.idle[len(l.idle)-1]
	l.idle[c.place], last.place = last, c.place
	l.idle = l.idle[:len(l.idle)-1]
	l.disconnect(c)
	l.spare = append(l.spare, c)
}

func (l *loop) link(c *conn) {
	c.busy, c.older, c.newer = true, l.newest, nil
	if l.newest == nil {
		l.oldest = c
	} else {
		l.newest.newer = c
	}
	l.newest = c
}

func (l *loop) unlink(c *conn) {
	c.busy = false
	if c.older == nil {
		l.oldest = c.newer
	} else {
		c.older.newer = c.newer
	}
	if c.newer == nil {
		l.newest = c.older
	} else {
		c.newer.older = c.older
	}
}

func (l *loop) close() {
	for _, c := range l.conns {
		if c != nil {
			l.disconnect(c)
		}
	}
	l.poller.close()
}
