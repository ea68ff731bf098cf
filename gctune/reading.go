package gctune

import (
	"math"
	"runtime/metrics"
	"time"
)

// A reading is the runtime at one moment.
type reading struct {
	at time.Time

	cycles, forced int64
	allocated      int64 // ever

	live  int64
	roots int64 // stacks and globals, which the pacer adds to live
	goal  int64

	mapped   int64 // what the soft limit counts
	overhead int64 // the part of mapped that can hold no object: stacks and bookkeeping
	unused   int64 // the part that lies between objects

	// The runtime brings these up to date only as a cycle ends.
	gcCPU, userCPU, allCPU float64

	percent   int
	softLimit int64
}

const (
	metricCycles = iota
	metricForced
	metricAllocated
	metricLive
	metricStacks
	metricGlobals
	metricGoal
	metricTotal
	metricReleased
	metricFree
	metricObjects
	metricUnused
	metricGCCPU
	metricUserCPU
	metricAllCPU
	metricPercent
	metricSoftLimit
	metricCount
)

// A gauge takes readings without allocating.
type gauge [metricCount]metrics.Sample

func newGauge() *gauge {
	return &gauge{
		metricCycles:    {Name: "/gc/cycles/total:gc-cycles"},
		metricForced:    {Name: "/gc/cycles/forced:gc-cycles"},
		metricAllocated: {Name: "/gc/heap/allocs:bytes"},
		metricLive:      {Name: "/gc/heap/live:bytes"},
		metricStacks:    {Name: "/gc/scan/stack:bytes"},
		metricGlobals:   {Name: "/gc/scan/globals:bytes"},
		metricGoal:      {Name: "/gc/heap/goal:bytes"},
		metricTotal:     {Name: "/memory/classes/total:bytes"},
		metricReleased:  {Name: "/memory/classes/heap/released:bytes"},
		metricFree:      {Name: "/memory/classes/heap/free:bytes"},
		metricObjects:   {Name: "/memory/classes/heap/objects:bytes"},
		metricUnused:    {Name: "/memory/classes/heap/unused:bytes"},
		metricGCCPU:     {Name: "/cpu/classes/gc/total:cpu-seconds"},
		metricUserCPU:   {Name: "/cpu/classes/user:cpu-seconds"},
		metricAllCPU:    {Name: "/cpu/classes/total:cpu-seconds"},
		metricPercent:   {Name: "/gc/gogc:percent"},
		metricSoftLimit: {Name: "/gc/gomemlimit:bytes"},
	}
}

func (g *gauge) read() reading {
	metrics.Read(g[:])
	count := func(metric int) int64 { return int64(min(g[metric].Value.Uint64(), math.MaxInt64)) }
	mapped := count(metricTotal) - count(metricReleased)
	return reading{
		at:        time.Now(),
		cycles:    count(metricCycles),
		forced:    count(metricForced),
		allocated: count(metricAllocated),
		live:      count(metricLive),
		roots:     count(metricStacks) + count(metricGlobals),
		goal:      count(metricGoal),
		mapped:    mapped,
		overhead:  mapped - count(metricFree) - count(metricObjects) - count(metricUnused),
		unused:    count(metricUnused),
		gcCPU:     g[metricGCCPU].Value.Float64(),
		userCPU:   g[metricUserCPU].Value.Float64(),
		allCPU:    g[metricAllCPU].Value.Float64(),
		percent:   int(int32(g[metricPercent].Value.Uint64())),
		softLimit: count(metricSoftLimit),
	}
}
