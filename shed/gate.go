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

	slots  list // the entries that hold one, oldest first
	ghosts list // abandoned work, whose slots are kept a little longer
	lines  [priorities]line
	usage  usage
	spares spares

	stats        Stats         // but for what the control knows
	lastServed   time.Duration // or when the slots last stood empty
	newestServed uint64
	shadow       int // with CountOnly: what would be in flight or waiting
}

const (
	never = time.Duration(math.MaxInt64)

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
	if g.options.CountOnly {
		return g.enterCounting(now)
	}
	if g.stats.Waiting > 0 {
		return nil
	}
	if g.ghosts.len > 0 || !g.hasSlot() {
		if g.reclaim(now); !g.hasSlot() {
			return nil
		}
	}
	e := g.spares.get()
	e.charged = 0
	g.start(e, now)
	return e
}

func (g *gate) hasSlot() bool {
	return g.slots.len+g.ghosts.len < g.control.limit && g.stats.InFlight < g.options.MaxLimit
}

func (g *gate) start(e *entry, now time.Duration) {
	if g.slots.len == 0 {
		g.lastServed = now
	}
	g.slots.push(e, byAge)
	e.state, e.since, e.load = holding, now, g.slots.len+g.ghosts.len
	g.control.start(e)
	g.stats.InFlight++
	g.stats.Admitted++
}

// finish ends the work of an entry that was admitted.
func (g *gate) finish(e *entry, now time.Duration, outcome Outcome) {
	g.stats.InFlight--
	if outcome == Served {
		g.lastServed, g.newestServed = now, max(g.newestServed, e.serial)
		if took := now - e.since; e.state != writtenOff || took < longPoll {
			g.control.noteServed(took)
		}
	}
	if g.options.CountOnly {
		g.finishCounting(e, outcome)
	}
	held := e.state != writtenOff
	if held {
		g.release(e, now, outcome)
	}
	// Were its slot free at once, callers who leave could send any amount of work.
	e.deadline = e.since + duration(2*max(g.control.aim(), g.control.typical))
	if held && outcome == Abandoned && e.deadline > now && !g.options.CountOnly {
		g.ghosts.push(e, byAge)
	} else {
		g.spares.put(e)
	}
	if g.stats.Waiting > 0 {
		g.dispatch(now)
	}
}

func (g *gate) release(e *entry, now time.Duration, outcome Outcome) {
	g.slots.remove(e, byAge)
	if e.charged > 0 && outcome != Abandoned {
		inside := duration(max(0, g.control.latency-g.control.baseline.cost))
		g.usage.charge(e.client, max(now-e.since-inside, (now-e.since)/8)-e.charged)
	}
	if outcome == Abandoned && seconds(now-e.since) < g.control.baseline.cost/2 {
		outcome = Ignored
	}
	g.control.waiting = g.stats.Waiting > 0 || g.shadow > g.control.limit
	g.control.finish(e, now, outcome)
}

// reclaim frees the slots of ghosts whose time is up, and of work that has run
// far longer than the rest. A few long polls would otherwise take them all.
func (g *gate) reclaim(now time.Duration) {
	for e := g.ghosts.oldest; e != nil && e.deadline <= now; e = g.ghosts.oldest {
		g.ghosts.remove(e, byAge)
		g.spares.put(e)
	}
	for e := g.slots.oldest; e != nil && now-e.since > g.control.longestHold(); e = g.slots.oldest {
		e.state = writtenOff
		if e.serial > g.newestServed {
			g.control.noteServed(now - e.since)
		}
		g.release(e, now, Served)
	}
}

func (g *gate) snapshot() Stats {
	s := g.stats
	s.Limit, s.Latency, s.Baseline = g.control.limit, duration(g.control.latency), duration(g.control.baseline.cost)
	return s
}
