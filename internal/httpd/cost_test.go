package httpd

import (
	"io"
	"runtime"
	"strconv"
	"testing"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestRequestAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector makes pools drop items")
	}
	f := newFixture(t).start(t)
	for _, size := range []int{100, 9_000, 120_000} {
		request := []byte(get("/filler/"+strconv.Itoa(size)+"?a=b", bearer, origin))
		c := f.send(t, "")
		var reply fasthttp.Response
		allocs := testing.AllocsPerRun(500, func() {
			if _, err := c.Write(request); err != nil {
				t.Fatal(err)
			}
			if err := reply.Read(c.replies); err != nil || len(reply.Body()) != size {
				t.Fatalf("read %d bytes: %v", len(reply.Body()), err)
			}
		})
		if allocs != 0 {
			t.Errorf("a reply of %d bytes: %v allocations", size, allocs)
		}
	}
}

func TestIdleConnectionsKeepNoReply(t *testing.T) {
	const connections, budget = 200, 40 << 10
	f := newFixture(t).start(t)
	before := liveHeap()
	for range connections {
		c := f.send(t, get("/filler/120000", bearer))
		if _, err := io.CopyN(io.Discard, c, 120_000); err != nil {
			t.Fatal(err)
		}
	}
	if each := (liveHeap() - before) / connections; each > budget {
		t.Errorf("an idle connection holds %d bytes, over %d", each, budget)
	}
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // a pool empties in two cycles
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// BenchmarkHandle is what this package adds to a request, with CORS on.
func BenchmarkHandle(b *testing.B) {
	f := newFixture(b, Route{Method: "GET", Path: "/quotes", Handle: func(ctx *fasthttp.RequestCtx) error {
		return Reply(ctx, JSON, func(dst []byte) []byte { return append(dst, "{}"...) })
	}}).start(b)
	for name, path := range map[string]string{"public": "/quotes?bbox=24,59,25,60", "token and parameter": "/filler/2"} {
		b.Run(name, func(b *testing.B) {
			var request fasthttp.Request
			request.SetRequestURI(path)
			request.Header.Set("Authorization", "Bearer support-secret")
			request.Header.Set("Origin", "https://shop.example")
			var ctx fasthttp.RequestCtx
			ctx.Init(&request, nil, nil)
			for b.Loop() {
				f.Handle(&ctx)
				ctx.ResetUserValues()
				ctx.Response.Reset()
			}
		})
	}
}
