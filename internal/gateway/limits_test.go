package gateway

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestSizesAreLimited(t *testing.T) {
	g := start(t, "limits: {body_size: 100KiB}\n"+oneRoute, serve(t, echo))
	g.get("/", "Cookie: "+strings.Repeat("x", 30<<10)).Expect(t, 200)
	g.dial().send("GET / HTTP/1.1\nHost: a\nCookie: "+strings.Repeat("x", 40<<10)+"\n\n").reply().Expect(t, 431)
	g.dial().send("POST / HTTP/1.1\nHost: a\nContent-Length: 102401\n\n").reply().Expect(t, 413, "102400 bytes")
	g.dial().send("POST / HTTP/1.1\nHost: a\nTransfer-Encoding: chunked\n\n19001\n"+strings.Repeat("x", 0x19001)+"\n0\n\n").reply().Expect(t, 413)
	g.dial().send("POST / HTTP/1.1\nHost: a\nTransfer-Encoding: chunked\n\nnonsense\n").reply().Expect(t, 400)
}

func TestSlowSendersAreCutOff(t *testing.T) {
	g := start(t, "limits: {header_timeout: 500ms, idle_timeout: 50ms, stall_timeout: 300ms}\n"+oneRoute, serve(t, echo))
	head := g.dial().send("GET / HTTP/1.1\nHost:")
	idle := g.dial().send("GET / HTTP/1.1\nHost: a\n\n")
	small := g.dial().send("POST / HTTP/1.1\nHost: a\nContent-Length: 10\n\nx")
	large := g.dial().send("POST / HTTP/1.1\nHost: a\nContent-Length: 100000\n\nx")
	unwanted := g.dial().send("POST /.. HTTP/1.1\nHost: a\nContent-Length: 10\n\nx")
	trickle := g.dial().send("POST / HTTP/1.1\nHost: a\nContent-Length: 60000\n\n")
	go func() {
		for err := error(nil); err == nil; time.Sleep(50 * time.Millisecond) {
			_, err = io.WriteString(trickle, "x")
		}
	}()
	for _, l := range []*line{small, large, trickle} {
		l.reply().Expect(t, 408)
	}
	for _, l := range []*line{head, idle, small, large, unwanted, trickle} {
		l.expectClosed()
	}
}

func TestSlowReadersAreCutOff(t *testing.T) {
	cut := make(chan bool)
	g := start(t, "limits: {stall_timeout: 200ms}\n"+oneRoute, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 64<<10))
		}
		cut <- true
	}))
	for major := 1; major <= 2; major++ {
		client := clientOf(t, major)
		client.Timeout = 0
		resp, err := client.Get(g.url)
		if err != nil {
			t.Fatal(err)
		}
		<-cut
		resp.Body.Close()
	}
}

func TestAFloodOfConnectionsKeepsNobodyOut(t *testing.T) {
	arrived, release := make(chan bool), make(chan bool)
	g := start(t, "limits: {connections: 4}\n"+oneRoute, serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			arrived <- true
			<-release
		}
	}))
	busy := func() *line {
		defer func() { <-arrived }()
		return g.dial().send("GET /slow HTTP/1.1\nHost: a\n\n")
	}
	served := []*line{busy()}
	for range 50 {
		g.dial().send("GET / HT")
	}
	g.get("/").Expect(t, 200)
	if n := g.door.count(); n > 4 {
		t.Errorf("%d connections are open", n)
	}

	served = append(served, busy(), busy(), busy())
	g.dial().expectClosed()
	close(release)
	for _, l := range served {
		l.reply().Expect(t, 200)
	}
}

func TestOneClientCannotTakeEveryConnection(t *testing.T) {
	g := start(t, "limits: {connections_per_client: 2}\ntrusted_proxies: [192.0.2.9]\n"+oneRoute, serve(t, echo))
	for peers, want := range map[string]int{
		"192.0.2.1 192.0.2.1 192.0.2.1 192.0.2.2": 3, "2001:db8::1 2001:db8::2 2001:db8::3": 2,
		"192.0.2.9 192.0.2.9 192.0.2.9": 3, "127.0.0.1 127.0.0.1 127.0.0.1": 3,
	} {
		var in []*conn
		for peer := range strings.FieldsSeq(peers) {
			socket, _ := net.Pipe()
			if c := (&conn{Conn: socket, door: g.door, peer: netip.MustParseAddr(peer)}); g.door.admit(c) == nil {
				in = append(in, c)
			}
		}
		for _, c := range in {
			c.Close()
		}
		if len(in) != want || len(g.door.byClient) > 0 {
			t.Errorf("of %s, %d came in, want %d; left: %v", peers, len(in), want, g.door.byClient)
		}
	}
}

func TestOneClientCannotTakeMoreByHTTP2(t *testing.T) {
	arrived, release := make(chan bool, 3), make(chan bool)
	g := start(t, "limits: {connections_per_client: 2}\n"+oneRoute, serve(t, func(http.ResponseWriter, *http.Request) {
		arrived <- true
		<-release
	}))
	statuses := make(chan int)
	request := func() {
		ctx := withConn(t.Context(), &conn{door: g.door, peer: netip.MustParseAddr("192.0.2.1")})
		w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil)
		r.ProtoMajor = 2
		g.serve(w, r)
		statuses <- w.Code
	}
	for range 2 {
		go request()
		<-arrived
	}
	go request()
	refused := <-statuses
	close(release)
	first, second := <-statuses, <-statuses
	go request()
	if got := [4]int{refused, first, second, <-statuses}; got != [4]int{429, 200, 200, 200} {
		t.Error(got)
	}
}

func TestRates(t *testing.T) {
	const routes = `jwt: {secret: %q}
routes:
- {path: /, to: [%[2]q], rate: 2/h}
- {path: /token/, to: [%[2]q], rate: 1/h, auth: jwt, guests: true}
- {path: /client/, to: [%[2]q], rate: 1/h, auth: jwt, rate_by: client}
- {path: /claim/, to: [%[2]q], rate: 1/h, auth: jwt, rate_by: "claim:shop"}`
	backend := serve(t, echo)
	g := start(t, routes, jwtSecret, backend)
	expectHeader(t, g.get("/").Expect(t, 200).Header, `Ratelimit: "default";r=1;t=1800`, `Ratelimit-Policy: "default";q=2;w=3600`, "Ratelimit-Remaining: 1", "Ratelimit-Limit: 2")
	g.get("/").Expect(t, 200)
	if err := g.reload(routes, jwtSecret, backend); err != nil {
		t.Fatal(err)
	}
	if refusal := g.get("/", "X-Forwarded-For: 192.0.2.1").Expect(t, 429); refusal.Header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}

	ann, bob, eve := bearer("sub", "ann", "shop", 1), bearer("sub", "bob", "shop", 1), bearer("sub", "eve", "shop", 2)
	for _, tt := range []struct {
		path, header string
		status       int
	}{
		{"/token/", ann, 200}, {"/token/", bob, 200}, {"/token/", ann, 429}, {"/token/", "A: guest", 200}, {"/token/", "Authorization: Bearer new", 429},
		{"/client/", ann, 200}, {"/client/", bob, 429},
		{"/claim/", ann, 200}, {"/claim/", bob, 429}, {"/claim/", eve, 200},
	} {
		testenv.Get(t, g.url+tt.path, tt.header).Expect(t, tt.status)
	}
}
