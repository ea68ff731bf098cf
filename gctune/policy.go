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

	lag int64 // how far the soft limit has yet to come down, as memory is given back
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
	p.lag = 0

	space := room{softLimit: math.MaxInt64, goal: math.MaxInt64, peak: 4 * maxSize}
	if b.limit > 0 {
		space = p.ceiling.place(r, b.left())
	}
	next, usual := plan{p.percent, space.softLimit, LiveHeap}, goalAt(p.percent, r)
	switch {
	case space.exhausted:
		next.reason = Exhausted
	case p.tight > 0:
		next.reason = Tightened
	case usual > space.goal:
		next.reason = Limit
	case usual < p.floor.size:
		next = p.lift(next, r, space)
	}
	if p.tight > 0 {
		next.percent = min(next.percent, tightPercent)
	}
	return next
}

// lift raises the goal to the floor, as far as would be safe if the live heap jumped.
//
// A high GOGC would multiply a jump until it is set again, and nothing says how soon that
// will be. So the soft limit stands meanwhile as a fence, a little above the goal.
//
// A cycle that finds k times as much to mark as the last has k times the runway, which the
// pacer shortens by however much the heap is over the soft limit. So it ends above the
// fence, by (k-1)/(k+1) of what it began below. That must fit too, for the largest jump
// that the defaults would survive: to half of the room.
//
// The fence comes down no faster than memory is given back. The pacer takes all that is
// held above it, even free pages, off the goal, and makes whoever allocates release them.
func (p *policy) lift(usual plan, r reading, space room) plan {
	k := max(float64(space.peak/2)/float64(r.live+1), 1)
	late := (k - 1) / (k + 1)
	safe := r.live + int64(float64(space.peak-r.live)/(1+late*(1-earliestStart)))
	goal := min(p.floor.size, safe, space.goal)
	if goal <= goalAt(usual.percent, r) {
		usual.reason = Limit
		return usual
	}
	begins := float64(r.live) + earliestStart*float64(goal-r.live)
	furthest := min(limitFor(int64((float64(space.peak)+late*begins)/(1+late)), r.overhead+r.unused), space.softLimit)
	fence := min(limitFor(goal+goal/2, r.overhead+r.unused), furthest)
	p.lag = max(min(r.mapped, r.softLimit, furthest)-fence, 0)
	lifted := plan{percentFor(goal, r), fence + p.lag, Floor}
	if goal < p.floor.size {
		lifted.reason = Limit
	}
	return lifted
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
