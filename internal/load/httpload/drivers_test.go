package httpload

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/load/tape"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.SeedProperties(100)
	goleak.VerifyTestMain(m)
}

// A driver is one way to reach a server. All must give the same results.
type driver struct{ portable, tls, http2 bool }

func eachDriver(t *testing.T, test func(*testing.T, driver)) {
	for name, d := range map[string]driver{
		"default": {}, "portable": {portable: true}, "TLS": {tls: true}, "h2c": {http2: true}, "h2": {tls: true, http2: true},
	} {
		t.Run(name, func(t *testing.T) { test(t, d) })
	}
}

type testServer struct {
	*httptest.Server
	Options
	opened atomic.Int64 // connections
}

func (d driver) serve(t *testing.T, handler http.HandlerFunc) *testServer {
	s := &testServer{Server: httptest.NewUnstartedServer(handler), Options: Options{HTTP2: d.http2, portable: d.portable}}
	s.EnableHTTP2, s.Config.ErrorLog, s.Config.Protocols = d.http2, log.New(io.Discard, "", 0), new(http.Protocols)
	s.Config.Protocols.SetHTTP1(true)
	s.Config.Protocols.SetHTTP2(d.http2)
	s.Config.Protocols.SetUnencryptedHTTP2(d.http2)
	s.Config.HTTP2 = &http.HTTP2Config{MaxConcurrentStreams: 100}
	s.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.opened.Add(1)
		}
	}
	if d.tls {
		s.StartTLS()
		s.Options.TLS = &tls.Config{RootCAs: x509.NewCertPool()}
		s.Options.TLS.RootCAs.AddCert(s.Certificate())
	} else {
		s.Start()
	}
	t.Cleanup(s.Close)
	s.Options.URL = s.Server.URL
	return s
}

func open(t *testing.T, options Options) *Service {
	t.Helper()
	service, err := Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(service.Close)
	return service
}

func run(t *testing.T, service *Service, plan load.Plan) *load.Result {
	t.Helper()
	plan.Timeout = cmp.Or(plan.Timeout, time.Minute)
	r, err := load.Run(t.Context(), service.Target, plan)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func inTurn(n int64) load.Plan { return load.Plan{Clients: 1, Requests: n} }

func wantErrors(t *testing.T, r *load.Result, want map[load.Cause]int64) {
	t.Helper()
	if !maps.Equal(r.Errors, want) {
		t.Errorf("got errors %v %v, want %v", r.Errors, r.ErrorExamples, want)
	}
}

func paths(targets ...string) (requests []tape.Request) {
	for _, target := range targets {
		requests = append(requests, tape.Request{Target: target})
	}
	return requests
}

func TestRequestsArriveAsWritten(t *testing.T) {
	large := strings.Repeat("0123456789", 800_000) // more than a socket takes at once
	eachDriver(t, func(t *testing.T, d driver) {
		var mu sync.Mutex
		var got []string
		s := d.serve(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			user, password, _ := r.BasicAuth()
			if (r.ProtoMajor == 2) != d.http2 || (r.TLS != nil) != d.tls || !strings.HasPrefix(r.Host, "127.0.0.1:") || user+":"+password != "ann:pw" {
				t.Errorf("got %s for %s, as %s", r.Proto, r.Host, user)
			}
			mu.Lock()
			defer mu.Unlock()
			got = append(got, fmt.Sprint(r.Method, " ", r.RequestURI, " ", r.Header["X-A"], r.Header["Content-Type"], " ", strings.Replace(string(body), large, "large", 1)))
			fmt.Fprint(w, "hello")
		})
		s.Options.URL = strings.Replace(s.Options.URL, "://", "://ann:pw@", 1)
		s.Header = []tape.Header{{Name: "X-A", Value: "given {{seq}}"}}
		s.Tape = []tape.Request{
			{Target: "/a%2Fb?c=%20|", Header: []tape.Header{{Name: "host", Value: "shop.example"}, {Name: "x-a", Value: "taped"}, {Name: "Content-Length", Value: "7"}}},
			{Target: "//shop.example/{{random 5 5}}", Method: "HEAD"},
			{Target: "/c", Body: `{"n":{{seq}},"t":"{{name}}"}`},
			{Target: "/d", Method: "PUT", Body: large},
		}
		r := run(t, open(t, s.Options), inTurn(4))
		want := []string{
			"GET /a%2Fb?c=%20| [given 0] [] ", "HEAD //shop.example/5 [given 1] [] ",
			`POST /c [given 2] [application/json] {"n":2,"t":"{{name}}"}`, "PUT /d [given 3] [] large",
		}
		mu.Lock() // the race detector sees no order in raw system calls
		defer mu.Unlock()
		if !slices.Equal(got, want) || r.OK != 4 || r.Bytes != 15 || s.opened.Load() != 1 {
			t.Errorf("got %.100q and %d bytes, on %d connections: %v", got, r.Bytes, s.opened.Load(), r.Err())
		}
	})
}

func TestChecks(t *testing.T) {
	eachDriver(t, func(t *testing.T, d driver) {
		s := d.serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", "/never")
			w.WriteHeader(map[string]int{"/ok": 200, "/moved": 302, "/missing": 404, "/busy": 503}[r.URL.Path])
			for piece := range strings.SplitSeq(r.URL.RawQuery, ",") {
				fmt.Fprint(w, piece)
				_ = http.NewResponseController(w).Flush()
			}
		})
		s.Tape = paths("/ok?ne,ed,le", "/ok?hay", "/ok?needle,err,or", "/moved", "/missing?needle", "/busy")
		r := run(t, open(t, s.Options), inTurn(6))
		wantErrors(t, r, map[load.Cause]int64{"status_404": 1, "status_503": 1})
		if !maps.Equal(r.Status, map[int]int64{200: 3, 302: 1, 404: 1, 503: 1}) || len(r.Routes) != 4 || r.Routes[0].Name != "GET /ok" {
			t.Errorf("got statuses %v, on %d routes", r.Status, len(r.Routes))
		}
		s.Checks = Checks{Statuses: &Statuses{200: true, 404: true}, BodyHas: []byte("needle"), BodyLacks: []byte("error")}
		wantErrors(t, run(t, open(t, s.Options), inTurn(6)), map[load.Cause]int64{wrongBody: 2, "status_302": 1, "status_503": 1})
	})
}

func TestOpenTestSendsEachRequestOnce(t *testing.T) {
	eachDriver(t, func(t *testing.T, d driver) {
		n := int64(20)
		if d.http2 {
			n = 150 // more than one connection carries
		}
		var arrived atomic.Int64
		all := make(chan struct{})
		s := d.serve(t, func(_ http.ResponseWriter, r *http.Request) {
			if arrived.Add(1) == n {
				close(all)
			}
			select { // none is answered until all are sent
			case <-all:
			case <-r.Context().Done():
			}
		})
		r := run(t, open(t, s.Options), load.Plan{Rate: load.Steady(2000, time.Minute), Requests: n, Threads: 2})
		if r.OK != n || arrived.Load() != n {
			t.Errorf("%d arrived: %v", arrived.Load(), r.Err())
		}
	})
}

func TestNoKeepAlive(t *testing.T) {
	eachDriver(t, func(t *testing.T, d driver) {
		s := d.serve(t, func(http.ResponseWriter, *http.Request) {})
		s.NoKeepAlive = true
		if r := run(t, open(t, s.Options), inTurn(5)); r.OK != 5 || s.opened.Load() != 5 {
			t.Errorf("%d connections: %v", s.opened.Load(), r.Err())
		}
	})
}

func TestBrokenRequestsAreNotRetried(t *testing.T) {
	eachDriver(t, func(t *testing.T, d driver) {
		var arrived atomic.Int64
		s := d.serve(t, func(http.ResponseWriter, *http.Request) {
			if arrived.Add(1)%2 == 0 {
				panic(http.ErrAbortHandler)
			}
		})
		cause := closed
		if d.http2 {
			cause = "stream_reset"
		}
		wantErrors(t, run(t, open(t, s.Options), inTurn(6)), map[load.Cause]int64{cause: 3})
		if arrived.Load() != 6 {
			t.Errorf("%d requests arrived", arrived.Load())
		}
	})
}

func TestRepliesThatNeverEnd(t *testing.T) {
	eachDriver(t, func(t *testing.T, d driver) {
		s := d.serve(t, func(w http.ResponseWriter, r *http.Request) {
			for piece := make([]byte, 8192); r.URL.Path == "/endless" && r.Context().Err() == nil; {
				_, _ = w.Write(piece)
			}
			<-r.Context().Done()
		})
		r := run(t, open(t, s.Options), load.Plan{Clients: 2, Requests: 4, Timeout: 40 * time.Millisecond})
		if wantErrors(t, r, map[load.Cause]int64{load.Timeout: 4}); r.Latency.P50 < 40 {
			t.Errorf("timeouts counted as %v ms", r.Latency.P50)
		}
		s.Tape, s.MaxBody = paths("/endless"), 1<<20
		wantErrors(t, run(t, open(t, s.Options), inTurn(2)), map[load.Cause]int64{tooLarge.Cause: 2})
	})
}

func TestInterrupt(t *testing.T) {
	eachDriver(t, func(t *testing.T, d driver) {
		t.Parallel()
		ctx, interrupt := context.WithCancel(t.Context())
		s := d.serve(t, func(_ http.ResponseWriter, r *http.Request) {
			interrupt()
			<-r.Context().Done()
		})
		r, err := load.Run(ctx, open(t, s.Options).Target, load.Plan{Clients: 1, Duration: time.Hour, Timeout: time.Hour})
		if err != nil {
			t.Fatal(err)
		}
		wantErrors(t, r, map[load.Cause]int64{load.Interrupted: 1})
	})
}

func TestDeadTarget(t *testing.T) {
	eachDriver(t, func(t *testing.T, d driver) {
		s := d.serve(t, nil)
		s.Close()
		wantErrors(t, run(t, open(t, s.Options), inTurn(3)), map[load.Cause]int64{refused: 3})
	})
}

func TestTriesEachAddress(t *testing.T) {
	dead := driver{}.serve(t, nil)
	eachDriver(t, func(t *testing.T, d driver) {
		s := d.serve(t, func(http.ResponseWriter, *http.Request) {})
		dead.Close()
		base, _ := ParseURL(s.Options.URL)
		script, _ := newScript(base, &s.Options)
		c := &client{script: script, checks: &Checks{}, dialer: newDialer(t.Context(), base, &s.Options)}
		c.dialer.addresses = slices.Insert(c.dialer.addresses, 0, dead.Listener.Addr().(*net.TCPAddr).AddrPort())
		service := c.service(&s.Options)
		defer service.Close()
		if r := run(t, service, inTurn(2)); r.OK != 2 || c.dialer.working.Load() != 1 {
			t.Errorf("on address %d: %v", c.dialer.working.Load(), r.Err())
		}
	})
}

func TestTLSIsChecked(t *testing.T) {
	s := driver{tls: true}.serve(t, nil)
	s.HTTP2 = true // which this server does not speak
	wantErrors(t, run(t, open(t, s.Options), inTurn(1)), map[load.Cause]int64{badTLS: 1})
	s.HTTP2, s.Options.TLS = false, nil
	r := run(t, open(t, s.Options), inTurn(1))
	if !strings.Contains(r.ErrorExamples[badTLS], "certificate") {
		t.Errorf("got %v", r.Err())
	}
}

func TestRawReplies(t *testing.T) {
	for reply, want := range map[string]map[load.Cause]int64{
		"HTTP/1.0 200 OK\r\n\r\nuntil it closes":          {},
		"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ncut": {closed: 3},
		"220 mail.example ready\r\n":                      {badReply: 3},
		"":                                                {reset: 3},
	} {
		for _, portable := range []bool{false, true} {
			s := driver{portable: portable}.serve(t, func(w http.ResponseWriter, _ *http.Request) {
				conn, _, _ := http.NewResponseController(w).Hijack()
				defer conn.Close()
				if fmt.Fprint(conn, reply); reply == "" {
					_ = conn.(*net.TCPConn).SetLinger(0)
				}
			})
			wantErrors(t, run(t, open(t, s.Options), inTurn(3)), want)
		}
	}
}
