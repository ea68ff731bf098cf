package gctune

import "time"

const (
	// thrashLoad is the share of all CPUs above which cycles run back to back: the
	// runtime gives marking a quarter, and only idle time and assists add to that.
	thrashLoad = 0.3
	// thrashSpell is the time that a service has to shed load.
	thrashSpell = time.Second
)

// A ceiling sets the soft limit, and lets it yield.
type ceiling struct {
	slack    int64 // the garbage that is allowed while exhausted, or 0
	extra    int64 // what slack has been raised to, to end thrashing, or 0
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
		if c.thrashed += spent.span; c.thrashed >= thrashSpell {
			c.extra = 2 * c.slack
		}
	case spent.load < thrashLoad/3:
		c.thrashed, c.extra = 0, c.extra/2
	default:
		c.thrashed = 0
	}
}

// place returns the soft limit for a runtime that may use so much memory, and the
// heap goal that the limit allows.
func (c *ceiling) place(r reading, memory int64) (softLimit, goal int64, exhausted bool) {
	overhead := r.overhead + c.lastingGaps(r)
	softLimit = memory - margin(memory)
	goal = goalUnder(softLimit, overhead)

	enough := max(r.live/8, runtimeMinimum)
	if goal-r.live >= enough {
		c.slack, c.extra, c.thrashed = 0, 0, 0
		return softLimit, goal, false
	}
	c.slack = enough
	if left := goalUnder(memory, overhead) - r.live; left < enough {
		// Not even the margin makes enough. Only thrashing is worse than the risk of
		// going over, and there is no call to go further over than the defaults.
		c.slack = min(max(left, enough/4, c.extra), max(r.live, runtimeMinimum))
	}
	goal = r.live + c.slack
	return limitFor(goal, overhead), goal, true
}

func (c *ceiling) lastingGaps(r reading) int64 {
	if r.cycles != c.cycles {
		c.cycles, c.gaps = r.cycles, [2]int64{r.unused, c.gaps[0]}
	}
	c.gaps[0] = min(c.gaps[0], r.unused)
	return min(c.gaps[0], c.gaps[1])
}

// margin is kept for the program's code, the kernel's tables and sockets, and what
// is allocated while a cycle runs late.
func margin(memory int64) int64 { return min(max(memory/16, 16*mib), memory/4) }

// goalUnder is the heap goal that the pacer derives from a soft limit. It keeps
// back 3%, and at least 1 MiB.
func goalUnder(softLimit, overhead int64) int64 {
	heap := softLimit - overhead
	return heap - max(heap/100*3, mib)
}

// limitFor undoes goalUnder.
func limitFor(goal, overhead int64) int64 { return overhead + goal + max(goal/97*3, mib) }
