package gctune

import (
	"cmp"
	"math"
)

const (
	// runtimeMinimum is the least heap goal at GOGC=100. It scales with GOGC.
	runtimeMinimum = 4 * mib

	tightPercent = 30

	// blindFloor is the highest floor where nothing is known of the memory.
	blindFloor = 1024 * mib
)

// A policy decides the runtime's settings from readings. It touches nothing.
type policy struct {
	percent int // GOGC, where the floor does not matter
	fixed   bool
	tight   int // calls of Tighten in force

	meter   meter
	floor   floor
	ceiling ceiling
	share   float64
}

// A plan is the runtime's two settings, and why.
type plan struct {
	percent   int
	softLimit int64
	reason    Reason
}

func newPolicy(opts Options, r reading) *policy {
	p := &policy{
		percent: r.percent,
		fixed:   opts.Floor != 0,
		meter:   meter{from: r, cycles: r.cycles},
		floor: floor{
			size:      cmp.Or(opts.Floor, defaultFloor),
			target:    cmp.Or(opts.TargetCPU, defaultTargetCPU),
			paced:     r,
			calmSince: r.at,
		},
	}
	if p.percent <= 0 {
		p.percent = 100
	}
	return p
}

func (p *policy) decide(r reading, b budget) plan {
	p.learn(r, b)

	next := plan{p.percent, math.MaxInt64, LiveHeap}
	switch {
	case p.tight > 0:
		next.percent, next.reason = min(p.percent, tightPercent), Tightened
	case goalAt(p.percent, r) < p.floor.size:
		// A high GOGC would multiply a jump in the live heap until it is set again,
		// and nothing says how soon that will be. The soft limit is a fence meanwhile.
		fence := limitFor(p.floor.size+p.floor.size/2, r.overhead+r.unused)
		next = plan{percentFor(p.floor.size, r), fence, Floor}
	}
	if b.limit == 0 {
		return next
	}

	softLimit, allowed, exhausted := p.ceiling.place(r, b.left())
	next.softLimit = min(next.softLimit, softLimit)
	if exhausted {
		next.softLimit, next.reason = softLimit, Exhausted
	} else if allowed < goalAt(next.percent, r) {
		next.reason = Limit
	}
	return next
}

func (p *policy) learn(r reading, b budget) {
	spent, ended := p.meter.observe(r)
	if ended {
		p.share = spent.share
		p.ceiling.learn(spent)
	}
	if p.fixed || p.tight > 0 {
		return
	}
	if ended {
		p.floor.learn(spent)
	}
	p.floor.follow(r, highestFloor(b))
}

// highestFloor lets a process fill what was set aside for it, but not a machine
// that others may come to need.
func highestFloor(b budget) int64 {
	switch b.source {
	case "":
		return blindFloor
	case sourceMachine:
		return b.left() / 4
	default:
		return b.left()
	}
}

// goalAt is the heap goal that the pacer derives from GOGC.
func goalAt(percent int, r reading) int64 {
	ratio := float64(percent) / 100
	return int64(min(max(float64(r.live)+float64(r.live+r.roots)*ratio, runtimeMinimum*ratio), 2*maxSize))
}

// percentFor is the least GOGC whose goal is at least that given.
func percentFor(goal int64, r reading) int {
	ratio := min(float64(goal-r.live)/float64(max(r.live+r.roots, 1)), float64(goal)/runtimeMinimum)
	return int(min(math.Ceil(100*ratio), math.MaxInt32))
}
