package gctune

import "time"

const (
	// thrashLoad is the share of all CPUs above which cycles run back to back: the
	// runtime gives marking a quarter, and only idle time and assists add to that.
	thrashLoad = 0.3
	// thrashSpell is the time that a service has to shed load.
	thrashSpell = time.Second

	// earliestStart is how far from the live heap to the goal the pacer may start a cycle.
	earliestStart = 0.7
)

// A ceiling sets the soft limit, and lets it yield.
type ceiling struct {
	slack    int64 // the garbage that is allowed while exhausted, or 0
	extra    int64 // what slack has been raised to, to end thrashing, or 0
	lack     int64 // how far the limit itself is from leaving enough
	thrashed time.Duration

	// Gaps between objects open as a cycle is swept, and fill again. Those that
	// last are the fewest seen in this cycle and the one before.
	gaps   [2]int64
	cycles int64
}

// learn widens the slack while collection thrashes, and narrows it once it is cheap.
func (c *ceiling) learn(spent cost) {
	switch {
	case c.slack == 0:
	case spent.load > thrashLoad:
		// What is allocated during a cycle counts as live. If that alone may be the
		// lack, the process can still fit, and must not be pushed over.
		floating := spent.garbage - int64(earliestStart*float64(c.slack))
		if c.thrashed += spent.span; c.thrashed >= thrashSpell && (c.extra > 0 || floating < c.lack) {
			c.extra = 2 * c.slack
		}
	case spent.load < thrashLoad/3:
		c.thrashed, c.extra = 0, c.extra/2
	default:
		c.thrashed = 0
	}
}

// A room is what a runtime may have.
type room struct {
	softLimit int64
	goal      int64 // the heap goal that softLimit allows
	peak      int64 // the heap that still fits, if a cycle runs late
	exhausted bool
}

// place finds the room for a runtime that may use so much memory.
func (c *ceiling) place(r reading, memory int64) room {
	overhead := r.overhead + c.lastingGaps(r)
	softLimit := memory - margin(memory)
	goal := goalUnder(softLimit, overhead)

	enough := max(r.live/8, runtimeMinimum)
	if goal-r.live >= enough {
		c.slack, c.extra, c.thrashed = 0, 0, 0
		return room{softLimit: softLimit, goal: goal, peak: goal + margin(memory)/2}
	}
	left := goalUnder(memory, overhead) - r.live
	c.slack, c.lack = enough, enough-left
	if c.lack > 0 {
		// Not even the margin makes enough. Only thrashing is worse than the risk of
		// going over, and there is no call to go further over than the defaults.
		c.slack = min(max(left, enough/4, c.extra), max(r.live, runtimeMinimum))
	}
	goal = r.live + c.slack
	return room{softLimit: limitFor(goal, overhead), goal: goal, exhausted: true}
}

func (c *ceiling) lastingGaps(r reading) int64 {
	if r.cycles != c.cycles {
		c.cycles, c.gaps = r.cycles, [2]int64{r.unused, c.gaps[0]}
	}
	c.gaps[0] = min(c.gaps[0], r.unused)
	return min(c.gaps[0], c.gaps[1])
}

// margin is kept for the program's code, the kernel's memory that is not measured,
// and what is allocated while a cycle runs late.
func margin(memory int64) int64 { return min(max(memory/16, 16*mib), memory/4) }

// goalUnder is the heap goal that the pacer derives from a soft limit. It keeps
// back 3%, and at least 1 MiB.
func goalUnder(softLimit, overhead int64) int64 {
	heap := softLimit - overhead
	return heap - max(heap/100*3, mib)
}

// limitFor undoes goalUnder.
func limitFor(goal, overhead int64) int64 { return overhead + goal + max(goal/97*3, mib) }
