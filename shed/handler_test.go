package shed_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/shed"
)

func serve(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func get(path string) *http.Request { return httptest.NewRequest(http.MethodGet, path, nil) }

func TestRefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter(t, shed.Options{MaxLimit: 1})
		acquire(t, limiter)
		w := serve(limiter.Handler(http.NotFoundHandler()), get("/"))
		var problem struct{ Status int }
		if err := json.Unmarshal(w.Body.Bytes(), &problem); err != nil || w.Code != 503 || problem.Status != 503 ||
			w.Header().Get("Content-Type") != "application/problem+json" || w.Header().Get("Retry-After") == "" {
			t.Errorf("got %d %v %s", w.Code, w.Header(), w.Body)
		}

		limiter = newLimiter(t, shed.Options{MaxLimit: 1, Refuse: http.RedirectHandler("/busy", http.StatusFound)})
		acquire(t, limiter)
		if w := serve(limiter.Handler(http.NotFoundHandler()), get("/")); w.Code != http.StatusFound || w.Header().Get("Retry-After") == "" {
			t.Errorf("got %d %v", w.Code, w.Header())
		}
	})
}

func TestPanicGivesTheSlotBack(t *testing.T) {
	limiter := newLimiter(t, shed.Options{})
	defer func() {
		if got := recover(); got != "boom" || limiter.Stats().InFlight != 0 {
			t.Errorf("recovered %v with %+v", got, limiter.Stats())
		}
	}()
	serve(limiter.Handler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("boom") })), get("/"))
}

func TestStreamsHoldNoSlot(t *testing.T) {
	large := strings.Repeat("x", 5000)
	for name, tt := range map[string]struct {
		begin func(http.ResponseWriter) error
		held  int
	}{
		"a small write": {func(w http.ResponseWriter) error { _, err := w.Write([]byte("x")); return err }, 1},
		"early hints":   {func(w http.ResponseWriter) error { w.WriteHeader(http.StatusEarlyHints); return nil }, 1},
		"a deadline":    {func(w http.ResponseWriter) error { return http.NewResponseController(w).SetWriteDeadline(time.Time{}) }, 1},
		"a large write": {func(w http.ResponseWriter) error { _, err := io.WriteString(w, large); return err }, 0},
		"a flush":       {func(w http.ResponseWriter) error { w.(http.Flusher).Flush(); return nil }, 0},
		"a copy": {func(w http.ResponseWriter) error {
			_, err := io.Copy(w, io.LimitReader(strings.NewReader(large), 5000))
			return err
		}, 0},
		"a hijack": {func(w http.ResponseWriter) error {
			conn, _, err := w.(http.Hijacker).Hijack()
			if err == nil {
				_, _ = io.WriteString(conn, "HTTP/1.1 204 No Content\r\n\r\n")
				err = conn.Close()
			}
			return err
		}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			limiter, held := newLimiter(t, shed.Options{}), make(chan int, 1)
			server := httptest.NewServer(limiter.Handler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if err := tt.begin(w); err != nil {
					t.Error(err)
				}
				held <- limiter.Stats().InFlight
			})))
			defer server.Close()
			reply, err := server.Client().Get(server.URL)
			if err != nil {
				t.Fatal(err)
			}
			defer reply.Body.Close()
			_, _ = io.Copy(io.Discard, reply.Body)
			if got := <-held; got != tt.held {
				t.Errorf("%d slots held, want %d", got, tt.held)
			}
		})
	}
}

func TestSlowUploadHoldsNoSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter(t, shed.Options{})
		echo := limiter.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			_, _ = w.Write(body)
		}))
		body, client := io.Pipe()
		go func() {
			defer client.Close()
			for i := range 5 {
				time.Sleep(30 * time.Millisecond)
				if held := limiter.Stats().InFlight; (held == 1) != (i < 3) {
					t.Errorf("%d slots held at byte %d", held, i)
				}
				fmt.Fprint(client, i)
			}
		}()
		if w := serve(echo, httptest.NewRequest(http.MethodPost, "/", body)); w.Body.String() != "01234" {
			t.Errorf("echoed %q", w.Body)
		}
	})
}

func TestManySlowUploadsAreNoOverload(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter(t, shed.Options{})
		h := limiter.Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.ReadAll(r.Body) }))
		var all sync.WaitGroup
		for range 3000 {
			body, client := io.Pipe()
			time.AfterFunc(5*time.Second, func() { client.Close() })
			all.Go(func() { serve(h, &http.Request{Body: body, ContentLength: -1}) })
			time.Sleep(time.Millisecond)
		}
		all.Wait()
		if got := limiter.Stats(); got.Refused > 0 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestServerCanRemoveAFormsFiles(t *testing.T) {
	r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader("--b--\r\n"))
	r.Header.Set("Content-Type", "multipart/form-data; boundary=b")
	serve(newLimiter(t, shed.Options{}).Handler(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if err := r.ParseMultipartForm(0); err != nil {
			t.Error(err)
		}
	})), r)
	if r.MultipartForm == nil {
		t.Error("the form was parsed into a request that the server never sees")
	}
}

func TestCloseNotify(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	serve(newLimiter(t, shed.Options{}).Handler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		closed := w.(interface{ CloseNotify() <-chan bool }).CloseNotify()
		if len(closed) > 0 {
			t.Error("closed while the client was there")
		}
		leave()
		<-closed
	})), get("/").WithContext(ctx))
}

func TestQuickErrorsDoNotLowerTheBaseline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter(t, shed.Options{})
		h := limiter.Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/broken" {
				w.WriteHeader(http.StatusInternalServerError)
				return
			}
			time.Sleep(40 * time.Millisecond)
		}))
		for range 50 {
			serve(h, get("/"))
			serve(h, get("/broken"))
		}
		if got := limiter.Stats().Baseline.Round(time.Millisecond); got != 40*time.Millisecond {
			t.Errorf("the baseline is %v", got)
		}
	})
}

// The heavy client changes its port, and its address within a /64, with every request.
func TestHandlerIsFairByAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		workers := make(chan struct{}, 4)
		h := newLimiter(t, shed.Options{}).Handler(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			workers <- struct{}{}
			time.Sleep(40 * time.Millisecond)
			<-workers
		}))
		var light, heavy atomic.Int64
		var all sync.WaitGroup
		send := func(from string, served *atomic.Int64) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			r := (&http.Request{RemoteAddr: from}).WithContext(ctx)
			if serve(h, r).Code == http.StatusOK {
				served.Add(1)
			}
		}
		for i := range 4000 {
			all.Go(func() { send(fmt.Sprintf("[2001:db8::%x]:%d", i, i), &heavy) })
			if i >= 1000 && i%50 == 0 {
				all.Go(func() { send("192.0.2.1:80", &light) })
			}
			time.Sleep(time.Millisecond)
		}
		all.Wait()
		if light.Load() < 58 || heavy.Load() < 250 {
			t.Errorf("served %d of the light client's 60, and %d of the heavy one's", light.Load(), heavy.Load())
		}
	})
}
