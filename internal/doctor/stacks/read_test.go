package stacks

import (
	"bytes"
	"math"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/capture"
)

func own(t *testing.T, name string, debug int, kind capture.Kind) *File {
	t.Helper()
	var written bytes.Buffer
	if err := pprof.Lookup(name).WriteTo(&written, debug); err != nil {
		t.Fatal(err)
	}
	content := written.String()
	if debug > 0 { // as Notepad saves it
		content = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
	}
	f, err := Read(strings.NewReader(content), kind)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

const here = "github.com/evenkeel-go/evenkeel/internal/doctor/stacks."

func parked(started, stop chan struct{}) {
	started <- struct{}{}
	<-stop
}

func TestGoroutinesReadAlikeInEveryForm(t *testing.T) {
	started, stop := make(chan struct{}), make(chan struct{})
	defer close(stop)
	for range 7 {
		go parked(started, stop)
		<-started
	}
	for debug := range 3 {
		f := own(t, "goroutine", debug, capture.Goroutines)
		if n := f.Samples.Under(here + "parked").Total(); n != 7 {
			t.Errorf("debug=%d has %v goroutines", debug, n)
		}
		if creator := f.Creators[here+"parked"]; debug == 2 && creator.Function != here+t.Name() {
			t.Errorf("they were started by %v", creator)
		}
	}
}

func TestAHeapReadsAlikeInBothForms(t *testing.T) {
	kept := make([][]byte, 2000)
	for i := range kept {
		kept[i] = make([]byte, 16<<10)
	}
	runtime.GC()
	binary := own(t, "heap", 0, capture.Heap).InUse.Under(here + t.Name()).Total()
	text := own(t, "heap", 1, capture.Heap).InUse.Under(here + t.Name()).Total()
	if binary < 8<<20 || math.Abs(text/binary-1) > 0.05 {
		t.Errorf("%.0f bytes as text, and %.0f in binary", text, binary)
	}
	runtime.KeepAlive(kept)
}
