package main

import (
	"runtime/debug"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/load"
)

const mib = 1 << 20

// A heap is the live data of a case, and the memory that the process may use.
type heap struct {
	name        string
	live, limit int64
	grows       bool

	// unbroken gives each side one long turn. Thrashing takes time to build, and would
	// never show if the collector could catch up between turns.
	unbroken bool
}

var heaps = []heap{
	{name: "small", live: 2 * mib, limit: 512 * mib},
	{name: "large", live: 80 * mib, limit: 512 * mib},
	{name: "growing", live: 19 * mib, limit: 512 * mib, grows: true},
	{name: "full", live: 256 * mib * 9 / 10, limit: 256 * mib, unbroken: true},
}

// A setting is one way to run the collector.
type setting struct {
	name      string
	percent   int
	softLimit bool
	ballast   int64
}

const (
	defaults    = "defaults"
	ours        = "gctune"
	hugeBallast = "10 GiB ballast"
)

var settings = []setting{
	{name: defaults, percent: 100},
	{name: "GOGC=400", percent: 400},
	{name: "128 MiB ballast", percent: 100, ballast: 128 * mib},
	{name: hugeBallast, percent: 100, ballast: 10 << 30},
	{name: "GOGC=off, GOMEMLIMIT", percent: -1, softLimit: true},
	{name: ours, percent: 100},
}

func (s setting) apply(h heap) {
	if s.softLimit {
		debug.SetMemoryLimit(h.limit / 100 * 95) // the rest is for the program's code
	}
	debug.SetGCPercent(s.percent)
}

// A traffic is a multiple of the steady rate.
type traffic struct {
	name   string
	factor int
	turn   int // requests
}

// A storm's requests come faster than any side can answer, and wait with their clocks running.
var traffics = []traffic{{"steady", 1, 100}, {"storm", 20, 400}}

const (
	connections = 16
	timeout     = 3 * time.Second
)

func (t traffic) plan(requests int) load.Plan {
	perSecond := *rate * t.factor
	length := time.Duration(requests) * time.Second / time.Duration(perSecond)
	return load.Plan{Rate: load.Steady(float64(perSecond), length), MaxInFlight: connections, Timeout: timeout, Threads: 1}
}
