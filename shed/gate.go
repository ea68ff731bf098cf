package shed

import (
	"math"
	"time"
)

// A gate decides who starts, who waits and who is refused. It has no lock and
// no clock: it is told the time, so the simulation drives the very code that runs.
type gate struct {
	options Options
	control control
	notify  func(*entry) // called as an entry stops waiting
	stats   Stats        // but for what the control knows

	slots  list // the entries that hold one, oldest first
	lines  [priorities]line
	burst  burst
	usage  usage
	spares spares

	// ghosts are abandoned work, which the back end is probably still doing. Were
	// their slots free at once, callers who hang up could send any amount of work.
	ghosts       list
	lastGhost    time.Duration // when one was last let go on trust
	newestServed uint64        // the highest serial number

	shadow shadow
}

const (
	never = time.Duration(math.MaxInt64)

	// longPoll is a time past which work that others overtake is taken to be waiting, not working.
	longPoll = 10 * time.Second

	// tickEvery is how often tick must be called while anyone waits.
	tickEvery = 5 * time.Millisecond
)

func (g *gate) init(options Options, notify func(*entry)) {
	g.options, g.notify = options, notify
	g.control.init(options)
	g.spares.refill()
}

// enter admits a request if it need not wait, and otherwise returns nil.
func (g *gate) enter(now time.Duration) *entry {
	if g.stats.Waiting > 0 {
		return nil
	}
	if g.ghosts.len > 0 || !g.hasSlot() {
		if g.reclaim(now); !g.hasSlot() && !g.options.CountOnly {
			return nil
		}
	}
	e := g.spares.get()
	e.charged, e.waited = 0, 0
	g.start(e, now)
	if g.options.CountOnly {
		g.countStart(e, now)
	}
	return e
}

func (g *gate) hasSlot() bool {
	return g.slots.len+g.ghosts.len < g.control.limit && g.stats.InFlight < g.options.MaxLimit
}

func (g *gate) start(e *entry, now time.Duration) {
	g.slots.push(e, byAge)
	e.state, e.since, e.load = holding, now, g.slots.len+g.ghosts.len
	g.control.start(e)
	g.stats.InFlight++
	g.stats.Admitted++
}

// finish ends the work of an entry that was admitted.
func (g *gate) finish(e *entry, now time.Duration, outcome Outcome) {
	g.stats.InFlight--
	held := e.state == holding
	switch took := now - e.since; {
	case outcome == Served && (held || took < longPoll):
		g.newestServed = max(g.newestServed, e.serial)
		g.control.noteServed(took)
	case outcome == Abandoned:
		g.noteImpatience(e, e.waited)
	}
	if g.options.CountOnly {
		g.countFinish(e, now, outcome)
	}
	if held {
		g.release(e, now, outcome)
	}
	if held && outcome == Abandoned && !g.options.CountOnly {
		g.ghosts.push(e, byAge)
	} else {
		g.spares.put(e)
	}
	if g.stats.Waiting > 0 {
		g.reclaim(now)
		g.dispatch(now)
		return
	}
	if g.slots.len+g.ghosts.len <= g.control.limit/3 {
		g.burst.passed = 0
	}
	if g.slots.len < g.control.limit/3 {
		for i := range g.lines {
			g.lines[i].lastDrop = 0 // any overload is over
		}
	}
}

// release takes an entry's slot from it, and settles what its time cost and showed.
func (g *gate) release(e *entry, now time.Duration, outcome Outcome) {
	c, took := &g.control, now-e.since
	g.slots.remove(e, byAge)
	if e.charged > 0 && outcome != Abandoned {
		// A client does not pay for waiting inside the back end behind others' work.
		inside := duration(max(0, c.latency-c.baseline.cost))
		g.usage.charge(e.client, max(took-inside, took/8)-e.charged)
	}
	switch {
	case outcome != Abandoned:
	case seconds(took) < c.baseline.cost/2:
		outcome = Ignored
	case took < e.waited:
		outcome = Served // it took at least so long, but it was the queue that the caller tired of
	}
	c.waiting = g.stats.Waiting > 0 || g.shadow.count > c.limit
	c.finish(e, now, outcome)
}

// reclaim frees the slots that time alone gives back.
func (g *gate) reclaim(now time.Duration) {
	g.layGhosts(now)
	// Work that runs far longer than the rest, or a few long polls would take every slot.
	for e := g.slots.oldest; e != nil && now-e.since > g.control.longestHold(); e = g.slots.oldest {
		e.state = writtenOff
		if !g.overtaken(e) {
			g.control.noteServed(now - e.since) // all work may have become so slow
		}
		g.release(e, now, Served)
	}
}

// layGhosts takes abandoned work to have ended once later work has been served.
// Failing that, it lets one go now and then, so that there can be later work.
func (g *gate) layGhosts(now time.Duration) {
	for e := g.ghosts.oldest; e != nil; e = g.ghosts.oldest {
		switch usual := duration(g.control.aim()); {
		case now-e.since < usual:
			return
		case g.overtaken(e) || now-e.since > longPoll:
		case now-g.lastGhost < usual:
			return
		default:
			g.lastGhost = now
		}
		g.ghosts.remove(e, byAge)
		g.spares.put(e)
	}
}

func (g *gate) overtaken(e *entry) bool { return e.serial < g.newestServed }

func (g *gate) snapshot() Stats {
	s, c := g.stats, &g.control
	s.Limit, s.Latency, s.Baseline = c.limit, duration(c.latency), duration(c.baseline.cost)
	return s
}
