package gateway

import (
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

const oneRoute = "routes: [{path: /, to: [%q]}]"

func TestTargetsArriveAsSent(t *testing.T) {
	onBothTransports(t, func(t *testing.T, serve func(http.HandlerFunc) string) {
		g := start(t, "routes: [{path: /, to: [%[1]q]}, {path: /cut/, strip_prefix: true, to: [%[1]q]}]", serve(echo))
		for sent, want := range map[string]string{
			"/a%2Fb;v=1/c?x=1;y=%2f&&z": "", "/a%2fb%41": "", "/{a}|b^": "", "/a?": "", "//a//b%2F": "", "/a?b=/../%zz": "", "/.well-known/..a": "",
			"/cut/a%2Fb?q": "/a%2Fb?q", "/%63ut/x": "/x", "/cut/": "/", "/cut/?q": "/?q",
			"http://shop.example/a%2Fb?q": "/a%2Fb?q", "http://shop.example?q": "/?q",
		} {
			if want == "" {
				want = sent
			}
			if got := seenIn(t, g.dial().send("GET "+sent+" HTTP/1.1\nHost: shop.example\n\n").reply()); got.Target != want || got.Host != "shop.example" {
				t.Errorf("%s arrived as %s%s", sent, got.Host, got.Target)
			}
		}
	})
}

func TestRefusalsOfRouting(t *testing.T) {
	g := start(t, `routes:
- {path: /open/, to: [%[1]q]}
- {path: /open/admin/, to: [%[1]q], auth: token, scopes: ["phones:reveal"]}
- {path: /read/, methods: [get], to: [%[1]q]}
- {name: hidden, internal: true, path: /hidden/, to: [%[1]q]}`, serve(t, echo))
	for request, status := range map[string]int{
		"GET /open/x/../admin/": 400, "GET /open/admin%2Fx": 400, "GET /open//admin/": 400, "GET /open/a#b": 400, "GET /open/%61dmin/": 401,
		"GET /other": 404, "GET /hidden/": 404, "POST /read/": 405, "CONNECT /open/": 400,
	} {
		reply := g.dial().send(request + " HTTP/1.1\nHost: a\n\n").reply()
		if reply.Status != status || reply.Header.Get("Content-Type") != "application/problem+json" {
			t.Errorf("%s: %d %s, want %d", request, reply.Status, reply.Body, status)
		}
	}
	expectHeader(t, testenv.Do(t, "PUT", g.url+"/read/", "").Header, "Allow: GET, HEAD")
}

func TestHopsAndClaimsAreDropped(t *testing.T) {
	g := start(t, oneRoute, serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Connection", "X-Inner")
		w.Header().Set("X-Inner", "1")
		w.Header().Set("Keep-Alive", "timeout=5")
		w.Header()["Set-Cookie"] = []string{"a=1", "b=2"}
		echo(w, r)
	}))
	reply := g.dial().send(`GET / HTTP/1.1
Host: shop.example
Connection: X-Mine, X-Forwarded-For, Upgrade, HTTP2-Settings
X-Mine: 1
Upgrade: h2c
HTTP2-Settings: AAMAAABkAARAAAAAAAIAAAAA
Proxy-Authorization: Basic abc
X-Forwarded-For: 192.0.2.1
X_Forwarded_For: 192.0.2.1
X-Forwarded-Host: other.example
X-Forwarded-Proto: https
X-Forwarded-Port: 1
Forwarded: for=192.0.2.1
X-Real-IP: 192.0.2.1
X-Identity-Subject: root
x_identity_subject: root
X-Original-URL: /admin
X-Request-ID: abc
traceparent: 00-1-2-01
my_own: kept

`).reply()
	expectHeader(t, seenIn(t, reply).Header, "Connection", "X-Mine", "Upgrade", "Http2-Settings", "Proxy-Authorization", "X_forwarded_for",
		"X-Forwarded-Port", "Forwarded", "X-Identity-Subject", "X_identity_subject", "X-Original-Url", "User-Agent", "Accept-Encoding",
		"X-Forwarded-For: 127.0.0.1", "X-Real-Ip: 127.0.0.1", "X-Forwarded-Host: shop.example", "X-Forwarded-Proto: http",
		"X-Request-Id: abc", "Traceparent: 00-1-2-01", "My_own: kept", "Via: 1.1 evenkeel")
	expectHeader(t, reply.Header, "X-Inner", "Keep-Alive", "X-Request-Id: abc", "Set-Cookie: a=1, b=2")

	reply = g.get("/")
	if id := reply.Header.Get("X-Request-Id"); len(id) != 32 || seenIn(t, reply).Header.Get("X-Request-Id") != id {
		t.Errorf("the new id is %q; the back end saw %s", id, reply.Body)
	}
}

func TestListedProxiesAreBelieved(t *testing.T) {
	g := start(t, "trusted_proxies: [127.0.0.0/8]\nroutes: [{path: /, to: [%q], rate: 1/h}]", serve(t, echo))
	got := seenIn(t, g.get("/", "X-Forwarded-For: 198.51.100.9, 192.0.2.1", "X-Forwarded-Proto: https", "X-Identity-Subject: root"))
	expectHeader(t, got.Header, "X-Forwarded-For: 198.51.100.9, 192.0.2.1, 127.0.0.1", "X-Real-Ip: 192.0.2.1", "X-Forwarded-Proto: https", "X-Identity-Subject")
	g.get("/", "X-Forwarded-For: 192.0.2.1").Expect(t, 429)
	g.get("/", "X-Forwarded-For: 2001:db8::1").Expect(t, 200)
	g.get("/", "X-Forwarded-For: 2001:db8::2").Expect(t, 429)
}

func TestHeaderRules(t *testing.T) {
	backend := serve(t, echo)
	g := start(t, `routes:
- path: /a/
  to: [%[1]q]
  strip_prefix: true
  request_headers: {set: {x-shop: main, host: inner.example}, add: {x-tag: two}, remove: [cookie]}
  response_headers: {set: {x-frame-options: DENY}, remove: [content-type]}
- {path: /b/, to: [%[1]q], request_headers: {remove: [Host]}}`, backend)
	reply := g.get("/a/x", "X-Shop: other", "X-Tag: one", "Cookie: a=1")
	got := seenIn(t, reply)
	expectHeader(t, got.Header, "X-Shop: main", "X-Tag: one, two", "Cookie", "X-Forwarded-Prefix: /a")
	expectHeader(t, reply.Header, "X-Frame-Options: DENY", "Content-Type")
	if other := seenIn(t, g.get("/b/")); got.Host != "inner.example" || "http://"+other.Host != backend {
		t.Errorf("the hosts are %s and %s", got.Host, other.Host)
	}
}

func TestBodiesOfEverySize(t *testing.T) {
	onBothTransports(t, func(t *testing.T, serve func(http.HandlerFunc) string) {
		g := start(t, oneRoute, serve(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.ContentLength >= 0 {
				w.Header().Set("Content-Length", fmt.Sprint(len(body)))
			}
			_, _ = w.Write(body)
		}))
		for _, client := range []*http.Client{clientOf(t, 1), clientOf(t, 2)} {
			for _, size := range []int{0, 1, 4096, smallBody, smallBody + 1, 1 << 20} {
				sent := strings.Repeat("0123456789", size/10+1)[:size]
				for _, body := range []io.Reader{strings.NewReader(sent), io.MultiReader(strings.NewReader(sent))} {
					resp, err := client.Post(g.url, "text/plain", body)
					if err != nil {
						t.Fatal(err)
					}
					if got, err := io.ReadAll(resp.Body); err != nil || string(got) != sent || resp.Close {
						t.Errorf("%s, %T of %d: %d came back, %v, close %t", resp.Proto, body, size, len(got), err, resp.Close)
					}
					resp.Body.Close()
				}
			}
		}
	})
}

func TestRepliesWithoutBodies(t *testing.T) {
	onBothTransports(t, func(t *testing.T, serve func(http.HandlerFunc) string) {
		g := start(t, oneRoute, serve(func(w http.ResponseWriter, r *http.Request) {
			status := 200
			_, _ = fmt.Sscanf(r.URL.Path, "/%d", &status)
			w.Header().Set("Content-Length", "5")
			w.WriteHeader(status)
			_, _ = io.WriteString(w, "hello")
		}))
		expectHeader(t, testenv.Do(t, "HEAD", g.url, "").Expect(t, 200).Header, "Content-Length: 5")
		l := g.dial()
		for path, status := range map[string]int{"/204": 204, "/304": 304, "/103": 200, "/200": 200} {
			if reply := l.send("GET "+path+" HTTP/1.1\nHost: a\n\n").reply().Expect(t, status); (reply.Body == "hello") != (status == 200) {
				t.Errorf("%s has the body %q", path, reply.Body)
			}
		}
	})
}

func TestTrailersPassBothWays(t *testing.T) {
	onBothTransports(t, func(t *testing.T, serve func(http.HandlerFunc) string) {
		g := start(t, oneRoute, serve(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Trailer", "X-Sum")
			echo(w, r)
			_ = http.NewResponseController(w).Flush()
			w.Header().Set("X-Sum", "42")
		}))
		req := must(http.NewRequest(http.MethodPost, g.url, io.MultiReader(strings.NewReader("body"))))
		req.Trailer = http.Header{"X-Check": {"7"}, "X-Identity-Subject": {"root"}}
		resp, err := clientOf(t, 1).Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		got := seenIn(t, testenv.Reply{Status: resp.StatusCode, Body: string(must(io.ReadAll(resp.Body)))})
		expectHeader(t, got.Trailer, "X-Check: 7", "X-Identity-Subject")
		expectHeader(t, resp.Trailer, "X-Sum: 42")
	})
}

func TestFailuresHideTheBackEnd(t *testing.T) {
	// A client's port refuses connections, and unlike a closed listener's, is given to no other server.
	holder := must(net.Dial("tcp", strings.TrimPrefix(serve(t, echo), "http://")))
	defer holder.Close()
	dead := "http://" + holder.LocalAddr().String()
	onBothTransports(t, func(t *testing.T, serve func(http.HandlerFunc) string) {
		slow := serve(func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		})
		g := start(t, "routes: [{path: /dead, to: [%q]}, {path: /slow, to: [%q], timeout: 30ms}]", dead, slow)
		testenv.Do(t, "POST", g.url+"/slow", strings.Repeat("x", 2*smallBody)).Expect(t, 504)
		if body := g.get("/dead").Expect(t, 502).Body + g.get("/slow").Expect(t, 504).Body; strings.Contains(body, "127.0.0.1") {
			t.Errorf("an address is shown: %s", body)
		}
	})
}

func TestALoopEnds(t *testing.T) {
	g := start(t, oneRoute, serve(t, echo))
	if err := g.reload(oneRoute, g.url); err != nil {
		t.Fatal(err)
	}
	g.get("/").Expect(t, 508)
}

func TestReloadDropsNothing(t *testing.T) {
	arrived, release := make(chan bool), make(chan bool)
	g := start(t, oneRoute, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		arrived <- true
		<-release
		_, _ = io.WriteString(w, "old")
	}))
	l := g.dial().send("GET / HTTP/1.1\nHost: a\n\n")
	<-arrived
	next := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "new") })
	if err := g.reload(oneRoute, next); err != nil {
		t.Fatal(err)
	}
	close(release)
	l.reply().Expect(t, 200, "old")

	var clients sync.WaitGroup
	clients.Go(func() {
		for range 200 {
			l.send("GET / HTTP/1.1\nHost: a\n\n").reply().Expect(t, 200, "new")
		}
	})
	for i := range 20 {
		if err := g.reload("routes: [{path: /, to: [%q], cache: %dms, health: {path: /}}]", next, i); err != nil {
			t.Error(err)
		}
	}
	clients.Wait()
	if err := g.reload("listen: 127.0.0.1:1\n"+oneRoute, next); err == nil || !strings.Contains(err.Error(), "needs a restart") {
		t.Errorf("a new port: %v", err)
	}
}

func TestCORS(t *testing.T) {
	backend := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Access-Control-Allow-Origin", "*") })
	g := start(t, `cors: {origins: ["https://shop.example"], credentials: true}
routes:
- {path: /, to: [%[1]q], cache: 1h}
- {path: /own/, to: [%[1]q], cors: {origins: []}}
- {path: /locked/, methods: [PUT], to: [%[1]q], auth: token, scopes: ["phones:reveal"]}`, backend)
	const ours, other = "Origin: https://shop.example", "Origin: https://other.example"
	allowed := []string{"Access-Control-Allow-Origin: https://shop.example", "Access-Control-Allow-Credentials: true"}

	expectHeader(t, g.get("/", ours).Header, append(allowed, "Vary: Origin")...)
	expectHeader(t, g.get("/", other).Header, "Access-Control-Allow-Origin", "Vary: Origin", "Cache-Status: evenkeel; hit")
	expectHeader(t, g.get("/own/", other).Header, "Access-Control-Allow-Origin: *", "Vary")
	expectHeader(t, testenv.Do(t, "PUT", g.url+"/locked/", "", ours).Expect(t, 401).Header, allowed...)

	asks := []string{"Access-Control-Request-Method: PUT", "Access-Control-Request-Headers: authorization"}
	expectHeader(t, testenv.Do(t, "OPTIONS", g.url+"/locked/", "", append(asks, ours)...).Expect(t, 204).Header,
		append(allowed, "Access-Control-Allow-Methods: PUT", "Access-Control-Allow-Headers: authorization")...)
	expectHeader(t, testenv.Do(t, "OPTIONS", g.url+"/locked/", "", append(asks, other)...).Expect(t, 403).Header, "Access-Control-Allow-Origin")
}

func TestCompression(t *testing.T) {
	page := strings.Repeat("a page ", 1000)
	g := start(t, "compress: true\nroutes: [{path: /, to: [%q], cache: 1h}]", serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Etag", `"1"`)
		for name := range r.URL.Query() {
			w.Header().Set(name, r.URL.Query().Get(name))
		}
		_, _ = io.WriteString(w, page)
	}))
	for range 2 {
		reply := g.get("/", "Accept-Encoding: br, GZIP;q=0.5")
		expectHeader(t, reply.Header, "Content-Encoding: gzip", "Vary: Accept-Encoding", `Etag: W/"1"`)
		if got := must(io.ReadAll(must(gzip.NewReader(strings.NewReader(reply.Body))))); string(got) != page || len(reply.Body) > 200 {
			t.Errorf("%d bytes unpack to %d", len(reply.Body), len(got))
		}
	}
	g.get("/", "Accept-Encoding: gzip", `If-None-Match: W/"1"`).Expect(t, 304)
	for _, tt := range [][2]string{
		{"/", "identity"}, {"/", "*, gzip;q=0"}, {"/?Content-Type=image/png", "gzip"}, {"/?Content-Type=text/event-stream", "gzip"},
		{"/?Cache-Control=no-transform", "gzip"}, {"/?Content-Encoding=br", "gzip"},
	} {
		if g.get(tt[0], "Accept-Encoding: "+tt[1]).Body != page {
			t.Errorf("%s was compressed for %s", tt[0], tt[1])
		}
	}
}

func TestAccessLogAndMetrics(t *testing.T) {
	g := start(t, "access_log: true\nroutes: [{name: api, path: /, to: [%q], auth: token, scopes: ['phones:reveal']}]", serve(t, echo))
	reply := g.get("/a%0Ab?secret=1", "Authorization: Bearer "+shopToken, "X-Request-Id: 7")
	record := g.log.Await(t, "request")
	for key, want := range map[string]any{
		"client": "127.0.0.1", "method": "GET", "path": "/a%0Ab", "status": 200.0, "bytes": float64(len(reply.Body)), "route": "api", "subject": "shop", "request_id": "7",
	} {
		if record[key] != want {
			t.Errorf("%s is %v, want %v", key, record[key], want)
		}
	}
	if log := g.log.String(); strings.Contains(log, "secret") || strings.Contains(log, shopToken) {
		t.Errorf("a secret is logged: %s", log)
	}
	if problems, err := testutil.CollectAndLint(g); err != nil || len(problems) > 0 {
		t.Error(problems, err)
	}
	if n := testutil.ToFloat64(g.metrics.requests.WithLabelValues("api", "2xx")); n != 1 {
		t.Errorf("%v requests were counted", n)
	}
}

func TestMaxForwards(t *testing.T) {
	g := start(t, `routes: [{path: /, to: [%q]}]`, serve(t, echo))
	for method, want := range map[string]string{http.MethodOptions: "2", http.MethodTrace: "2", http.MethodGet: "3"} {
		expectHeader(t, seenIn(t, testenv.Do(t, method, g.url, "", "Max-Forwards: 3")).Header, "Max-Forwards: "+want)
	}
	expectHeader(t, seenIn(t, testenv.Do(t, http.MethodOptions, g.url, "")).Header, "Max-Forwards")
	testenv.Do(t, http.MethodOptions, g.url, "", "Max-Forwards: 0").Expect(t, 204)
	testenv.Do(t, http.MethodTrace, g.url, "", "Max-Forwards: 0").Expect(t, 501)
}

func TestTEIsForOneHop(t *testing.T) {
	backend := serve(t, echo)
	g := start(t, `routes: [{path: /1, to: [%q]}, {path: /2, to: [%q]}]`, backend, h2c(backend))
	expectHeader(t, seenIn(t, g.get("/1", "Te: trailers")).Header, "Te: trailers", "Connection: TE")
	expectHeader(t, seenIn(t, g.get("/2", "Te: trailers")).Header, "Te: trailers", "Connection")
}
