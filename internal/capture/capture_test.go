package capture

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/pprof/profile"
)

func serve(t *testing.T, handler http.HandlerFunc) *Port {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	port, err := NewPort(strings.Replace(server.URL, "://", "://:SECRET@", 1), server.Client().Transport)
	if err != nil {
		t.Fatal(err)
	}
	return port
}

func TestWatchesARealProgram(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var profiles, heaps atomic.Int64
	port := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer SECRET" {
			t.Error("the token was not sent")
		}
		if profiles.Load() >= 2 && heaps.Load() >= 3 { // so one and two have been read
			stop()
		}
		if r.URL.Path == "/debug/pprof/profile" {
			profiles.Add(1)
			pprof.Profile(w, r)
			return
		}
		heaps.Add(1)
		runtime.GC()
		pprof.Index(w, r)
	})
	trend := port.Watch(ctx, time.Now(), 1)
	if len(trend.Faults) > 0 || len(trend.CPU) < 1 || len(trend.Heap) < 2 {
		t.Fatalf("got %+v", trend)
	}
	if a, b := trend.Heap[0], trend.Heap[1]; a.Bytes == 0 || a.GoalBytes == 0 || b.GCCycles <= a.GCCycles || b.At <= a.At {
		t.Errorf("got %+v", trend.Heap)
	}
}

func TestOtherServersAreNamed(t *testing.T) {
	for status, want := range map[int]string{http.StatusOK: "not a Go", http.StatusFound: "status 302"} {
		port := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(status)
		})
		_, heapErr := port.MemStats(t.Context())
		_, cpuErr := port.CPUProfile(t.Context(), 1)
		if text := fmt.Sprint(heapErr, cpuErr); strings.Count(text, want) != 2 || strings.Contains(text, "SECRET") {
			t.Errorf("got %s, want %q", text, want)
		}
	}
}

func TestAddresses(t *testing.T) {
	for path, want := range map[string]string{"": "/debug/pprof", "/app/": "/app/debug/pprof", "/debug/pprof/heap": "/debug/pprof", "/admin/pprof": "/admin/pprof"} {
		if port, err := NewPort("http://127.0.0.1"+path, nil); err != nil || port.index.Path != want {
			t.Errorf("%q: got %v, %v", path, port, err)
		}
	}
}

func TestCollectorsShare(t *testing.T) {
	sample := func(nanos int64, stack ...string) *profile.Sample {
		s := &profile.Sample{Value: []int64{1, nanos}}
		for _, name := range stack {
			s.Location = append(s.Location, &profile.Location{Line: []profile.Line{{Function: &profile.Function{Name: name}}}})
		}
		return s
	}
	all, collector := cpuTime(&profile.Profile{Sample: []*profile.Sample{
		sample(1, "main.serve"), sample(2, "runtime.scanobject", "runtime.gcAssistAlloc", "main.serve"), sample(4, "runtime.gcBgMarkWorker"),
	}})
	if all != 7 || collector != 6 {
		t.Errorf("got %d of %d", collector, all)
	}
}

func TestShift(t *testing.T) {
	got := (&Trend{Heap: []HeapSample{{At: 0}, {At: 1.75}, {At: 3}}, CPU: []CPUSample{{At: 1.5}, {At: 2.5}}}).Shift(-2 * time.Second)
	if !slices.Equal(got.Heap, []HeapSample{{At: 0}, {At: 1}}) || !slices.Equal(got.CPU, []CPUSample{{At: 0.5}}) {
		t.Errorf("got %+v", got)
	}
}

func FuzzParseMemStats(f *testing.F) {
	f.Add("# HeapAlloc = 1\n# NextGC = 2\n# NumGC = 3\n")
	f.Fuzz(func(t *testing.T, text string) {
		if stats, err := ParseMemStats(strings.NewReader(text)); err == nil && !strings.Contains(text, fmt.Sprint(stats.NumGC)) {
			t.Errorf("got %+v", stats)
		}
	})
}
