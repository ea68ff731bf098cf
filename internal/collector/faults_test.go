package collector

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
	"github.com/evenkeel-go/evenkeel/internal/journal"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

const toFiles = "sinks: [{files: {dir: out, every: 1s}}]\n"

// bubble runs a test under a clock that only sleeping moves.
func bubble(t *testing.T, test func(t *testing.T)) { synctest.Test(t, test) }

func wantUnavailable(t *testing.T, reply testenv.Reply) {
	t.Helper()
	if reply.Expect(t, 503).Header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
}

// fill sends events from first on until one is refused, and returns how many were not.
func (f *fixture) fill(t *testing.T, first int) int {
	t.Helper()
	for n := range 10_000 {
		if reply := f.try(first + n); reply.Status != 204 {
			wantUnavailable(t, reply)
			return n
		}
	}
	t.Fatal("nothing was refused")
	return 0
}

type wreck struct {
	disk         *crashfs.FS
	acknowledged int
	at           string
}

// cutAtEveryCall notes what a power cut would leave before each call that changes the disk.
func cutAtEveryCall(disk *crashfs.FS, acknowledged func() int) (finish func() []wreck) {
	var mu sync.Mutex
	var wrecks []wreck
	disk.OnCall(func(op, path string) error {
		if !slices.Contains([]string{"read", "size", "list", "free"}, op) {
			mu.Lock()
			defer mu.Unlock()
			before, seed := acknowledged(), uint64(len(wrecks)%2*len(wrecks))
			wrecks = append(wrecks, wreck{disk.AfterPowerCut(seed), before, fmt.Sprintf("%s %s, seed %d", op, path, seed)})
		}
		return nil
	})
	return func() []wreck {
		disk.OnCall(nil)
		return wrecks
	}
}

// recovered runs on a wreck until all has left, and checks that against what was acknowledged.
func recovered(t *testing.T, w wreck, settings string, first int) {
	f := startOn(t, w.disk, settings)
	must(t, f.stop())
	ids := map[int]string{}
	note := func(n int, id string) {
		if was, seen := ids[n]; seen && was != id {
			t.Fatalf("before %s: event %d is both %s and %s", w.at, n, was, id)
		}
		ids[n] = id
	}
	for _, row := range written[struct {
		ID string
		N  int `json:"event_id"`
	}](f, "out") {
		note(row.N, row.ID)
	}
	for _, l := range f.letters() {
		n, _ := strconv.Atoi(l.Event.EventID)
		note(n, l.Event.ID)
	}
	for n := first; n < first+w.acknowledged; n++ {
		if ids[n] == "" {
			t.Fatalf("before %s: event %d was acknowledged, and is not among %v", w.at, n, slices.Sorted(maps.Keys(ids)))
		}
	}
	if strings.Contains(f.logs.String(), "damaged records") {
		t.Fatalf("before %s: %s", w.at, &f.logs)
	}
}

func TestPowerLossAtEveryCall(t *testing.T) {
	schema := testenv.Folder(t, map[string]string{"a.fbs": "table Row { id: string; event_id: byte; } root_type Row;"}) + "/a.fbs"
	const first, total = 100, 45 // from 128 on, they do not fit the schema
	settings := fmt.Sprintf("spool: {max_size: 16KiB}\nsinks: [{files: {dir: out, every: 1s}, schema: %q}]", schema)

	bubble(t, func(t *testing.T) {
		var acknowledged atomic.Int64
		disk := crashfs.New()
		finish := cutAtEveryCall(disk, func() int { return int(acknowledged.Load()) })
		f := startOn(t, disk, settings)
		for n := range total {
			f.send(first+n, 1)
			acknowledged.Add(1)
			time.Sleep(100 * time.Millisecond)
		}
		must(t, f.stop())
		wrecks := finish()
		if f.spool.Stats().First == 1 || len(f.letters()) != first+total-128 {
			t.Fatalf("the run is to delete segments, and make dead letters: %s", &f.logs)
		}

		for i, w := range wrecks {
			if i != len(wrecks)/3 && i != 2*len(wrecks)/3 {
				recovered(t, w, settings, first)
				continue
			}
			finish := cutAtEveryCall(w.disk, func() int { return w.acknowledged })
			must(t, startOn(t, w.disk, settings).stop())
			for _, during := range finish() { // the recovery
				recovered(t, during, settings, first)
			}
		}
	})
}

func TestATornTailIsCut(t *testing.T) {
	bubble(t, func(t *testing.T) {
		f := start(t, "{}")
		f.send(0, 10)
		must(t, f.stop())
		segment := f.filesUnder("data/spool")[0]
		whole := f.read(segment)
		f.write(segment, append(whole, whole[1024:1200]...))

		f = startOn(t, f.disk, "{}")
		f.send(10, 5)
		wantRun(t, f.export(), 0, 15)
		if found, err := f.archive().Check(t.Context()); err != nil || len(found.Faults) > 0 || found.Events != 15 {
			t.Errorf("got %+v, %v", found, err)
		}
	})
}

func TestAFlippedBitLosesOneRecord(t *testing.T) {
	for _, lost := range []int{0, 17, 39} {
		bubble(t, func(t *testing.T) {
			const spool = "spool: {max_size: 64KiB}\n"
			f := start(t, spool)
			f.send(0, 40)
			must(t, f.stop())
			text := fmt.Appendf(nil, "event_id=%d&", lost)
			for _, path := range f.filesUnder("data/spool") {
				if content := f.read(path); bytes.Contains(content, text) {
					content[bytes.Index(content, text)+20] ^= 4
					f.write(path, content)
				}
			}
			if found, err := f.archive().Check(t.Context()); err != nil || found.DamagedRequests != 1 || found.Events != 39 || len(found.Faults) != 1 {
				t.Errorf("got %+v, %v", found, err)
			}

			f = startOn(t, f.disk, spool+toFiles)
			time.Sleep(5 * time.Second)
			f.send(40, 1)
			time.Sleep(5 * time.Second)
			lines := written[line](f, "out")
			wantRun(t, lines[:lost], 0, lost)
			wantRun(t, lines[lost:], lost+1, 40-lost)
			f.wantMetric(1, "sink_damaged_requests_total", "files")
			f.wantMetric(0, "sink_events_total", "skipped", "files")
			f.wantMetric(0, "sink_lag_events", "files")
			if aside := f.filesUnder("data/damaged"); len(aside) != 1 || !bytes.Contains(f.read(aside[0]), text) {
				t.Errorf("set aside: %v", aside)
			}
		})
	}
}

func TestAFullDiskRefusesAndRecovers(t *testing.T) {
	for _, minFree := range []string{"min_free: 0B", "min_free: 50KiB", ""} {
		bubble(t, func(t *testing.T) {
			disk := crashfs.New()
			disk.SetCapacity(100 << 10)
			f := startOn(t, disk, "spool: {"+minFree+"}")
			taken := f.fill(t, 0)
			if f.wantMetric(0, "spool_writable"); taken < 50 {
				t.Errorf("with %q, only %d were taken", minFree, taken)
			}

			disk.SetCapacity(crashfs.Unlimited)
			time.Sleep(time.Second)
			f.send(1000, 1)
			wantRun(t, f.export()[:taken], 0, taken)
		})
	}
}

func TestAFailedSyncEndsAcknowledging(t *testing.T) {
	bubble(t, func(t *testing.T) {
		f := start(t, "{}")
		f.send(0, 5)
		f.disk.OnCall(failing("sync", "data/spool"))
		wantUnavailable(t, f.try(5))
		f.disk.OnCall(nil)
		time.Sleep(time.Hour)
		wantUnavailable(t, f.try(6))
		wantRun(t, f.export(), 0, 5) // what was not synced does not leave
		if err := f.stop(); !errors.Is(err, durable.ErrSync) {
			t.Errorf("Stop returned %v", err)
		}
		wantRun(t, startOn(t, f.disk.AfterPowerCut(0), "{}").export(), 0, 5)
	})
}

func failing(failed, under string) func(op, path string) error {
	return func(op, path string) error {
		if op == failed && strings.HasPrefix(path, under) {
			return syscall.EIO
		}
		return nil
	}
}

func TestAFullSpoolOverwritesNothing(t *testing.T) {
	bubble(t, func(t *testing.T) {
		f := start(t, "spool: {max_size: 64KiB}\nsinks: [{name: up, files: {dir: up}}, {name: down, files: {dir: down, every: 0s}}]")
		f.wantMetric(math.Inf(1), "spool_seconds_until_full")
		f.disk.OnCall(failing("mkdir", "down"))
		for n := range 60 {
			f.send(n, 1)
			time.Sleep(time.Second)
		}
		f.wantMetric(60, "sink_lag_events", "down")
		if lag := f.metric("sink_lag_seconds", "down"); math.Round(lag) != 60 {
			t.Errorf("the lag is %v s", lag)
		}
		f.wantMetric(1, "sink_paused", "down")
		forecast := f.metric("spool_seconds_until_full")

		more := f.fill(t, 60)
		if math.Abs(forecast-float64(more)) > 15 {
			t.Errorf("at an event a second, it would be full in %d s, and said %v", more, forecast)
		}
		time.Sleep(time.Minute)
		wantUnavailable(t, f.try(-1))
		f.wantMetric(0, "spool_seconds_until_full")
		wantRun(t, written[line](f, "up"), 0, 60+more)

		f.disk.OnCall(nil)
		time.Sleep(5 * time.Second)
		wantRun(t, written[line](f, "down"), 0, 60+more)
		f.wantMetric(0, "sink_paused", "down")
		f.send(1000, 1)
	})
}

func TestAnOptionalSinkIsSkippedForward(t *testing.T) {
	bubble(t, func(t *testing.T) {
		f := start(t, "spool: {max_size: 64KiB}\nsinks: [{name: up, files: {dir: up}}, {name: down, optional: true, files: {dir: down, every: 0s}}]")
		f.disk.OnCall(failing("mkdir", "down"))
		for n := 0; n < 1000; n += 2 {
			f.do("POST /v1/events", fmt.Sprintf(`[{"event_id":%d,"pad":"%0300d"},{"event_id":%d}]`, n, 0, n+1)).Expect(t, 204)
			time.Sleep(20 * time.Millisecond)
		}
		skipped := f.metric("sink_events_total", "skipped", "down")
		f.wantMetric(1000-skipped, "sink_lag_events", "down")

		f.disk.OnCall(nil)
		time.Sleep(2 * time.Minute)
		wantRun(t, written[line](f, "up"), 0, 1000)
		wantRun(t, written[line](f, "down"), int(skipped), 1000-int(skipped))
		f.wantMetric(skipped, "sink_events_total", "skipped", "down")
		f.wantMetric(0, "sink_events_total", "skipped", "up")
		if skipped < 500 || skipped > 900 {
			t.Errorf("skipped %v", skipped)
		}
	})
}

func TestRetention(t *testing.T) {
	for settings, kept := range map[string]int{"{}": 2, "spool: {retention: 1h}": 1} {
		bubble(t, func(t *testing.T) {
			f := start(t, settings)
			f.send(0, 1)
			time.Sleep(2 * time.Hour)
			f.send(1, 1)
			wantRun(t, f.export(), 2-kept, kept)
		})
	}
}

func TestCursors(t *testing.T) {
	const path = "data/sinks/files/cursor"
	for name, tt := range map[string]struct {
		tamper func(*fixture)
		want   []int // events in the files, after three more are sent
	}{
		"kept":    {func(*fixture) {}, []int{0, 1, 2, 3, 4}},
		"damaged": {func(f *fixture) { f.write(path, bytes.Replace(f.read(path), []byte(" 1 "), []byte(" 3 "), 1)) }, []int{0, 0, 1, 1, 2, 3, 4}},
		"spool wiped": {func(f *fixture) {
			for _, path := range f.filesUnder("data/spool") {
				must(f.tb, f.disk.Remove(path))
			}
		}, []int{0, 1, 2, 3, 4}},
	} {
		bubble(t, func(t *testing.T) {
			f := start(t, toFiles)
			f.send(0, 2)
			must(t, f.stop())
			tt.tamper(f)
			f = startOn(t, f.disk, toFiles)
			f.send(2, 3)
			must(t, f.stop())

			var got []int
			ids := map[string]bool{}
			for _, l := range written[line](f, "out") {
				n, _ := strconv.Atoi(l.EventID)
				got, ids[l.ID] = append(got, n), true
			}
			if slices.Sort(got); !slices.Equal(got, tt.want) || len(ids) != 5 {
				t.Errorf("%s: got %v under %d IDs, want %v", name, got, len(ids), tt.want)
			}

			f.write(path, []byte("evenkeel-cursor 2 of another form\n"))
			if err := f.Start(t.Context()); !errors.Is(err, journal.ErrNewerVersion) {
				t.Errorf("with a newer cursor: %v", err)
			}
		})
	}
}
