package flight

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"runtime/trace"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"
	xtrace "golang.org/x/exp/trace"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

//go:noinline
func stuckInDatabase(release <-chan struct{}) { <-release }

func TestRecordsAHangWithTheRealRuntime(t *testing.T) {
	opts := Options{Dir: t.TempDir(), Slow: time.Millisecond, Window: time.Second, Log: slog.New(slog.DiscardHandler)}
	r, err := Start(opts)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Stop()
	if _, err := Start(opts); err == nil || !strings.Contains(err.Error(), "already enabled") {
		t.Errorf("a second Start gave %v", err)
	}
	if err := trace.Start(io.Discard); err != nil {
		t.Fatalf("another trace cannot run beside it: %v", err)
	}
	defer trace.Stop()
	runtime.GC()

	release := make(chan struct{})
	defer close(release)
	go r.Middleware(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { stuckInDatabase(release) })).
		ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/report", nil))
	testenv.Eventually(t, "the save", func() bool { return r.Stats().Saved == 1 })

	recordings, err := List(opts.Dir)
	if err != nil || len(recordings) != 1 || !recordings[0].Unfinished || recordings[0].PID != os.Getpid() {
		t.Fatalf("listed %+v, with error %v", recordings, err)
	}
	folder, files := filepath.Join(opts.Dir, recordings[0].ID), map[string][]byte{}
	for name, size := range recordings[0].Files {
		if files[name], err = os.ReadFile(filepath.Join(folder, name)); int64(len(files[name])) != size {
			t.Errorf("%s has %d bytes, not %d: %v", name, len(files[name]), size, err)
		}
	}
	if marks := marksIn(t, files[TraceFile]); marks != "slow: GET /report" {
		t.Errorf("the trace is marked %q", marks)
	}
	for name, want := range map[string]string{GoroutineFile: "stuckInDatabase", HeapFile: "inuse_space"} {
		if p, err := profile.ParseData(files[name]); err != nil || !strings.Contains(p.String(), want) {
			t.Errorf("%s lacks %s: %v", name, want, err)
		}
	}
	var values struct {
		Cycles uint64   `json:"/gc/cycles/total:gc-cycles"`
		CPU    float64  `json:"/cpu/classes/gc/total:cpu-seconds"`
		Pauses []bucket `json:"/sched/pauses/total/gc:seconds"`
	}
	if readJSON(t, filepath.Join(folder, MetricsFile), &values); values.Cycles == 0 || values.CPU == 0 || len(values.Pauses) == 0 {
		t.Errorf("the metrics are %+v", values)
	}
}

func marksIn(t *testing.T, data []byte) (marks string) {
	reader, err := xtrace.NewReader(bytes.NewReader(data))
	for err == nil {
		var event xtrace.Event
		if event, err = reader.ReadEvent(); err == nil && event.Kind() == xtrace.EventLog && event.Log().Category == "flight" {
			marks += event.Log().Message
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Error(err)
	}
	return marks
}
