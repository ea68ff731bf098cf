package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// A holder is the inside of a [child].
type holder struct {
	clients [2]*client
	scripts [2]script
	keys    int     // how many have been set
	before  float64 // resident bytes without the cache
	// gcPerByte is the CPU that a byte of garbage costs. At the default GOGC, a
	// cycle comes each time that garbage has grown as large as the live heap.
	gcPerByte float64
}

func obey(orders io.Reader, replies io.Writer) error {
	var h holder
	for in, out := json.NewDecoder(orders), json.NewEncoder(replies); in.More(); {
		var o order
		if err := in.Decode(&o); err != nil {
			return err
		}
		r, err := h.do(o)
		if err != nil {
			return err
		}
		if err := errors.Join(h.clients[0].err(), h.clients[1].err()); err != nil {
			return err
		}
		if err := out.Encode(r); err != nil {
			return err
		}
	}
	return nil
}

func (h *holder) do(o order) (r reply, err error) {
	switch {
	case o.Open != nil:
		err = h.open(*o.Open)
	case o.Pour > 0:
		h.keys = o.Pour
		h.clients[0].pour(h.keys)
	case o.Collect:
		r.CPU = h.collect()
	case o.Keep != nil:
		h.clients[0].keep(o.Keep.From, o.Keep.To)
	case o.Warm:
		h.warm()
	case o.Turn != nil:
		r = h.take(*o.Turn)
	case o.Weigh:
		r, err = h.weigh()
	}
	return r, err
}

func (h *holder) open(s setup) (err error) {
	if h.before, err = resident(); err != nil {
		return err
	}
	store, err := s.open()
	h.clients = [2]*client{newClient(store, s.Sizing), newClient(store, s.Sizing)}
	return err
}

func (h *holder) weigh() (reply, error) {
	h.scripts = [2]script{}
	held := h.clients[0].held(h.keys)
	after, err := resident()
	return reply{Held: float64(held), Resident: after - h.before}, err
}

// resident leaves out garbage, which in service adds as much again as a cache
// keeps on the heap, and the program's code.
func resident() (float64, error) {
	debug.FreeOSMemory()
	self, err := procfs.Self()
	if err != nil {
		return 0, err
	}
	status, err := self.NewStatus()
	return float64(status.RssAnon), err
}

// collect returns the CPU of a cycle. Short ones are repeated, or the cost of
// waking the process would be most of the figure.
func (h *holder) collect() float64 {
	start, cycles := cpuTime(), 0.0
	for ; cpuTime()-start < float64(30*time.Millisecond); cycles++ {
		runtime.GC()
	}
	spent := (cpuTime() - start) / cycles

	const leastGoal = 4 << 20
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	if cost := spent / float64(max(memory.HeapAlloc, leastGoal)); h.gcPerByte == 0 || cost < h.gcPerByte {
		h.gcPerByte = cost
	}
	return spent
}

// warm turns the collector off, since a cycle is longer than many turns: each is
// charged its share instead. It leaves touched pages free, as a cycle would.
func (h *holder) warm() {
	debug.SetGCPercent(-1)
	runtime.KeepAlive(bytes.Repeat([]byte{1}, 256<<20))
	h.collect()
}

// cpuTime returns the nanoseconds that all threads have used, in the kernel too.
func cpuTime() float64 {
	var t unix.Timespec
	must(unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &t))
	return float64(t.Nano())
}
