package httpd

import (
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

// A crowd sends requests straight to a server's handler, and counts the replies.
type crowd struct {
	sync.WaitGroup
	server *Server

	mu                  sync.Mutex
	good, late, refused int
}

func (c *crowd) send(t *testing.T, path string, timeout time.Duration) {
	c.Go(func() {
		var ctx fasthttp.RequestCtx
		ctx.Request.SetRequestURI(path)
		start := time.Now()
		c.server.Handle(&ctx)

		c.mu.Lock()
		defer c.mu.Unlock()
		switch status := ctx.Response.StatusCode(); {
		case status == http.StatusServiceUnavailable && len(ctx.Response.Header.Peek("Retry-After")) > 0:
			c.refused++
		case status != http.StatusOK:
			t.Errorf("got %v", &ctx.Response)
		case time.Since(start) > timeout:
			c.late++
		default:
			c.good++
		}
	})
}

func pooledRoute(path string, workers int, each time.Duration) Route {
	busy := make(chan struct{}, workers)
	return Route{Method: http.MethodGet, Path: path, Handle: func(*fasthttp.RequestCtx) error {
		busy <- struct{}{}
		time.Sleep(each)
		<-busy
		return nil
	}}
}

func TestStormOnOneRouteSparesTheOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := New([]Route{
			pooledRoute("/hot", 4, 40*time.Millisecond),
			pooledRoute("/lookup", 100, time.Millisecond),
			pooledRoute("/import", 1, time.Minute),
		}, new(access.Guard), slog.New(slog.DiscardHandler))
		storm, others := &crowd{server: server}, &crowd{server: server}
		for i := range 5000 {
			storm.send(t, "/hot", time.Second)
			if i%10 == 0 {
				others.send(t, "/lookup", time.Millisecond)
			}
			if i%1000 == 0 {
				others.send(t, "/import", time.Hour)
			}
			time.Sleep(time.Millisecond)
		}
		storm.Wait()
		others.Wait()
		if storm.good < 450 || storm.refused < 4000 || others.good != 505 {
			t.Errorf("the storm got %d good replies of a possible 500 and %d refusals; the others %d of 505", storm.good, storm.refused, others.good)
		}

		const want = `
# HELP evenkeel_http_shed_in_flight Requests that a route is working on.
# TYPE evenkeel_http_shed_in_flight gauge
evenkeel_http_shed_in_flight{method="GET",route="/hot"} 0
evenkeel_http_shed_in_flight{method="GET",route="/import"} 0
evenkeel_http_shed_in_flight{method="GET",route="/lookup"} 0
`
		if err := testutil.CollectAndCompare(server, strings.NewReader(want), "evenkeel_http_shed_in_flight"); err != nil {
			t.Error(err)
		}
	})
}
