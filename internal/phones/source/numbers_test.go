package source

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// pipes are a listener in memory, so that a test can run in virtual time.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// connect has handler answer all that c sends.
func connect(t *testing.T, c *client, handler http.HandlerFunc) {
	ln, server := make(pipes), &http.Server{Handler: handler}
	go server.Serve(ln) //nolint:errcheck // it ends with the test
	c.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		ours, theirs := net.Pipe()
		ln <- theirs
		return ours, nil
	}
	c.Configure(Settings{Timeout: 300 * time.Millisecond, Headers: map[string]string{"Authorization": "secret"}})
	t.Cleanup(func() {
		c.Close()
		_ = server.Close()
	})
}

func newSource(t *testing.T, maxCalls int, handler http.HandlerFunc) *Numbers {
	var log testenv.Log
	n := NewNumbers("http://source.example/?key=secret", maxCalls, "US", slog.New(slog.NewJSONHandler(&log, nil)))
	connect(t, n.client, handler)
	t.Cleanup(func() {
		if strings.Contains(log.String(), "5550") || strings.Contains(log.String(), "secret") {
			t.Errorf("the log says too much: %s", &log)
		}
	})
	return n
}

func fetch(n *Numbers, keys ...lookup.Key) string {
	answers, err := n.Fetch(context.Background(), keys)
	if err != nil {
		return "failure"
	}
	var texts []string
	for _, a := range answers {
		text := map[bool]string{true: "faulty", false: a.Number.E164()}[a.Faulty]
		if !a.Until.IsZero() {
			text += " for " + time.Until(a.Until).String()
		}
		texts = append(texts, strings.Replace(text, "+0", "none", 1))
	}
	return strings.Join(texts, ", ")
}

var one, two = lookup.Key{ID: "1"}, lookup.Key{ID: "2"}

func TestReplies(t *testing.T) {
	for body, want := range map[string]string{
		`{"phones":{}}`: "none, none",
		`{"phones":{"1":"+12025550101","2":"(202) 555-0102","3":5},"error":null}`:                        "+12025550101, +12025550102",
		`{"phones":{"1":"+12025550101","2":"+12025550102"},"until":{"1":"2000-01-01T00:01:00Z","2":1}}`:  "+12025550101 for 1m0s, none",
		`{"phones":{"1":"+12025550101","2":"+12025550102"},"until":{"1":"soon","2":946684800000000000}}`: "faulty, faulty",
		`{"phones":{"1":null,"2":"5550102"}}`:                                                            "faulty, faulty",

		``: "failure", `{}`: "failure", `null`: "failure", `[]`: "failure", `{"phones":null}`: "failure", `{"phones":[]}`: "failure",
		`{"phones":{},"until":{"1":"2040-01-01T00:00:00Z"}}`: "faulty, none", `{"Phones":{}}`: "failure", `{"phones":{},"status":"down"}`: "failure",
		`{"phones":{},"error":"+12025550101"}`: "failure", `{"phones":{"1":"+12025550101"}`: "failure", `<p>+12025550101`: "failure",
	} {
		synctest.Test(t, func(t *testing.T) {
			n := newSource(t, 1, func(w http.ResponseWriter, r *http.Request) {
				if request, _ := io.ReadAll(r.Body); string(request) != `{"keys":["1","2"]}` || r.Header.Get("Authorization") != "secret" {
					t.Errorf("it asks %s with %v", request, r.Header)
				}
				_, _ = io.WriteString(w, body)
			})
			if got := fetch(n, one, two); got != want {
				t.Errorf("%s gives %s, want %s", body, got, want)
			}
		})
	}
}

func TestOnlyA200IsAnAnswer(t *testing.T) {
	for _, status := range []int{206, 307, 404, 500} {
		n := newSource(t, 1, func(w http.ResponseWriter, r *http.Request) {
			if w.Header().Set("Location", "/moved"); r.URL.Path != "/moved" {
				w.WriteHeader(status)
			}
			_, _ = io.WriteString(w, `{"phones":{}}`)
		})
		if got := fetch(n, one); got != "failure" {
			t.Errorf("%d gives %s", status, got)
		}
	}
}

func TestEachLabelHasItsOwnCall(t *testing.T) {
	n := newSource(t, 2, func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, `{"phones":{"1":"+1202555010%d"}}`, strings.Count(string(request), `{"keys":["1"],"label":"work"}`))
	})
	if got := fetch(n, one, lookup.Key{ID: "1", Label: "work"}); got != "+12025550100, +12025550101" {
		t.Errorf("got %s", got)
	}
}

func TestASlowSourceIsBoundedAndCutOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		var mended atomic.Bool
		n := newSource(t, 3, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.ReadAll(r.Body)
			if calls.Add(1); !mended.Load() {
				<-r.Context().Done()
			}
			_, _ = io.WriteString(w, `{"phones":{}}`)
		})
		start := time.Now()
		var callers sync.WaitGroup
		for range 20 {
			callers.Go(func() { fetch(n, one) })
		}
		if synctest.Wait(); calls.Load() != 3 {
			t.Errorf("%d calls are in flight", calls.Load())
		}
		if callers.Wait(); time.Since(start) != 300*time.Millisecond {
			t.Errorf("the callers waited %v", time.Since(start))
		}

		for range maxFailures {
			if !n.IsCutOff() {
				fetch(n, one)
			}
		}
		synctest.Wait()
		mended.Store(true)
		if before := calls.Load(); fetch(n, one) != "failure" || calls.Load() != before {
			t.Error("the breaker let a call through")
		}
		time.Sleep(rest + time.Millisecond)
		if got := fetch(n, one); got != "none" || n.IsCutOff() {
			t.Errorf("after its rest, got %s", got)
		}
	})
}
