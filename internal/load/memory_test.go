package load

import (
	"encoding/json"
	"io"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// A test's memory peaks as it ends, and must not multiply the timeline then.
func TestEndingCopiesNoTimeline(t *testing.T) {
	if testenv.Race {
		t.Skip("pools drop what they hold under the race detector")
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // so that there is one pool
	ending := func(length time.Duration) uint64 {
		test := newTest(new(Target), &Plan{Clients: 1, Duration: length}, "")
		for at := time.Duration(0); at < length; at += 500 * time.Microsecond {
			test.lanes[0].record(new(Outcome), 0, at, at+at%shortestStep/100, 1)
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		r := test.result()
		r.conclude(nil)
		if err := json.NewEncoder(io.Discard).Encode(r); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	ending(44 * time.Second) // fills the pools
	const moreIntervals, most = 160, 1000
	if each := (ending(44*time.Second) - ending(4*time.Second)) / moreIntervals; each > most {
		t.Errorf("each interval cost %d bytes more, and may cost %d", each, most)
	}
}
