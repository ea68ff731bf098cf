package shed

import "time"

// join queues a request that could not enter. It is decided when notify says so,
// which may be before join returns.
func (g *gate) join(now time.Duration, priority Priority, client uint64, deadline time.Duration) *entry {
	e := g.spares.get()
	e.state, e.since, e.deadline, e.client, e.rank = waiting, now, deadline, client, uint8(priority.rank())
	if e.decided == nil {
		e.decided = make(chan struct{}, 1)
	}
	g.lines[e.rank].add(e, g.overuse(client))
	g.burst.lastJoined = now
	g.stats.Waiting++
	g.stats.Queued++
	if g.tooLate(e, now) {
		g.refuse(e)
	}
	g.trim(now)
	return e
}

// cancel takes back a request whose caller has left, even if it has just been decided.
func (g *gate) cancel(e *entry, now time.Duration) {
	switch e.state {
	case waiting:
		g.leaveLine(e)
		g.stats.Canceled++
		g.noteImpatience(e, now-e.since)
		if now-e.since > g.patience()/2 {
			g.lines[e.rank].noteDrop(now, g.patience())
		}
		g.spares.put(e)
	case refused:
		g.spares.put(e)
	default:
		g.stats.Admitted--
		g.stats.Canceled++
		g.finish(e, now, Ignored)
	}
}

// tick does what the passing of time alone calls for.
func (g *gate) tick(now time.Duration) {
	g.reclaim(now)
	g.control.waiting = g.stats.Waiting > 0
	g.control.review(now)
	g.control.endureSilence(now)
	g.dispatch(now)
	g.passBurst(now)
	g.trim(now)
	if factor := g.usage.fade(now, duration(2*g.control.timely())); factor < 1 {
		for i := range g.lines {
			g.lines[i].fade(factor)
		}
	}
}

// dispatch gives the free slots to those whose turn it is.
func (g *gate) dispatch(now time.Duration) {
	for i := range g.lines {
		l := &g.lines[i]
		g.expire(l, now)
		if l.len > 0 && g.tooLong(l, now) {
			l.serveNewestFirst()
		}
		for l.len > 0 && g.hasSlot() {
			if e := l.next(); g.tooLate(e, now) {
				g.refuse(e)
			} else {
				g.admit(e, now, duration(g.control.aim()))
			}
		}
	}
}

// admit starts a request that has waited, and charges its client in advance.
func (g *gate) admit(e *entry, now, charge time.Duration) {
	e.charged, e.waited = charge, now-e.since
	g.usage.charge(e.client, e.charged)
	g.leaveLine(e)
	g.start(e, now)
	g.notify(e)
}

// expire refuses those who have waited too long. A burst is given time to clear,
// but in a lasting overload a long wait would only put off the refusal.
func (g *gate) expire(l *line, now time.Duration) {
	for l.len > 0 && now-l.oldest.since >= g.patienceWith(l.oldest) {
		g.drop(l, l.oldest, now)
	}
	if patience := g.patience(); g.control.full && l.swamped(now, patience) {
		brief := max(patience/10, duration(g.control.baseline.cost))
		for l.len > 0 && now-l.victim().since >= brief {
			g.drop(l, l.victim(), now)
		}
	}
}

// trim refuses those for whom there is no room, from the lowest priority up.
func (g *gate) trim(now time.Duration) {
	room := g.room()
	for i := len(g.lines) - 1; g.stats.Waiting > room; i-- {
		for l := &g.lines[i]; l.len > 0 && g.stats.Waiting > room; {
			g.drop(l, l.victim(), now)
		}
	}
}

// room is how many may wait. Once the back end's pace is known, it is no more
// than can start in time.
func (g *gate) room() int {
	room := float64(g.options.MaxQueue)
	if g.control.full {
		room = min(room, max(restingLimit, g.control.throughput*seconds(g.patience())))
	}
	return int(room)
}

// patience is how long a request may wait.
func (g *gate) patience() time.Duration {
	if g.options.MaxWait > 0 {
		return g.options.MaxWait
	}
	return g.control.patience()
}

// patienceWith allows for a probe, since that delay is the limiter's own doing.
func (g *gate) patienceWith(e *entry) time.Duration {
	c := &g.control
	if g.options.MaxWait == 0 && c.full && (c.probe.phase != resting || e.since < c.probe.ended) {
		return 2 * g.patience()
	}
	return g.patience()
}

// tooLong reports whether some in a line will not be served in time, whatever the order.
func (g *gate) tooLong(l *line, now time.Duration) bool {
	c := &g.control
	pace := max(c.throughput, float64(c.limit)/max(c.latency, instant))
	return float64(l.len) > pace*c.timely() ||
		now-l.oldest.since > g.patienceWith(l.oldest)/4*3 ||
		l.swamped(now, g.patience())
}

// noteImpatience hears that a caller left after a wait: callers have less time than the limiter allows.
func (g *gate) noteImpatience(e *entry, waited time.Duration) {
	if l := &g.lines[e.rank]; l.len > 0 && seconds(waited) > g.control.aim() {
		l.serveNewestFirst()
	}
}

func (g *gate) tooLate(e *entry, now time.Duration) bool {
	return e.deadline-now < duration(g.control.baseline.cost)
}

// overuse is a client's usage, or 0 if it is slight. Ranking by slight differences
// would put a client who came twice behind an endless line of newcomers.
func (g *gate) overuse(client uint64) float32 {
	c, used := &g.control, g.usage.of(client)
	if float64(used) < max(4*c.aim(), float64(c.limit)*c.timely()/100) {
		return 0
	}
	return used
}

func (g *gate) drop(l *line, e *entry, now time.Duration) {
	l.noteDrop(now, g.patience())
	g.refuse(e)
}

func (g *gate) refuse(e *entry) {
	g.leaveLine(e)
	e.state = refused
	g.stats.Refused++
	g.notify(e)
}

func (g *gate) leaveLine(e *entry) {
	g.lines[e.rank].take(e, g.overuse(e.client))
	g.stats.Waiting--
}
