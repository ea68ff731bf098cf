package backend

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

const (
	defaultInterval = 2 * time.Second
	defaultPatience = 2 * time.Second
	checksToTurn    = 2 // in a row, to go down or to come up
)

// Health is the setting that has each back end of a route asked how it is. The
// zero Health asks nothing.
type Health struct {
	Path     string          `yaml:"path"`
	Interval config.Duration `yaml:"interval"`
	Timeout  config.Duration `yaml:"timeout"`
}

// Validate refuses a check that could not be sent.
func (h Health) Validate() error {
	if !strings.HasPrefix(h.Path, "/") {
		return fmt.Errorf("expected a path such as /healthz, but found %q", h.Path)
	}
	if h.Interval != 0 && time.Duration(h.Interval) < 10*time.Millisecond {
		return fmt.Errorf("an interval of %v would flood the back end; the least is 10ms", h.Interval)
	}
	return h.request("").Validate()
}

func (h Health) request(host string) *message.Request {
	return &message.Request{Method: http.MethodGet, Host: host, Target: h.Path, Header: message.Header{{Name: "User-Agent", Value: "evenkeel-health"}}}
}

// A probe checks one server. Its calls do not pass through shed.
type probe struct {
	server *server
	health Health
	down   atomic.Bool
	stop   func() // nil until it is started; returns once the checks have ended
}

func (p *probe) start() {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	p.stop = func() { cancel(); <-done }
	go func() {
		defer close(done)
		p.run(ctx)
	}()
}

func (p *probe) run(ctx context.Context) {
	tick := time.NewTicker(cmp.Or(time.Duration(p.health.Interval), defaultInterval))
	defer tick.Stop()
	for against := 0; ; {
		err := p.check(ctx)
		if ctx.Err() != nil {
			return
		}
		if against++; (err != nil) == p.down.Load() {
			against = 0
		}
		if against == checksToTurn {
			against = 0
			p.turn(err)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

func (p *probe) turn(err error) {
	if err != nil {
		p.server.log.Warn("a back end fails its health check", "error", err)
	} else {
		p.server.standing.readmit(time.Now())
		p.server.log.Info("a back end passes its health check again")
	}
	p.down.Store(err != nil)
}

func (p *probe) check(ctx context.Context) error {
	patience := cmp.Or(time.Duration(p.health.Timeout), defaultPatience)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := p.server.transport.Send(ctx, p.health.request(p.server.address.host), Timeouts{Reply: patience, Stream: patience})
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, 64<<10) // only so that the connection is kept
	if reply.Status >= http.StatusBadRequest {
		return fmt.Errorf("%s answers %d", p.health.Path, reply.Status)
	}
	return nil
}
