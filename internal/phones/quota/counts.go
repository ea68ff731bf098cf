package quota

// counts are the sellers that a viewer has seen, by quarter.
type counts [quarters]uint16

func (c *counts) total() (n int) {
	for _, count := range c {
		n += int(count)
	}
	return n
}

// A group has the counts of the viewers that hash to it, for the seven highest.
// The others share a floor, which is at least what any of them had when it lost
// its place. So a viewer that is pushed out comes back to no less.
type group struct {
	viewers [7]struct {
		print  uint32
		counts counts
	}
	floor counts
	at    quarter // up to which old counts have been dropped
}

func (g *group) countsOf(viewer uint32, now quarter) *counts {
	g.advance(now)
	least := &g.viewers[0]
	for i := range g.viewers {
		if v := &g.viewers[i]; v.print == viewer {
			return &v.counts
		} else if v.counts.total() < least.counts.total() {
			least = v
		}
	}
	evicted := least.counts
	least.print, least.counts = viewer, g.floor
	for i := range g.floor {
		g.floor[i] = max(g.floor[i], evicted[i])
	}
	return &least.counts
}

func (g *group) advance(now quarter) {
	for q := max(g.at+1, now+1-quarters); q <= now; q++ {
		g.floor[q%quarters] = 0
		for i := range g.viewers {
			g.viewers[i].counts[q%quarters] = 0
		}
	}
	g.at = now
}
