package shed

import (
	"container/heap"
	"time"
)

// A line is the requests of one priority that are waiting. The next to go is
// from the client that has used the least of late.
type line struct {
	list
	flows   map[uint64]*flow
	turns   turns
	longest *flow // or near it: it is noted as flows grow
	spare   []*flow

	firstDrop, lastDrop time.Duration // of the latest run of refusals
}

// A flow is one client's part of a line.
type flow struct {
	list
	used  float32
	index int // in turns
}

// turns is a heap of flows.
type turns struct {
	flows []*flow

	// newestFirst is set once the line is too long for everyone in it. Those who
	// came last are then the likeliest to be there still when their reply comes.
	newestFirst bool
}

func (l *line) add(e *entry, used float32) {
	l.push(e, byAge)
	f, known := l.flows[e.client]
	if !known {
		f = l.newFlow(e.client)
	}
	e.flow, f.used = f, used
	f.push(e, byFlow)
	if known {
		heap.Fix(&l.turns, f.index)
	} else {
		heap.Push(&l.turns, f)
	}
	if l.longest == nil || f.len > l.longest.len {
		l.longest = f
	}
}

func (l *line) newFlow(client uint64) (f *flow) {
	if n := len(l.spare); n > 0 {
		f, l.spare = l.spare[n-1], l.spare[:n-1]
	} else {
		f = new(flow)
	}
	if l.flows == nil {
		l.flows = make(map[uint64]*flow)
	}
	l.flows[client] = f
	return f
}

// take removes e, whose client has by now used so much.
func (l *line) take(e *entry, used float32) {
	l.remove(e, byAge)
	f := e.flow
	f.remove(e, byFlow)
	if f.len > 0 {
		f.used = used
		heap.Fix(&l.turns, f.index)
		return
	}
	heap.Remove(&l.turns, f.index)
	delete(l.flows, e.client)
	l.spare = append(l.spare, f)
	if l.len == 0 {
		l.turns.newestFirst = false
	}
}

// next returns the request whose turn it is.
func (l *line) next() *entry { return l.turns.front(l.turns.flows[0]) }

// victim returns the request to refuse when the line must get shorter.
func (l *line) victim() *entry {
	if l.longest.len > l.oldest.flow.len {
		return l.longest.oldest
	}
	return l.oldest
}

func (l *line) serveNewestFirst() {
	if !l.turns.newestFirst {
		l.turns.newestFirst = true
		heap.Init(&l.turns)
	}
}

// fade scales every client's usage, which keeps their order.
func (l *line) fade(factor float32) {
	for _, f := range l.turns.flows {
		f.used *= factor
	}
}

// noteDrop records a refusal. A run of them ends with a pause as long as patience.
func (l *line) noteDrop(now, patience time.Duration) {
	if !l.dropping(now, patience) {
		l.firstDrop = now
	}
	l.lastDrop = now
}

func (l *line) dropping(now, patience time.Duration) bool {
	return l.lastDrop > 0 && now-l.lastDrop < patience
}

// swamped reports whether refusals have gone on for longer than a burst explains.
func (l *line) swamped(now, patience time.Duration) bool {
	return l.dropping(now, patience) && l.lastDrop-l.firstDrop > patience/2
}

func (t *turns) front(f *flow) *entry {
	if t.newestFirst {
		return f.newest
	}
	return f.oldest
}

func (t *turns) Len() int { return len(t.flows) }

func (t *turns) Less(i, j int) bool {
	a, b := t.flows[i], t.flows[j]
	switch {
	case a.used != b.used:
		return a.used < b.used
	case t.newestFirst:
		return a.newest.since > b.newest.since
	}
	return a.oldest.since < b.oldest.since
}

func (t *turns) Swap(i, j int) {
	t.flows[i], t.flows[j] = t.flows[j], t.flows[i]
	t.flows[i].index, t.flows[j].index = i, j
}

func (t *turns) Push(x any) {
	f := x.(*flow)
	f.index = len(t.flows)
	t.flows = append(t.flows, f)
}

func (t *turns) Pop() any {
	last := t.flows[len(t.flows)-1]
	t.flows = t.flows[:len(t.flows)-1]
	return last
}
