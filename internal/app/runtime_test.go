package app

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestLoadingTightensTheHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	const gc = "gc: {floor: 100MiB}"
	r := start(t, serving("books=red")+gc)
	loose := []string{`evenkeel_gc_reason{reason="floor"} 1`, fmt.Sprint("evenkeel_gc_floor_bytes ", float64(100<<20))}
	testenv.Get(t, r.Admin+"/metrics").Expect(t, 200, loose...)

	var reload sync.WaitGroup
	reload.Go(func() { r.reload("", serving("books=slow")+gc).Expect(t, 200) })
	<-r.books.entered
	testenv.Get(t, r.Admin+"/metrics").Expect(t, 200, `evenkeel_gc_reason{reason="tightened"} 1`, "go_gc_gogc_percent 30\n")
	close(r.books.release)
	reload.Wait()
	testenv.Get(t, r.Admin+"/metrics").Expect(t, 200, loose...)
}

func TestRuntimeSettingsNeedARestart(t *testing.T) {
	r := start(t, serving("books=red")+"flight: {keep: 3}")
	r.reload("", serving("books=blue")+"flight: {keep: 3}").Expect(t, 200)
	r.reload("", serving("books=blue")+"flight: {keep: 4}\ngc: {floor: 8MiB}").
		Expect(t, 422, `["a change to flight, gc needs a restart"]`)
}

func TestRuntimeSettingFaults(t *testing.T) {
	for config, want := range map[string]string{
		"gc: {floor: 64B}":         "gc: floor must be from 1MiB",
		"gc: {memory_limit: 512}":  "512 needs a unit",
		"gc: {target_cpu: 5}":      "target_cpu is 5; give a share under 1",
		"flight: {every: 5ms}":     "every must be at least 1s",
		"flight: {gap: 0s}":        "gap must be above 0s",
		"flight: {window: 0s}":     "window must be above 0s",
		"flight: {max_size: 0MiB}": "max_size must be at least 1MB",
		"flight: {keep: 0}":        "keep must be at least 1",
	} {
		r := newRig(t, serving("books=red")+config)
		if _, err := check(t.Context(), r.file, r.offerings()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", config, err, want)
		}
	}
}
