package gctune

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"
)

type tree map[string]string

func (t tree) fs() fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range t {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

const (
	mountV2 = "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
	mountV1 = "35 30 0:31 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu\n" +
		"36 30 0:32 / /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n" +
		"37 30 0:33 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
	unlimitedV1 = "9223372036854771712\n"
	meminfo     = "MemTotal:        8388608 kB\nMemFree:          100000 kB\nMemAvailable:    6291456 kB\n"
)

func megs(n int64) string { return fmt.Sprintln(n * mib) }

// statm is that of a process with so many MiB of its own, and 900 of mapped files.
func statm(n int64) string {
	pages := int64(mib / os.Getpagesize())
	return fmt.Sprintf("999999 %d %d 5 0 123 0\n", (n+900)*pages, 900*pages)
}

func TestFindsTheBudget(t *testing.T) {
	cgroup := func(limit, outside int64) budget { return budget{limit * mib, outside * mib, sourceCgroup} }
	for name, tt := range map[string]struct {
		files tree
		want  budget
	}{
		"nothing to read": {tree{}, budget{}},
		"v2 in a container": {tree{
			"proc/self/cgroup": "0::/\n", "proc/self/mountinfo": mountV2, "proc/meminfo": meminfo,
			"sys/fs/cgroup/memory.max": megs(512), "sys/fs/cgroup/memory.high": "max\n",
		}, cgroup(512, 0)},
		"v2 with no limit": {tree{
			"proc/self/cgroup": "0::/\n", "proc/self/mountinfo": mountV2, "proc/meminfo": meminfo,
			"sys/fs/cgroup/memory.max": "max\n",
		}, budget{8192 * mib, 2048 * mib, sourceMachine}},
		"a limit above the machine's memory": {tree{
			"proc/self/cgroup": "0::/\n", "proc/meminfo": meminfo, "sys/fs/cgroup/memory.max": megs(99_000),
		}, budget{8192 * mib, 2048 * mib, sourceMachine}},
		"v2, limited by a grandparent": {tree{
			"proc/self/cgroup": "0::/pods/pod:7/app\n", "proc/self/mountinfo": mountV2,
			"sys/fs/cgroup/pods/pod:7/app/memory.max": megs(900),
			"sys/fs/cgroup/pods/pod:7/memory.max":     "max\n",
			"sys/fs/cgroup/pods/memory.max":           megs(300),
			"sys/fs/cgroup/other/memory.max":          megs(10),
		}, cgroup(300, 0)},
		"v2, with high below max": {tree{
			"proc/self/cgroup": "0::/app\n", "proc/self/mountinfo": mountV2,
			"sys/fs/cgroup/app/memory.max": megs(512), "sys/fs/cgroup/app/memory.high": megs(400),
		}, cgroup(400, 0)},
		"a sidecar fills the pod": {tree{
			"proc/self/cgroup": "0::/pod/app\n", "proc/self/mountinfo": mountV2, "proc/self/statm": statm(40),
			"sys/fs/cgroup/pod/app/memory.max":  megs(512),
			"sys/fs/cgroup/pod/app/memory.stat": "anon " + megs(40),
			"sys/fs/cgroup/pod/memory.max":      megs(600),
			"sys/fs/cgroup/pod/memory.stat":     "anon_thp 1\nanon " + megs(240) + "file " + megs(300) + "shmem " + megs(10),
		}, cgroup(600, 210)},
		"the kernel's own memory is charged too": {tree{
			"proc/self/cgroup": "0::/\n", "proc/self/statm": statm(40), "sys/fs/cgroup/memory.max": megs(512),
			"sys/fs/cgroup/memory.stat": "anon " + megs(40) + "kernel_stack " + megs(1) + "pagetables " + megs(2) +
				"sock " + megs(200) + "slab_reclaimable " + megs(64) + "slab_unreclaimable " + megs(4) + "slab " + megs(68),
		}, cgroup(512, 207)},
		"a machine with nothing available": {tree{
			"proc/meminfo": "MemTotal: 1048576 kB\nMemAvailable:   0 kB\n", "proc/self/statm": statm(40),
		}, budget{1024 * mib, 984 * mib, sourceMachine}},
		"a machine that does not say what is available": {tree{
			"proc/meminfo": "MemTotal: 1048576 kB\n",
		}, budget{1024 * mib, 0, sourceMachine}},
		"memory outside the runtime": {tree{
			"proc/self/cgroup": "0::/\n", "proc/self/statm": statm(340), "sys/fs/cgroup/memory.max": megs(512),
		}, cgroup(512, 300)},
		"v2 mounted elsewhere": {tree{
			"proc/self/cgroup": "0::/app\n", "proc/self/mountinfo": `30 24 0:26 / /run/my\040groups rw - cgroup2 none rw`,
			"run/my groups/app/memory.max": megs(128),
		}, cgroup(128, 0)},
		"moved out of its namespace": {tree{
			"proc/self/cgroup": "0::/../../../etc\n", "proc/self/mountinfo": mountV2,
			"sys/fs/cgroup/memory.max": megs(256), "etc/memory.max": megs(1),
		}, cgroup(256, 0)},
		"v1 beside v2": {tree{
			"proc/self/cgroup": "0::/\n5:cpu:/x\n4:memory:/a/b\n", "proc/self/mountinfo": mountV1,
			"sys/fs/cgroup/memory/a/b/memory.limit_in_bytes": unlimitedV1,
			"sys/fs/cgroup/memory/a/memory.limit_in_bytes":   megs(200),
			"sys/fs/cgroup/memory/memory.limit_in_bytes":     unlimitedV1,
		}, cgroup(200, 0)},
		"v1 with no limit": {tree{
			"proc/self/cgroup": "4:memory:/\n", "proc/self/mountinfo": mountV1,
			"sys/fs/cgroup/memory/memory.limit_in_bytes": unlimitedV1,
			"sys/fs/cgroup/memory/memory.stat":           "hierarchical_memory_limit " + unlimitedV1,
		}, budget{}},
		"v1 in a container, shown only its branch": {tree{
			"proc/self/cgroup":    "4:cpu,memory:/docker/abc/worker\n",
			"proc/self/mountinfo": "36 30 0:32 /docker/abc /sys/fs/cgroup/cpu,memory ro master:9 - cgroup cgroup rw,cpu,memory\n",
			"sys/fs/cgroup/cpu,memory/worker/memory.limit_in_bytes": megs(100),
			"sys/fs/cgroup/cpu,memory/memory.limit_in_bytes":        megs(700),
		}, cgroup(100, 0)},
		"v1, limited from out of sight": {tree{
			"proc/self/cgroup":                           "4:memory:/docker/abcdef\n",
			"proc/self/mountinfo":                        "36 30 0:32 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": unlimitedV1,
			"sys/fs/cgroup/memory/memory.stat":           "rss 5\nhierarchical_memory_limit " + megs(350) + "total_rss " + megs(30),
		}, cgroup(350, 30)},
		"nonsense": {tree{
			"proc/self/cgroup": "0::/\nwhat\n", "proc/self/mountinfo": "1 - \n", "proc/self/statm": "x", "proc/meminfo": "MemTotal: lots",
			"sys/fs/cgroup/memory.max": "-5\n", "sys/fs/cgroup/memory.high": "1e9",
		}, budget{}},
	} {
		h := host{files: files{root: tt.files.fs()}}
		if got := h.budget(reading{at: time.Now(), mapped: 40 * mib}); got != tt.want {
			t.Errorf("%s: got %+v, want %+v", name, got, tt.want)
		}
	}
}

func TestBudgetFollowsChanges(t *testing.T) {
	h, now := host{given: budget{limit: 800 * mib, source: sourceProgram}, reserve: 50 * mib}, time.Now()
	state := tree{"proc/self/cgroup": "0::/a\n", "sys/fs/cgroup/b/memory.max": megs(200)}
	for _, step := range []struct {
		file, text string
		want       budget
	}{
		{"sys/fs/cgroup/a/memory.max", megs(512), budget{512 * mib, 50 * mib, sourceCgroup}},
		{"sys/fs/cgroup/a/memory.max", megs(256), budget{256 * mib, 50 * mib, sourceCgroup}},
		{"sys/fs/cgroup/a/memory.max", "max\n", budget{800 * mib, 50 * mib, sourceProgram}},
		{"proc/self/cgroup", "0::/b\n", budget{200 * mib, 50 * mib, sourceCgroup}},
		{"proc/self/statm", statm(70), budget{200 * mib, 70 * mib, sourceCgroup}},
	} {
		state[step.file], now = step.text, now.Add(surveyEvery)
		h.files.root = state.fs()
		if got := h.budget(reading{at: now}); got != step.want {
			t.Errorf("with %q in %s: got %+v, want %+v", step.text, step.file, got, step.want)
		}
	}
}

// outOfDescriptors fails to open the files whose names have its suffix.
type outOfDescriptors struct {
	fs.FS
	suffix string
}

func (o outOfDescriptors) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, o.suffix) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: syscall.EMFILE}
	}
	return o.FS.Open(name)
}

func TestBudgetOutlastsAWantOfDescriptors(t *testing.T) {
	state := tree{
		"proc/self/cgroup": "0::/a\n", "proc/self/mountinfo": "30 24 0:26 / /groups rw - cgroup2 none rw",
		"proc/self/statm": statm(70), "groups/a/memory.max": megs(512), "groups/b/memory.max": megs(200),
	}
	var h host
	now := time.Now()
	want := func(root fs.FS, limit int64) {
		t.Helper()
		h.files.root, now = root, now.Add(surveyEvery)
		if got, want := h.budget(reading{at: now}), (budget{limit * mib, 70 * mib, sourceCgroup}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	want(state.fs(), 512)
	want(outOfDescriptors{state.fs(), ""}, 512)
	want(outOfDescriptors{state.fs(), "memory.max"}, 512)
	state["proc/self/cgroup"] = "0::/b\n"
	want(outOfDescriptors{state.fs(), "mountinfo"}, 512)
	want(state.fs(), 200)
}

func FuzzBudget(f *testing.F) {
	f.Add("0::/a\n", mountV2, megs(512), "anon 5\nshmem 7\n", statm(3), meminfo)
	f.Add("4:memory:/a\n", mountV1, unlimitedV1, "hierarchical_memory_limit 5\n", "1 2", "MemTotal: 1125899906842624 kB")
	f.Fuzz(func(t *testing.T, cgroup, mounts, limit, stat, statm, meminfo string) {
		h := host{files: files{root: tree{
			"proc/self/cgroup": cgroup, "proc/self/mountinfo": mounts, "proc/self/statm": statm, "proc/meminfo": meminfo,
			"sys/fs/cgroup/a/memory.max": limit, "sys/fs/cgroup/a/memory.stat": stat,
			"sys/fs/cgroup/memory/a/memory.limit_in_bytes": limit, "sys/fs/cgroup/memory/a/memory.stat": stat,
		}.fs()}}
		r := reading{at: time.Now(), live: mib, percent: 100}
		b := h.budget(r)
		if next := newPolicy(Options{}, r).decide(r, b); b.limit < 0 || b.limit > maxSize || b.outside < 0 || next.softLimit <= r.live {
			t.Errorf("budget %+v, plan %+v", b, next)
		}
	})
}
