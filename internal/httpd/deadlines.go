package httpd

import (
	"context"
	"net"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

// deadlines holds connections to the timeouts. fasthttp would move three timers for
// every request, which with many connections is over a twentieth of what a small one
// costs. Here a request only notes its phase, and a sweep sets a deadline on the
// rare connection that has stayed in one too long.
type deadlines struct {
	read, write, idle time.Duration
	conns             sync.Map // net.Conn to *phase
}

type phase struct {
	mu    sync.Mutex
	state fasthttp.ConnState
	age   time.Duration // as of the last sweep
	armed bool          // the connection has a deadline, which must not outlast the phase
}

// sweeps is how many there are in the time that a request has to arrive.
const sweeps = 20

// enter is told of each change of a connection's state.
func (d *deadlines) enter(conn net.Conn, state fasthttp.ConnState) {
	switch state {
	case fasthttp.StateNew:
		d.conns.Store(conn, &phase{state: state})
	case fasthttp.StateClosed, fasthttp.StateHijacked:
		d.conns.Delete(conn)
	default:
		d.update(conn, func(p *phase) {
			if p.state != fasthttp.StateNew { // the first request's time runs from the accept
				p.age = 0
			}
			if p.state = state; p.armed {
				p.armed = false
				_ = conn.SetDeadline(time.Time{}) // a closed socket fails what comes next too
			}
		})
	}
}

func (d *deadlines) update(conn net.Conn, change func(*phase)) {
	if found, ok := d.conns.Load(conn); ok {
		p := found.(*phase)
		p.mu.Lock()
		change(p)
		p.mu.Unlock()
	}
}

// startReply gives a reply all of its time, however long its handler took.
func (d *deadlines) startReply(conn net.Conn) {
	d.update(conn, func(p *phase) {
		p.armed = true
		_ = conn.SetWriteDeadline(time.Now().Add(d.write)) // as above
	})
}

func (d *deadlines) enforce(ctx context.Context) {
	step := d.read / sweeps
	for ticks := time.Tick(step); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		for conn, p := range d.conns.Range {
			d.sweep(conn.(net.Conn), p.(*phase), step)
		}
	}
}

// sweep cannot tell whether a request is being read, handled or answered. So it ends
// any reading, which harms neither of the others, and bounds any writing.
func (d *deadlines) sweep(conn net.Conn, p *phase, step time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	limit := d.read
	if p.state == fasthttp.StateIdle {
		limit = d.idle
	}
	if p.age += step; p.age > limit && !p.armed {
		p.armed = true
		now := time.Now()
		_, _ = conn.SetReadDeadline(now), conn.SetWriteDeadline(now.Add(d.write)) // as above
	}
}
