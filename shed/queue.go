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
	g.lines[e.rank].add(e, g.usage.of(client))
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
		if l := &g.lines[e.rank]; l.len > 0 && now-e.since > g.control.target() {
			l.serveNewestFirst()
		}
	case refused:
	default:
		g.stats.Admitted--
		g.stats.Canceled++
		g.finish(e, now, Ignored)
		return
	}
	g.spares.put(e)
}

// tick does what the passing of time alone calls for.
func (g *gate) tick(now time.Duration) {
	g.reclaim(now)
	g.control.waiting = g.stats.Waiting > 0
	g.control.review(now)
	g.control.endureSilence(now)
	g.dispatch(now)
	g.trim(now)
	if factor := g.usage.fade(now, 2*g.patience()); factor < 1 {
		for i := range g.lines {
			for _, f := range g.lines[i].turns.flows {
				f.used *= factor
			}
		}
	}
}

// dispatch gives the free slots to those whose turn it is.
func (g *gate) dispatch(now time.Duration) {
	patience := g.patience()
	for i := range g.lines {
		l := &g.lines[i]
		g.expire(l, now, patience)
		if l.len > 0 && (l.dropping(now, patience) || g.tooLong(l, now, patience)) {
			l.serveNewestFirst()
		}
		for l.len > 0 && g.hasSlot() {
			e := l.next()
			if g.tooLate(e, now) {
				g.refuse(e)
				continue
			}
			e.charged = g.control.target()
			g.usage.charge(e.client, e.charged)
			g.leaveLine(e)
			g.start(e, now)
			g.notify(e)
		}
	}
}

// expire refuses those who have waited too long. A burst is given time to clear,
// but in a lasting overload a long wait would only put off the refusal.
func (g *gate) expire(l *line, now, patience time.Duration) {
	for l.len > 0 && now-l.oldest.since >= g.grace(patience) {
		g.drop(l, l.oldest, now)
	}
	if g.control.full && l.swamped(now, patience) {
		brief := max(patience/10, duration(g.control.baseline.cost))
		for l.len > 0 && now-l.victim().since >= brief {
			g.drop(l, l.victim(), now)
		}
	}
}

func (g *gate) drop(l *line, e *entry, now time.Duration) {
	l.noteDrop(now, g.patience())
	g.refuse(e)
}

// trim refuses those for whom there is no room, from the lowest priority up.
func (g *gate) trim(now time.Duration) {
	patience := g.patience()
	room := g.room(patience)
	for i := len(g.lines) - 1; g.stats.Waiting > room; i-- {
		for l := &g.lines[i]; l.len > 0 && g.stats.Waiting > room; {
			g.drop(l, l.victim(), now)
		}
	}
}

// room is how many may wait. Once the back end's pace is known, it is no more
// than can start in time.
func (g *gate) room(patience time.Duration) int {
	if !g.control.full {
		return g.options.MaxQueue
	}
	return min(g.options.MaxQueue, max(restingLimit, int(g.control.throughput*patience.Seconds())))
}

// patience is the longest that a request may wait.
func (g *gate) patience() time.Duration {
	if g.options.MaxWait > 0 {
		return g.options.MaxWait
	}
	return g.control.patience()
}

func (g *gate) grace(patience time.Duration) time.Duration {
	if g.options.MaxWait == 0 && g.control.full && g.control.probe.phase != resting {
		return 2 * patience
	}
	return patience
}

func (g *gate) tooLong(l *line, now, patience time.Duration) bool {
	c := &g.control
	pace := max(c.throughput, float64(c.limit)/max(c.latency, 1e-6))
	return now-l.oldest.since > g.grace(patience)*3/4 || float64(l.len) > pace*max(1, 4*c.baseline.cost)
}

func (g *gate) tooLate(e *entry, now time.Duration) bool {
	return e.deadline-now < duration(g.control.baseline.cost)
}

func (g *gate) refuse(e *entry) {
	g.leaveLine(e)
	e.state = refused
	g.stats.Refused++
	g.notify(e)
}

func (g *gate) leaveLine(e *entry) {
	g.lines[e.rank].take(e, g.usage.of(e.client))
	g.stats.Waiting--
}
