package execution

import (
	"bytes"
	"errors"
	"math"
	"runtime"
	"runtime/trace"
	"strings"
	"testing"
	"time"
)

// traced returns a trace of two goroutines that pass a message back and forth for so long.
func traced(t *testing.T, length time.Duration) []byte {
	t.Helper()
	var text bytes.Buffer
	if err := trace.Start(&text); err != nil {
		t.Skip("a trace is already running")
	}
	ball := make(chan int)
	go func() {
		for n := range ball {
			ball <- n
		}
	}()
	for end := time.Now().Add(length); time.Now().Before(end); time.Sleep(time.Millisecond) {
		for range 20 {
			ball <- 1
			<-ball
		}
	}
	close(ball)
	runtime.GC()
	trace.Stop()
	return text.Bytes()
}

func TestRead(t *testing.T) {
	const length = 4300 * time.Millisecond
	text := traced(t, length)
	read := func(limits Limits) (*Summary, error) { return Read(t.Context(), bytes.NewReader(text), limits) }

	whole, err := read(Limits{Memory: int64(len(text)) * 3 / 4})
	if err != nil {
		t.Fatal("a trace should not need to be held whole:", err)
	}
	var drawn float64
	for _, s := range whole.Timeline {
		drawn += s.Seconds
	}
	if whole.Seconds < length.Seconds() || whole.GCs == 0 || whole.Procs != runtime.GOMAXPROCS(0) || len(whole.Timeline) > mostSlices || math.Abs(drawn-whole.Seconds) > 1e-6 {
		t.Errorf("%.1f s, %d cycles, %d CPUs, and %.1f s in %d slices", whole.Seconds, whole.GCs, whole.Procs, drawn, len(whole.Timeline))
	}
	if _, err := read(Limits{Memory: 1 << 10}); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("past the limit on memory: %v", err)
	}
	if part, err := read(Limits{Memory: 1 << 30, Time: time.Nanosecond}); !errors.Is(err, errOutOfTime) || part.Seconds >= whole.Seconds {
		t.Errorf("past the limit on time: %v", err)
	}
}
