package httpd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/valyala/fasthttp"
	"go.uber.org/goleak"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m,
		goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.updateServerDate.func1"),
		goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.(*workerPool).Start.func2"))
}

const (
	bearer = "Authorization: Bearer support-secret"
	origin = "Origin: https://shop.example"
)

var testRoutes = []Route{
	{Method: "GET", Path: "/points/{provider}/{id}", Handle: replyWithParams},
	{Method: "DELETE", Path: "/points/{provider}/{id}", Scope: "delivery:manage", Handle: replyWithParams},
	{Method: "GET", Path: "/points/{provider}/count", Handle: Static("", "text/plain", []byte("42")).Handle},
	{Method: "POST", Path: "/echo", MaxBody: 10, Handle: func(ctx *fasthttp.RequestCtx) error {
		return Reply(ctx, "text/plain", func(dst []byte) []byte { return append(dst, ctx.PostBody()...) })
	}},
	{Method: "GET", Path: "/filler/{size}", Scope: "delivery:manage", Handle: replyWithFiller},
	{Method: "GET", Path: "/problem", Handle: func(ctx *fasthttp.RequestCtx) error {
		ctx.Response.Header.Set("Cache-Control", "max-age=60")
		return fmt.Errorf("wrapped: %w", access.BadField("limit", "is too high"))
	}},
	{Method: "GET", Path: "/error", Handle: func(*fasthttp.RequestCtx) error { return errors.New("disk on fire") }},
	{Method: "GET", Path: "/panic", Handle: replyWithParams},
}

func replyWithParams(ctx *fasthttp.RequestCtx) error {
	return Reply(ctx, "text/plain", func(dst []byte) []byte {
		return AppendParam(append(AppendParam(dst, ctx, "provider"), '|'), ctx, "id")
	})
}

var filler = strings.Repeat("0123456789", 300_000)

func replyWithFiller(ctx *fasthttp.RequestCtx) error {
	size, err := fasthttp.ParseUint(AppendParam(make([]byte, 0, 16), ctx, "size"))
	if err != nil {
		return err
	}
	return Reply(ctx, "text/plain", func(dst []byte) []byte { return append(dst, filler[:size]...) })
}

type fixture struct {
	*Server
	ln   net.Listener
	url  string
	logs testenv.Log
}

func newFixture(tb testing.TB, routes ...Route) *fixture {
	f := new(fixture)
	f.Server = New(append(routes, testRoutes...), new(access.Guard), slog.New(slog.NewJSONHandler(&f.logs, nil)))
	f.guard.Set(access.Tokens{
		{Name: "support", Secret: config.NewSecret("support-secret"), Scopes: []access.Scope{"delivery:manage"}},
		{Name: "shop", Secret: config.NewSecret("shop-secret")},
	}, access.CORS{Origins: []access.Origin{"https://shop.example"}})

	var err error
	if f.ln, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		tb.Fatal(err)
	}
	f.url = "http://" + f.ln.Addr().String()
	return f
}

func (f *fixture) start(tb testing.TB) *fixture {
	served := make(chan error)
	go func() { served <- f.Serve(f.ln) }()
	tb.Cleanup(func() {
		if err := errors.Join(f.Shutdown(context.Background()), <-served); err != nil {
			tb.Error(err)
		}
	})
	return f
}

// A client speaks HTTP by hand, to send what net/http would not.
type client struct {
	net.Conn
	replies *bufio.Reader
}

func (f *fixture) send(tb testing.TB, request string) client {
	conn, err := net.Dial("tcp", f.ln.Addr().String())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { conn.Close() })
	if _, err := io.WriteString(conn, request); err != nil {
		tb.Fatal(err)
	}
	return client{conn, bufio.NewReader(conn)}
}

func (c client) reply(tb testing.TB) testenv.Reply {
	tb.Helper()
	resp, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		tb.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		tb.Fatal(err)
	}
	return testenv.Reply{Status: resp.StatusCode, Header: resp.Header, Body: string(body)}
}

func get(target string, headers ...string) string {
	return "GET " + target + " HTTP/1.1\r\n" + strings.Join(append(headers, "Host: shop"), "\r\n") + "\r\n\r\n"
}

func expectHeaders(t *testing.T, reply testenv.Reply, headers ...string) {
	t.Helper()
	for _, header := range headers {
		name, want, _ := strings.Cut(header, ":")
		if got := reply.Header.Get(name); got != strings.TrimSpace(want) {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestPaths(t *testing.T) {
	f := newFixture(t).start(t)
	for target, want := range map[string]string{
		"/points/kite/007?x=/y":      "kite|007",
		"/points/kite/a%2Fb%20c+d":   "kite|a/b c+d",
		"/points/../..":              "..|..",
		"/points/%D0%AF/50%":         "Я|50%",
		"/points/kite/count":         "42",
		"http://shop/points/kite/17": "kite|17",
	} {
		if got := f.send(t, get(target)).reply(t); got.Body != want {
			t.Errorf("%s: got %q, want %q", target, got.Body, want)
		}
	}
	for _, target := range []string{"/", "/points/kite", "/points/kite/", "/points//1", "/points/kite/1/", "/x/../problem", "//problem"} {
		f.send(t, get(target)).reply(t).Expect(t, 404, `"title":"Not Found"`)
	}
}

func TestMethods(t *testing.T) {
	url := newFixture(t).start(t).url + "/points/kite/17"
	const allow = "Allow: GET, HEAD, DELETE, OPTIONS"
	expectHeaders(t, testenv.Do(t, "HEAD", url, "").Expect(t, 200), "Content-Length: 7")
	expectHeaders(t, testenv.Do(t, "OPTIONS", url, "").Expect(t, 204), allow)
	expectHeaders(t, testenv.Do(t, "PUT", url, "").Expect(t, 405), allow, "Content-Type: application/problem+json")
	expectHeaders(t, testenv.Do(t, "PUT", url, "with a body").Expect(t, 405), allow)
}

func TestConflictingRoutesPanic(t *testing.T) {
	for _, route := range []Route{{Method: "GET", Path: "/error"}, {Method: "PUT", Path: "/filler/{n}"}, {Method: "GET", Path: "error"}} {
		t.Run(route.Path, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			New(append([]Route{route}, testRoutes...), nil, nil)
		})
	}
}

func TestScopes(t *testing.T) {
	url := newFixture(t).start(t).url + "/points/kite/17"
	expectHeaders(t, testenv.Do(t, "DELETE", url, "").Expect(t, 401), "WWW-Authenticate: Bearer")
	testenv.Do(t, "DELETE", url, "", "authorization: Bearer shop-secret").Expect(t, 403, "delivery:manage")
	testenv.Do(t, "DELETE", url, "", bearer).Expect(t, 200, "kite|17")
	testenv.Get(t, url, "Authorization: Bearer wrong").Expect(t, 200)
}

func TestHandlerErrors(t *testing.T) {
	f := newFixture(t).start(t)
	expectHeaders(t, testenv.Get(t, f.url+"/problem").Expect(t, 400, `"detail":"limit is too high","field":"limit"`), "Cache-Control:")
	for path, logged := range map[string]string{"/error": "disk on fire", "/panic": "no parameter {provider}"} {
		reply := testenv.Get(t, f.url+path).Expect(t, 500, "its log says why")
		if strings.Contains(reply.Body, logged) || !strings.Contains(f.logs.String(), logged) {
			t.Errorf("%q belongs in the log only; body: %s log: %s", logged, reply.Body, &f.logs)
		}
	}
}

func TestCORS(t *testing.T) {
	f := newFixture(t).start(t)
	const (
		allowed   = "Access-Control-Allow-Origin: https://shop.example"
		refused   = "Access-Control-Allow-Origin:"
		other     = "Origin: https://shop.example.org"
		preflight = "Access-Control-Request-Method: DELETE"
	)
	url := f.url + "/points/kite/17"
	expectHeaders(t, testenv.Get(t, url, origin), allowed, "Vary: Origin")
	expectHeaders(t, testenv.Get(t, f.url+"/problem", origin), allowed)
	expectHeaders(t, testenv.Do(t, "POST", f.url+"/echo", "far too long a body", origin), allowed)
	expectHeaders(t, testenv.Get(t, url, other), refused, "Vary: Origin")
	expectHeaders(t, testenv.Get(t, url), refused, "Vary: Origin")
	expectHeaders(t, testenv.Do(t, "OPTIONS", url, "", origin, preflight).Expect(t, 204), allowed,
		"Access-Control-Allow-Methods: GET, HEAD, DELETE, OPTIONS", "Access-Control-Allow-Headers: Authorization, Content-Type, *")
	expectHeaders(t, testenv.Do(t, "OPTIONS", url, "", other, preflight).Expect(t, 403, "cors.origins"), refused)

	f.guard.Set(nil, access.CORS{Origins: []access.Origin{"*"}})
	expectHeaders(t, testenv.Get(t, url, other), "Access-Control-Allow-Origin: *", "Vary:")
	f.guard.Set(nil, access.CORS{})
	expectHeaders(t, testenv.Get(t, url, origin), refused, "Vary:")
}

func TestLimits(t *testing.T) {
	bulk := Route{Method: "PUT", Path: "/bulk", MaxBody: 100_000, Handle: Static("", "text/plain", []byte("stored")).Handle}
	f := newFixture(t, bulk).start(t)
	const post = "POST /echo HTTP/1.1\r\nHost: shop\r\n"
	for _, tt := range []struct {
		request string
		status  int
		body    string
	}{
		{post + "Content-Length: 10\r\n\r\n0123456789", 200, "0123456789"},
		{post + "Content-Length: 11\r\n\r\n0123456789a", 413, "over 10 bytes"},
		{post + "Content-Length: 3000000\r\n\r\n" + filler[:100_000], 413, "over 10 bytes"},
		{post + "Transfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n", 200, "ok"},
		{post + "Transfer-Encoding: chunked\r\n\r\n6\r\n012345\r\n6\r\n012345\r\n0\r\n\r\n", 413, "over 10 bytes"},
		{post + "Transfer-Encoding: chunked\r\n\r\nfffff\r\n", 413, "over 10 bytes"},
		{get("/nowhere", "Content-Length: 3000000"), 404, "no such path"},
		{"PUT /bulk HTTP/1.1\r\nHost: shop\r\nContent-Length: 100000\r\n\r\n" + filler[:100_000], 200, "stored"},
		{get("/problem", "Content-Length: 1") + "x", 413, "GET /problem takes no body"},
		{get("/points/a/b", "Cookie: "+filler[:16_000]), 200, "a|b"},
		{get("/points/a/b", "Cookie: "+filler[:17_000]), 431, "over 16384 bytes"},
		{get("/" + filler[:17_000]), 431, "over 16384 bytes"},
		{"my private words\r\n\r\n", 400, `"detail":"the request is not valid HTTP/1.1"`},
	} {
		f.send(t, tt.request).reply(t).Expect(t, tt.status, tt.body)
	}
	if f.logs.String() != "" {
		t.Errorf("clients wrote to the log: %s", &f.logs)
	}
}

func TestSlowClient(t *testing.T) {
	f := newFixture(t)
	f.deadlines.read = 20 * time.Millisecond
	f.start(t)
	for _, part := range []string{"GET /problem HTTP/1.1\r\nHo", "POST /echo HTTP/1.1\r\nHost: shop\r\nContent-Length: 5\r\n\r\nab"} {
		f.send(t, part).reply(t).Expect(t, 408, `"status":408`)
	}
}

func TestConnectionLimit(t *testing.T) {
	f := newFixture(t)
	f.maxConnections = 1
	first := f.start(t).send(t, get("/points/a/b"))
	first.reply(t).Expect(t, 200)
	expectHeaders(t, f.send(t, "").reply(t).Expect(t, 503, "too many connections"), "Retry-After: 1")

	first.Close()
	testenv.Eventually(t, "the connection to close", func() bool { return f.connections() == 0 })
	testenv.Get(t, f.url+"/points/a/b").Expect(t, 200)
}

type failingOnce struct {
	net.Listener
	failed bool
}

func (l *failingOnce) Accept() (net.Conn, error) {
	if !l.failed {
		l.failed = true
		return nil, syscall.EMFILE
	}
	return l.Listener.Accept()
}

func TestOutlastsAcceptError(t *testing.T) {
	f := newFixture(t)
	f.ln = &failingOnce{Listener: f.ln}
	testenv.Get(t, f.start(t).url+"/points/a/b").Expect(t, 200)
}

func TestShutdownAtOnce(t *testing.T) { newFixture(t).start(t) }

func TestPipelinedRepliesKeepTheirBytes(t *testing.T) {
	sizes := []int{5, 9_000, 7, len(filler), 0, 120_000}
	var requests strings.Builder
	for _, size := range sizes {
		requests.WriteString(get("/filler/"+strconv.Itoa(size), bearer) + get("/points/a/b"))
	}
	c := newFixture(t).start(t).send(t, requests.String())
	for _, size := range sizes {
		if long, short := c.reply(t).Body, c.reply(t).Body; long != filler[:size] || short != "a|b" {
			t.Errorf("size %d: got %d bytes and %q", size, len(long), short)
		}
	}
}

func TestMetrics(t *testing.T) {
	f := newFixture(t).start(t)
	for _, path := range []string{"/points/a/1", "/points/b/2", "/problem", "/nowhere"} {
		testenv.Get(t, f.url+path)
	}
	testenv.Do(t, "BREW", f.url+"/problem", "")
	const want = `
# HELP evenkeel_http_requests_total Requests answered by the services listener.
# TYPE evenkeel_http_requests_total counter
evenkeel_http_requests_total{code="200",method="GET",route="/points/{provider}/{id}"} 2
evenkeel_http_requests_total{code="400",method="GET",route="/problem"} 1
evenkeel_http_requests_total{code="404",method="other",route="none"} 1
evenkeel_http_requests_total{code="405",method="other",route="none"} 1
`
	if err := testutil.CollectAndCompare(f.Server, strings.NewReader(want), "evenkeel_http_requests_total"); err != nil {
		t.Error(err)
	}
	if problems, err := testutil.CollectAndLint(f.Server); len(problems) > 0 || err != nil {
		t.Error(problems, err)
	}
}
