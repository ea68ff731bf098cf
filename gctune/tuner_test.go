package gctune

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.SeedProperties(100)
	os.Unsetenv("GOGC")
	os.Unsetenv("GOMEMLIMIT")
	debug.SetGCPercent(100)
	debug.SetMemoryLimit(math.MaxInt64)
	goleak.VerifyTestMain(m)
}

// startIn starts a Tuner on a made-up tree of files, and returns its folder.
func startIn(t *testing.T, opts Options, files tree) (*Tuner, string) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, files.fs()); err != nil {
		t.Fatal(err)
	}
	debug.FreeOSMemory()
	tuner, err := start(opts, os.DirFS(dir))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tuner.Stop)
	return tuner, dir
}

func now() reading { return newGauge().read() }

var sink []byte

func churn(bytes int) {
	for range bytes / (64 << 10) {
		sink = make([]byte, 64<<10)
	}
}

func await(t *testing.T, tuner *Tuner, reason Reason) Stats {
	t.Helper()
	var stats Stats
	testenv.Eventually(t, "the reason to be "+string(reason), func() bool {
		stats = tuner.Stats()
		return stats.Reason == reason
	})
	return stats
}

func TestFloorSavesCycles(t *testing.T) {
	tuner, _ := startIn(t, Options{}, nil)
	if stats := tuner.Stats(); stats.Reason != Floor || stats.Floor != 64*mib || stats.Goal != now().goal || stats.Goal/mib != 64 {
		t.Errorf("at first: %+v", stats)
	}
	before := now().cycles
	churn(512 * mib)
	if cycles := now().cycles - before; cycles < 1 || cycles > 16 {
		t.Errorf("%d cycles for 512 MiB", cycles)
	}
}

func TestFloorHoldsAfterALargeHeapHasGone(t *testing.T) {
	held := make([]byte, 300*mib)
	runtime.KeepAlive(held)
	runtime.GC()
	tuner, err := start(Options{Floor: 64 * mib}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer tuner.Stop()
	if stats := tuner.Stats(); stats.Goal/mib != 64 {
		t.Errorf("at first: %+v", stats)
	}
	testenv.Eventually(t, "the memory to be given back", func() bool { return tuner.Stats().SoftLimit < 128*mib })
}

func TestGoalsAreThePacers(t *testing.T) {
	defer plan{percent: 100, softLimit: math.MaxInt64}.apply()
	for _, live := range []int{0, 3 * mib, 40 * mib} {
		held := make([]byte, live)
		for _, p := range []plan{{100, math.MaxInt64, ""}, {1600, math.MaxInt64, ""}, {5000, 120 * mib, ""}} {
			p.apply()
			debug.FreeOSMemory()
			r := now()
			if want := min(goalAt(p.percent, r), goalUnder(p.softLimit, r.overhead+r.unused)); max(want-r.goal, r.goal-want) > mib/2 {
				t.Errorf("with %d live and %+v, the goal is %d, not %d", r.live, p, r.goal, want)
			}
		}
		runtime.KeepAlive(held)
	}
}

func TestJumpDoesNotMultiply(t *testing.T) {
	tuner, _ := startIn(t, Options{Floor: 64 * mib}, nil)
	tuner.tuning.Lock() // as if it were starved of CPU
	held := make([]byte, 60*mib)
	runtime.GC()
	r := now()
	tuner.tuning.Unlock()
	if r.percent < 1000 || r.goal > 2*r.live {
		t.Errorf("GOGC=%d and %d MiB live gave a goal of %d MiB", r.percent, r.live/mib, r.goal/mib)
	}

	if stats := await(t, tuner, LiveHeap); stats.GCPercent != 100 || stats.SoftLimit != math.MaxInt64 {
		t.Errorf("with a large heap: %+v", stats)
	}
	runtime.KeepAlive(held)
	runtime.GC()
	await(t, tuner, Floor)
}

func TestFollowsTheCgroupWhileRunning(t *testing.T) {
	const file = "sys/fs/cgroup/memory.max"
	held := make([]byte, 100*mib)
	tuner, dir := startIn(t, Options{}, tree{"proc/self/cgroup": "0::/\n", file: megs(1024)})
	for _, step := range []struct {
		limit  int64
		reason Reason
	}{{1024, LiveHeap}, {190, Limit}, {112, Exhausted}, {1024, LiveHeap}} {
		testenv.WriteFile(t, filepath.Join(dir, file), megs(step.limit))
		stats := await(t, tuner, step.reason)
		if stats.MemoryLimit != step.limit*mib || stats.LimitSource != "cgroup" || stats.Goal <= stats.Live ||
			step.reason != Exhausted && stats.SoftLimit >= stats.MemoryLimit {
			t.Errorf("under %d MiB: %+v", step.limit, stats)
		}
	}
	runtime.KeepAlive(held)
}

func TestQuietProcessMakesWayForOutsideMemory(t *testing.T) {
	_, dir := startIn(t, Options{Floor: 200 * mib, MemoryLimit: 512 * mib}, tree{"proc/self/statm": statm(0)})
	churn(150 * mib)
	testenv.WriteFile(t, filepath.Join(dir, "proc/self/statm"), statm(now().mapped/mib+420))
	testenv.Eventually(t, "the garbage to be given back", func() bool { return now().mapped < 80*mib })
}

func TestOperatorWins(t *testing.T) {
	for name, value := range map[string]string{"GOGC": "100", "GOMEMLIMIT": "off"} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(name, value)
			tuner, _ := startIn(t, Options{MemoryLimit: 32 * mib}, nil)
			defer tuner.Tighten()()
			runtime.GC()
			r, stats := now(), tuner.Stats()
			if r.percent != 100 || r.softLimit != math.MaxInt64 || stats.Reason != Operator || stats.Floor != 0 || stats.Goal == 0 {
				t.Errorf("GOGC=%d, GOMEMLIMIT=%d, %+v", r.percent, r.softLimit, stats)
			}
		})
	}
}

func TestStopRestores(t *testing.T) {
	defer plan{percent: 100, softLimit: math.MaxInt64}.apply()
	for _, found := range []plan{{137, 900 * mib, Stopped}, {-1, math.MaxInt64, Stopped}} {
		found.apply()
		tuner, _ := startIn(t, Options{}, nil)
		if stats := tuner.Stats(); stats.Reason != Floor || (stats.LimitSource == "program") != (found.percent == 137) {
			t.Errorf("after %+v: %+v", found, stats)
		}
		second, err := Start(Options{})
		if !errors.Is(err, ErrStarted) {
			t.Errorf("a second Start gave %v", err)
		}
		second.Stop()

		release := tuner.Tighten()
		var stops sync.WaitGroup
		stops.Go(tuner.Stop)
		tuner.Stop()
		release()
		runtime.GC()
		if r := now(); (plan{r.percent, r.softLimit, tuner.Stats().Reason}) != found {
			t.Errorf("left GOGC=%d and GOMEMLIMIT=%d, want %+v", r.percent, r.softLimit, found)
		}
		stops.Wait()
	}
}

func TestTightenOverlaps(t *testing.T) {
	tuner, _ := startIn(t, Options{}, nil)
	first, second := tuner.Tighten(), tuner.Tighten()
	first()
	first()
	if stats := tuner.Stats(); stats.Reason != Tightened || stats.GCPercent != 30 || stats.Floor != 0 {
		t.Errorf("while one holds: %+v", stats)
	}
	second()
	if stats := tuner.Stats(); stats.Reason != Floor || stats.Goal/mib != 64 {
		t.Errorf("after both: %+v", stats)
	}
}

func TestMakesLittleGarbage(t *testing.T) {
	tuner, err := Start(Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer tuner.Stop()
	if n := testing.AllocsPerRun(1000, func() { _ = tuner.Stats() }); n != 0 {
		t.Errorf("Stats makes %v allocations", n)
	}
	if n := testing.AllocsPerRun(1000, func() { tuner.tune() }); n > 8 {
		t.Errorf("a look at the runtime makes %v allocations", n)
	}
	if stats := tuner.Stats(); runtime.GOOS == "linux" && stats.MemoryLimit == 0 {
		t.Errorf("found no limit: %+v", stats)
	}
}

func TestRefusesBadOptions(t *testing.T) {
	for want, opts := range map[string]Options{
		"Floor is 64 bytes":       {Floor: 64},
		"MemoryLimit is -1 bytes": {MemoryLimit: -1},
		"Reserve is -1 bytes":     {Reserve: -1},
		"TargetCPU is 5;":         {TargetCPU: 5},
		"TargetCPU is NaN":        {TargetCPU: math.NaN()},
		"leaves nothing":          {MemoryLimit: mib, Reserve: mib},
	} {
		if tuner, err := Start(opts); err == nil || !strings.Contains(err.Error(), want) {
			tuner.Stop()
			t.Errorf("%+v: got %v, want %q", opts, err, want)
		}
	}
}
