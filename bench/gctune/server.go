package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"runtime/metrics"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"github.com/evenkeel-go/evenkeel/gctune"
)

// A tally is what a server has used since it started.
type tally struct {
	CPU, Assists float64 // in seconds
	Cycles       uint64
	Allocated    uint64
	Live, Peak   uint64 // Peak is of the resident set
	Reason       gctune.Reason
}

// serve is the child process: the shop, with one heap and under one setting.
func serve(h heap, s setting) (err error) {
	s.apply(h)
	var tuner *gctune.Tuner
	if s.name == ours {
		// The limit stands in for a cgroup's, which a benchmark has no business making.
		if tuner, err = gctune.Start(gctune.Options{MemoryLimit: h.limit}); err != nil {
			return err
		}
		defer tuner.Stop()
	}
	ballast := make([]byte, s.ballast)
	defer runtime.KeepAlive(ballast)

	shop := &shop{shelf: newShelf(h.live - baseLive), grows: h.grows}
	runtime.GC()
	if s.ballast > 0 {
		fillHeap()
	}

	mux := http.NewServeMux()
	mux.Handle("/basket", shop)
	mux.HandleFunc("/tally", func(w http.ResponseWriter, _ *http.Request) {
		t, err := readTally()
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		if tuner != nil {
			t.Reason = tuner.Stats().Reason
		}
		t.Live -= uint64(s.ballast)
		_ = json.NewEncoder(w).Encode(t) // the parent fails on half a reply
	})
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("{\"services\":\"http://%s\"}\n", ln.Addr())
	return http.Serve(ln, mux)
}

// baseLive is about what the server holds with no listings, under load.
const baseLive = 512 << 10

var garbage []byte

// fillHeap touches all the memory that a ballast lets garbage fill, as a service does
// in its first minutes, so that page faults are not held against it.
func fillHeap() {
	cycles := []metrics.Sample{{Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(cycles)
	for first := cycles[0].Value.Uint64(); cycles[0].Value.Uint64() == first; metrics.Read(cycles) {
		garbage = make([]byte, 1<<20)
		for i := 0; i < len(garbage); i += 4096 {
			garbage[i] = 1
		}
	}
	garbage = nil
}

func readTally() (tally, error) {
	samples := []metrics.Sample{
		{Name: "/cpu/classes/gc/mark/assist:cpu-seconds"},
		{Name: "/gc/cycles/total:gc-cycles"},
		{Name: "/gc/heap/allocs:bytes"},
		{Name: "/gc/heap/live:bytes"},
	}
	metrics.Read(samples)
	self, err := procfs.Self()
	if err != nil {
		return tally{}, err
	}
	status, err := self.NewStatus()
	var usage syscall.Rusage
	err = errors.Join(err, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return tally{
		CPU:       time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds(),
		Assists:   samples[0].Value.Float64(),
		Cycles:    samples[1].Value.Uint64(),
		Allocated: samples[2].Value.Uint64(),
		Live:      samples[3].Value.Uint64(),
		Peak:      status.VmHWM,
	}, err
}
