package httpd

import (
	"log/slog"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

func TestWatchNamesRoutesAndAllocatesNothing(t *testing.T) {
	s := New([]Route{Static("/page", JSON, []byte("{}"))}, new(access.Guard), slog.New(slog.DiscardHandler))
	var last string
	s.Watch(func(route string, _ time.Duration) { last = route })

	var request fasthttp.Request
	request.SetRequestURI("/page?secret=1")
	var ctx fasthttp.RequestCtx
	ctx.Init(&request, nil, nil)
	if n := testing.AllocsPerRun(100, func() { s.Handle(&ctx) }); n != 0 || last != "GET /page" {
		t.Errorf("watched %q, with %v allocations", last, n)
	}
}
