package flight

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime/trace"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.SeedProperties(100)
	goleak.VerifyTestMain(m)
}

// A fakeTracer lets time be faked too, which the runtime's own does not.
type fakeTracer func(io.Writer) (int64, error)

func (f fakeTracer) WriteTo(w io.Writer) (int64, error) { return f(w) }
func (fakeTracer) Stop()                                {}

func startFake(t *testing.T, opts Options, tracing fakeTracer) *Recorder {
	if opts.Dir == "" {
		opts.Dir = t.TempDir()
	}
	if tracing == nil {
		tracing = func(io.Writer) (int64, error) { return 0, nil }
	}
	opts.Log = slog.New(slog.DiscardHandler)
	r, err := start(opts, func(trace.FlightRecorderConfig) (tracer, error) { return tracing, nil })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Stop)
	return r
}

// expectSaved compares the recordings, newest first, each as "cause: note".
func expectSaved(t *testing.T, r *Recorder, want ...string) []Recording {
	t.Helper()
	synctest.Wait()
	recordings, err := List(r.Dir())
	var got []string
	for _, recording := range recordings {
		got = append(got, string(recording.Cause)+": "+recording.Note)
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Fatalf("error %v; %s", err, diff)
	}
	return recordings
}

func TestSlowRequestsAreRateLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startFake(t, Options{}, nil)
		r.Observe("quick", 499*time.Millisecond)
		expectSaved(t, r)

		var storm sync.WaitGroup
		for range 100 {
			storm.Go(func() { r.Observe("first", 1500*time.Millisecond) })
		}
		storm.Wait()
		time.Sleep(59 * time.Second)
		r.Observe("too soon", time.Second)
		time.Sleep(time.Second)
		r.Observe("second", time.Second)
		if saved := expectSaved(t, r, "slow: second", "slow: first"); saved[1].TookMillis != 1500 {
			t.Errorf("saved %+v", saved[1])
		}
		if got, want := r.Stats(), (Stats{Saved: 2, Skipped: 100}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestAskingHasItsOwnLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startFake(t, Options{}, nil)
		r.Observe("spike", time.Second)
		synctest.Wait()
		saved, err := r.Save(t.Context(), "look")
		if listed := expectSaved(t, r, "asked: look", "slow: spike"); err != nil || !cmp.Equal(saved, listed[0]) {
			t.Errorf("saved %+v, with error %v, but listed %+v", saved, err, listed[0])
		}

		time.Sleep(20 * time.Second)
		_, err = r.Save(t.Context(), "again")
		if soon, ok := errors.AsType[*TooSoonError](err); !ok || soon.Wait != 40*time.Second || r.Trigger("again") {
			t.Errorf("got %v", err)
		}
		time.Sleep(40 * time.Second)
		if !r.Trigger("x" + strings.Repeat("é", 200)) {
			t.Error("refused after the gap")
		}
		expectSaved(t, r, "asked: x"+strings.Repeat("é", 127), "asked: look", "slow: spike")
	})
}

func TestSchedule(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hourly, never := startFake(t, Options{}, nil), startFake(t, Options{Every: Never, Slow: Never}, nil)
		never.Observe("slow", time.Hour)
		time.Sleep(2*time.Hour + 59*time.Minute)
		expectSaved(t, hourly, "scheduled: ", "scheduled: ")
		expectSaved(t, never)
	})
}

func TestStuckSaveHoldsUpNoRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := make(chan struct{})
		r := startFake(t, Options{Gap: time.Second}, func(io.Writer) (int64, error) { <-stuck; return 0, nil })
		for _, name := range []string{"saving", "waiting", "dropped"} {
			r.Observe(name, time.Second)
			time.Sleep(time.Second)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := r.Save(ctx, "given up"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}

		close(stuck)
		r.Stop()
		time.Sleep(time.Second)
		if _, err := r.Save(t.Context(), "late"); !errors.Is(err, ErrStopped) || r.Trigger("late") {
			t.Errorf("once stopped, got %v", err)
		}
		if got := r.Stats().Saved; got != 3 {
			t.Errorf("Stop left with %d saved, want the 3 that were accepted", got)
		}
	})
}

func TestMiddleware(t *testing.T) {
	for name, tt := range map[string]struct {
		takes      time.Duration
		header     http.Header
		panics     bool
		took       float64
		unfinished bool
	}{
		"quick":        {takes: 499 * time.Millisecond},
		"slow":         {takes: 700 * time.Millisecond, took: 700},
		"panics":       {takes: 700 * time.Millisecond, panics: true, took: 700},
		"hangs":        {takes: 30 * time.Second, took: 2500, unfinished: true},
		"websocket":    {takes: 30 * time.Second, header: http.Header{"Upgrade": {"WebSocket"}}},
		"event stream": {takes: 30 * time.Second, header: http.Header{"Accept": {"text/event-stream"}}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := startFake(t, Options{}, nil)
				request := httptest.NewRequest(http.MethodPost, "/pay?card=secret", nil)
				request.Header = tt.header
				func() {
					defer func() {
						if panicked := recover() != nil; panicked != tt.panics {
							t.Errorf("panicked: %v", panicked)
						}
					}()
					r.Middleware(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
						if time.Sleep(tt.takes); tt.panics {
							panic(http.ErrAbortHandler)
						}
					})).ServeHTTP(httptest.NewRecorder(), request)
				}()
				time.Sleep(10 * time.Minute)

				if tt.took == 0 {
					expectSaved(t, r)
				} else if saved := expectSaved(t, r, "slow: POST /pay")[0]; saved.TookMillis != tt.took || saved.Unfinished != tt.unfinished {
					t.Errorf("saved %+v", saved)
				}
			})
		})
	}
}

func TestRequestsAllocateNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector makes pools drop items")
	}
	r := startFake(t, Options{Slow: time.Minute, Gap: time.Hour}, nil)
	r.Observe("takes the gap", time.Hour)
	testenv.Eventually(t, "the save", func() bool { return r.Stats().Saved == 1 })
	handler := r.Middleware(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	w, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
	if n := testing.AllocsPerRun(1000, func() {
		handler.ServeHTTP(w, request)
		r.Observe("quick", time.Millisecond)
		r.Observe("slow", time.Hour)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestStartRefuses(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "file")
	testenv.WriteFile(t, file, "")
	for want, opts := range map[string]Options{
		"Dir is empty":            {},
		"Slow is -1s":             {Dir: dir, Slow: -time.Second},
		"Every is 60ns":           {Dir: dir, Every: 60},
		"Gap is -1ns":             {Dir: dir, Gap: Never},
		"Window is -1s":           {Dir: dir, Window: -time.Second},
		"MaxBytes is 256,":        {Dir: dir, MaxBytes: 256},
		"Keep is -1":              {Dir: dir, Keep: -1},
		"cannot write recordings": {Dir: file},
	} {
		r, err := Start(opts)
		if r.Stop(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", opts, err, want)
		}
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left %v", entries)
	}
}
