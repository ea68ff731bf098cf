package gateway

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func flush(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}

func (g *rig) slotsInUse() int { return g.current.Load().fleet.Statuses()[0].Shed.InFlight }

// Each line is sent only once the one before has come back, so any buffering would hang.
func TestBodiesStreamBothWaysAtOnce(t *testing.T) {
	onBothTransports(t, func(t *testing.T, serve func(http.HandlerFunc) string) {
		g := start(t, "compress: true\nroutes: [{path: /, to: [%q], cache: 1s}]", serve(func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).EnableFullDuplex()
			flush(w, "")
			for lines := bufio.NewScanner(r.Body); lines.Scan(); {
				flush(w, lines.Text()+"\n")
			}
		}))
		for major := 1; major <= 2; major++ {
			body, up := io.Pipe()
			resp, err := clientOf(t, major).Post(g.url, "text/plain", body)
			if err != nil {
				t.Fatal(err)
			}
			down := bufio.NewReader(resp.Body)
			for i := range 3 {
				fmt.Fprintln(up, i)
				if got, err := down.ReadString('\n'); got != fmt.Sprintln(i) {
					t.Fatalf("HTTP/%d: line %d is %q, %v", major, i, got, err)
				}
			}
			if n := g.slotsInUse(); n != 0 {
				t.Errorf("the stream holds %d slots", n)
			}
			up.Close()
			if rest, err := io.ReadAll(down); len(rest) > 0 || err != nil {
				t.Errorf("HTTP/%d ends with %q, %v", major, rest, err)
			}
			resp.Body.Close()
		}
	})
}

func TestStreamsOutliveTheTimeoutButNotTheirClient(t *testing.T) {
	for _, contentType := range []string{"text/event-stream", "application/x-ndjson"} {
		onBothTransports(t, func(t *testing.T, serve func(http.HandlerFunc) string) {
			t.Parallel()
			events, gone := make(chan string), make(chan bool)
			g := start(t, "routes: [{path: /, to: [%q], cache: 1h, timeout: 1s}]", serve(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Content-Type", contentType)
				for flush(w, ""); ; {
					select {
					case event := <-events:
						flush(w, event)
					case <-r.Context().Done():
						close(gone)
						return
					}
				}
			}))
			resp, err := clientOf(t, 1).Get(g.url)
			if err != nil {
				t.Fatal(err)
			}
			for _, pause := range []time.Duration{0, 1100 * time.Millisecond} {
				time.Sleep(pause)
				events <- "data: 1\n"
				if got, err := bufio.NewReader(resp.Body).ReadString('\n'); got != "data: 1\n" {
					t.Fatalf("after %v: %q, %v", pause, got, err)
				}
			}
			resp.Body.Close()
			<-gone
		})
	}
}

func TestAClientThatLeavesCancelsTheCall(t *testing.T) {
	onBothTransports(t, func(t *testing.T, serve func(http.HandlerFunc) string) {
		arrived, gone := make(chan bool), make(chan bool)
		g := start(t, "routes: [{path: /, to: [%[1]q], timeout: 1h}, {path: /cached, to: [%[1]q], timeout: 1h, cache: 1s}]", serve(func(_ http.ResponseWriter, r *http.Request) {
			arrived <- true
			<-r.Context().Done()
			gone <- true
		}))
		for _, path := range []string{"/", "/cached"} {
			l := g.dial().send("GET " + path + " HTTP/1.1\nHost: a\n\n")
			<-arrived
			l.Close()
			<-gone
		}
	})
}

func TestACutReplyIsNeverWhole(t *testing.T) {
	onBothTransports(t, func(t *testing.T, serve func(http.HandlerFunc) string) {
		backend := serve(func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/plain")
			if r.URL.Query().Has("sized") {
				w.Header().Set("Content-Length", "9000")
			}
			flush(w, strings.Repeat("x", 2000))
			panic(http.ErrAbortHandler)
		})
		g := start(t, "routes: [{path: /, to: [%[1]q]}, {path: /gzip, to: [%[1]q], compress: true}, {path: /cached, to: [%[1]q], cache: 1h}]", backend)
		for _, path := range []string{"/", "/?sized", "/gzip", "/gzip?sized", "/cached", "/cached?sized"} {
			for major := 1; major <= 2; major++ {
				req := must(http.NewRequest(http.MethodGet, g.url+path, nil))
				req.Header.Set("Accept-Encoding", "gzip")
				if resp, err := clientOf(t, major).Do(req); err == nil {
					if _, err = io.ReadAll(resp.Body); err == nil && resp.StatusCode != http.StatusBadGateway {
						t.Errorf("%s is a whole %d over HTTP/%d", path, resp.StatusCode, major)
					}
					resp.Body.Close()
				}
			}
		}
		if got, err := io.ReadAll(g.dial().send("GET / HTTP/1.0\n\n")); err == nil && !strings.HasPrefix(string(got), "HTTP/1.0 502") {
			t.Errorf("HTTP/1.0 sees a clean end after %.40q", got)
		}
	})
}

func TestACutUploadIsNeverWhole(t *testing.T) {
	onBothTransports(t, func(t *testing.T, serve func(http.HandlerFunc) string) {
		began, ended := make(chan bool), make(chan error)
		g := start(t, oneRoute, serve(func(_ http.ResponseWriter, r *http.Request) {
			began <- true
			_, err := io.ReadAll(r.Body)
			ended <- err
		}))
		for _, framing := range []string{"Transfer-Encoding: chunked\n\n4\npart\n", "Content-Length: 100000\n\npart"} {
			l := g.dial().send("POST / HTTP/1.1\nHost: a\n" + framing)
			<-began
			testenv.Eventually(t, "a slow upload to give up its slot", func() bool { return g.slotsInUse() == 0 })
			if l.Close(); <-ended == nil {
				t.Errorf("the back end saw a whole body after %q", framing)
			}
		}
	})
}

// The rest of the body must not be taken for another request.
func TestAnEarlyReplyEndsTheConnection(t *testing.T) {
	onBothTransports(t, func(t *testing.T, serve func(http.HandlerFunc) string) {
		g := start(t, oneRoute, serve(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/" {
				t.Errorf("%s was asked for", r.URL)
			}
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		}))
		l := g.dial().send("POST / HTTP/1.1\nHost: a\nContent-Length: 10000000\n\nstart")
		l.reply().Expect(t, 413)
		l.send("GET /inner HTTP/1.1\nHost: a\n\n").expectClosed()
	})
}

func echoSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{"chat"}})
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	for conn.SetReadLimit(-1); ; {
		kind, data, err := conn.Read(context.Background())
		if err != nil || conn.Write(context.Background(), kind, data) != nil {
			return
		}
	}
}

func dialSocket(t *testing.T, url string, client *http.Client) *websocket.Conn {
	t.Helper()
	conn, _, err := websocket.Dial(t.Context(), url, &websocket.DialOptions{Subprotocols: []string{"chat"}, HTTPClient: client}) //nolint:bodyclose // the library's
	if err != nil || conn.Subprotocol() != "chat" {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.CloseNow() })
	conn.SetReadLimit(-1)
	return conn
}

func expectEcho(t *testing.T, conn *websocket.Conn, text string) {
	t.Helper()
	err := conn.Write(t.Context(), websocket.MessageText, []byte(text))
	if _, got, readErr := conn.Read(t.Context()); string(got) != text {
		t.Fatalf("%d of %d bytes came back: %v, %v", len(got), len(text), err, readErr)
	}
}

func TestWebSocket(t *testing.T) {
	backend := serve(t, echoSocket)
	const routes = "routes: [{path: /, to: [%[1]q], cache: 1s}, {path: /brief, to: [%[1]q], stream_timeout: 20ms}]"
	g := start(t, routes, backend)
	conn := dialSocket(t, g.url, nil)
	expectEcho(t, conn, "hello")
	if err := g.reload(routes, backend); err != nil || g.slotsInUse() != 0 {
		t.Fatal(err, g.slotsInUse())
	}
	expectEcho(t, conn, strings.Repeat("x", 200_000))
	if _, _, err := dialSocket(t, g.url+"/brief", nil).Read(t.Context()); err == nil {
		t.Error("a silent socket stays open")
	}
}

func TestGRPC(t *testing.T) {
	ln, server, states := must(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer(), health.NewServer()
	grpc_health_v1.RegisterHealthServer(server, states)
	go func() { _ = server.Serve(ln) }()
	t.Cleanup(server.Stop)
	g := start(t, "compress: true\nroutes: [{path: /grpc.health.v1.Health/, to: ['h2c://%s']}]", ln.Addr())
	conn := must(grpc.NewClient("passthrough:///"+g.door.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials())))
	defer conn.Close()
	client := grpc_health_v1.NewHealthClient(conn)

	if reply, err := client.Check(t.Context(), &grpc_health_v1.HealthCheckRequest{}); reply.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		t.Error(reply, err)
	}
	if _, err := client.Check(t.Context(), &grpc_health_v1.HealthCheckRequest{Service: "other"}); status.Code(err) != codes.NotFound {
		t.Errorf("a reply of only trailers: %v", err)
	}
	watch := must(client.Watch(t.Context(), &grpc_health_v1.HealthCheckRequest{}))
	must(watch.Recv())
	states.Shutdown()
	if reply, err := watch.Recv(); reply.GetStatus() != grpc_health_v1.HealthCheckResponse_NOT_SERVING {
		t.Error(reply, err)
	}
}

func TestDrainFinishesRequestsAndEndsStreams(t *testing.T) {
	arrived, release := make(chan bool), make(chan bool)
	g := start(t, oneRoute, serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/socket":
			echoSocket(w, r)
		case "/events":
			w.Header().Set("Content-Type", "text/event-stream")
			flush(w, ": open\n")
			<-r.Context().Done()
		default:
			arrived <- true
			<-release
		}
	}))
	socket, slow := dialSocket(t, g.url+"/socket", nil), g.dial().send("GET / HTTP/1.1\nHost: a\n\n")
	streams := []*http.Response{must(clientOf(t, 1).Get(g.url + "/events")), must(clientOf(t, 2).Get(g.url + "/events"))} //nolint:bodyclose // below
	<-arrived
	drained := make(chan error)
	go func() { drained <- g.Shutdown(t.Context()) }()
	for _, stream := range streams {
		if _, err := io.ReadAll(stream.Body); err == nil || strings.Contains(err.Error(), "Timeout") {
			t.Errorf("the stream over %s ends with %v", stream.Proto, err)
		}
		stream.Body.Close()
	}
	if _, _, err := socket.Read(t.Context()); err == nil {
		t.Error("the socket is open")
	}
	close(release)
	slow.reply().Expect(t, 200)
	if err := <-drained; err != nil {
		t.Error(err)
	}
}
