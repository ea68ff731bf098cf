package gateway

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const shopToken = "a-token-of-the-shop"

// A rig is a gateway that is listening.
type rig struct {
	*Service
	t   *testing.T
	url string
	dir string
	log testenv.Log
}

func newRig(t *testing.T) *rig {
	g := &rig{t: t, dir: t.TempDir()}
	guard := new(access.Guard)
	guard.Set(access.Tokens{{Name: "shop", Secret: config.NewSecret(shopToken), Scopes: []access.Scope{"phones:reveal"}}}, access.CORS{})
	g.Service = New(slog.New(slog.NewJSONHandler(&g.log, &slog.HandlerOptions{Level: slog.LevelDebug})), guard)
	return g
}

// start serves a gateway section, formatted as by fmt.
func start(t *testing.T, format string, args ...any) *rig { return newRig(t).start(format, args...) }

func (g *rig) start(format string, args ...any) *rig {
	t := g.t
	t.Helper()
	err := g.reload(format, args...)
	if err == nil {
		g.url, err = g.Listen()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		if err := g.Shutdown(ctx); err != nil {
			t.Error(err)
		}
		if _ = g.Stop(); strings.Contains(g.log.String(), "panic") || t.Failed() {
			t.Errorf("the log:\n%s", &g.log)
		}
	})
	return g
}

func (g *rig) reload(format string, args ...any) error {
	file, c := filepath.Join(g.dir, "gateway.yaml"), Config{Listen: "127.0.0.1:0"}
	testenv.WriteFile(g.t, file, fmt.Sprintf(format, args...))
	if err := config.Load(file, &c); err != nil {
		return err
	}
	commit, _, err := g.Prepare(g.t.Context(), c, false)
	if err == nil {
		commit()
	}
	return err
}

func (g *rig) get(path string, headers ...string) testenv.Reply {
	g.t.Helper()
	return testenv.Get(g.t, g.url+path, headers...)
}

// A line is a connection on which a test writes HTTP by hand.
type line struct {
	net.Conn
	t  *testing.T
	in *bufio.Reader
}

func (g *rig) dial() *line {
	g.t.Helper()
	conn, err := net.Dial("tcp", g.door.Addr().String())
	if err != nil {
		g.t.Fatal(err)
	}
	g.t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	return &line{conn, g.t, bufio.NewReader(conn)}
}

// send takes "\n" for CRLF.
func (l *line) send(text string) *line {
	_, _ = io.WriteString(l, strings.ReplaceAll(text, "\n", "\r\n")) // a refusal may come before the end
	return l
}

func (l *line) reply() testenv.Reply {
	l.t.Helper()
	resp, err := http.ReadResponse(l.in, nil)
	if err != nil {
		l.t.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		l.t.Fatal(err)
	}
	return testenv.Reply{Status: resp.StatusCode, Header: resp.Header, Body: string(body)}
}

func (l *line) expectClosed() {
	l.t.Helper()
	if _, err := io.Copy(io.Discard, l.in); err != nil && strings.Contains(err.Error(), "timeout") {
		l.t.Fatal("the connection is still open")
	}
}

// serve starts a back end that speaks HTTP/1.1 and h2c.
func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewUnstartedServer(handler)
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

func h2c(url string) string { return strings.Replace(url, "http:", "h2c:", 1) }

// onBothTransports runs a test with our own client of back ends, and with net/http's.
func onBothTransports(t *testing.T, test func(t *testing.T, serve func(http.HandlerFunc) string)) {
	t.Run("http", func(t *testing.T) { test(t, func(h http.HandlerFunc) string { return serve(t, h) }) })
	t.Run("h2c", func(t *testing.T) { test(t, func(h http.HandlerFunc) string { return h2c(serve(t, h)) }) })
}

func clientOf(t *testing.T, major int) *http.Client {
	transport := &http.Transport{Protocols: new(http.Protocols), DisableCompression: true}
	transport.Protocols.SetHTTP1(major == 1)
	transport.Protocols.SetUnencryptedHTTP2(major == 2)
	t.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport, Timeout: time.Minute}
}

// seen is a request as a back end got it.
type seen struct {
	Method, Host, Target, Body string
	Header, Trailer            http.Header
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(seen{r.Method, r.Host, r.RequestURI, string(body), r.Header, r.Trailer})
}

func seenIn(t *testing.T, reply testenv.Reply) (s seen) {
	t.Helper()
	if err := json.Unmarshal([]byte(reply.Body), &s); err != nil || reply.Status != http.StatusOK {
		t.Fatalf("status %d: %s", reply.Status, reply.Body)
	}
	return s
}

// expectHeader takes lines of "Name: value". With no value, the field must be missing.
func expectHeader(t *testing.T, header http.Header, lines ...string) {
	t.Helper()
	for _, line := range lines {
		name, want, _ := strings.Cut(line, ": ")
		if got := header.Values(name); strings.Join(got, ", ") != want || want == "" && got != nil {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
