package shed

import (
	"container/heap"
	"math/rand/v2"
	"slices"
	"time"
)

// A world is a gate between clients and a back end, in virtual time.
type world struct {
	gate    gate
	backend backend
	rand    *rand.Rand
	now     time.Duration
	events  events
	ticking bool
	waiters map[*entry]*call
	decided []*entry
	calls   []*call
}

// A call is one request, as its client sees it.
type call struct {
	crowd       *crowd
	sent, ended time.Duration
	fate        fate
	entry       *entry
	then        func(fate)
}

type fate int

const (
	pending fate = iota
	answered
	turnedAway
	timedOut
	errored
)

// A crowd sends requests at random moments, or from so many clients in a loop.
type crowd struct {
	rate        float64 // a second
	loops       int
	burst       int
	from, to    time.Duration
	priority    Priority
	client      uint64        // with 0, each request is from a new client
	timeout     time.Duration // with 0, one second
	work        work          // with nil, the back end's own
	bypass      bool          // its requests need no worker, as with long polls
	hasDeadline bool          // its timeout reaches the limiter as a deadline

	alive []*call // oldest first
}

func newWorld(seed uint64, options Options, b backend) *world {
	w := &world{backend: b, rand: rand.New(rand.NewPCG(seed, 9)), waiters: map[*entry]*call{}}
	options, err := options.withDefaults()
	if err != nil {
		panic(err)
	}
	w.gate.init(options, func(e *entry) { w.decided = append(w.decided, e) })
	return w
}

func (w *world) after(d time.Duration, do func()) {
	w.events.count++
	w.events.heap = append(w.events.heap, event{w.now + d, w.events.count, do})
	heap.Fix(&w.events, w.events.Len()-1)
}

func (w *world) run() { w.runWhile(func() bool { return true }) }

func (w *world) runWhile(more func() bool) {
	for w.events.Len() > 0 && more() {
		next := w.events.heap[0]
		heap.Pop(&w.events)
		w.now = next.at
		next.do()
		for _, e := range w.decided {
			w.resume(e)
		}
		w.decided = w.decided[:0]
		if w.gate.stats.Waiting > 0 && !w.ticking {
			w.ticking = true
			w.after(tickEvery, func() { w.ticking = false; w.gate.tick(w.now) })
		}
	}
}

func (w *world) add(c *crowd) {
	var open, loop func()
	open = func() {
		if w.now < c.to {
			w.send(c, nil)
			w.after(duration(w.rand.ExpFloat64()/c.rate), open)
		}
	}
	loop = func() {
		if w.now < c.to {
			w.send(c, func(f fate) {
				pause := ms / 10
				if f != answered {
					pause = 100 * ms
				}
				w.after(pause, loop)
			})
		}
	}
	if c.rate > 0 {
		w.after(c.from, open)
	}
	for range c.loops {
		w.after(c.from, loop)
	}
	for range c.burst {
		w.after(c.from, func() { w.send(c, nil) })
	}
}

func (w *world) send(from *crowd, then func(fate)) {
	c := &call{crowd: from, sent: w.now, then: then}
	w.calls = append(w.calls, c)
	timeout, deadline := from.timeout, never
	if timeout == 0 {
		timeout = time.Second
	}
	if from.hasDeadline {
		deadline = w.now + timeout
	}
	if from.alive = append(from.alive, c); len(from.alive) == 1 {
		w.watch(from, timeout)
	}
	if c.entry = w.gate.enter(w.now); c.entry != nil {
		w.forward(c)
		return
	}
	client := from.client * 0x9e3779b97f4a7c15
	if client == 0 {
		client = w.rand.Uint64()
	}
	c.entry = w.gate.join(w.now, from.priority, client, deadline)
	w.waiters[c.entry] = c
}

func (w *world) resume(e *entry) {
	c := w.waiters[e]
	delete(w.waiters, e)
	if e.state == refused {
		w.gate.spares.put(e)
		w.end(c, turnedAway)
	} else {
		w.forward(c)
	}
}

// forward sends the work, which the back end does whether or not its client stays.
func (w *world) forward(c *call) {
	w.backend.serve(w, c.crowd, func(outcome Outcome) {
		if c.fate != pending {
			return
		}
		w.gate.finish(c.entry, w.now, outcome)
		if outcome == Served {
			w.end(c, answered)
		} else {
			w.end(c, errored)
		}
	})
}

// watch times out a crowd's calls, with one event at a time.
func (w *world) watch(c *crowd, timeout time.Duration) {
	w.after(c.alive[0].sent+timeout-w.now, func() {
		w.giveUp(c.alive[0])
		for len(c.alive) > 0 && c.alive[0].fate != pending {
			c.alive = c.alive[1:]
		}
		if len(c.alive) > 0 {
			w.watch(c, timeout)
		}
	})
}

func (w *world) giveUp(c *call) {
	switch {
	case c.fate != pending:
		return
	case c.entry.state == waiting:
		delete(w.waiters, c.entry)
		w.gate.cancel(c.entry, w.now)
	default:
		w.gate.finish(c.entry, w.now, Abandoned)
	}
	w.end(c, timedOut)
}

func (w *world) end(c *call, f fate) {
	c.fate, c.ended = f, w.now
	if c.then != nil {
		c.then(f)
	}
}

// A tally is what became of some calls.
type tally struct {
	seconds float64
	sent    int
	fates   [errored + 1]int
	times   [errored + 1][]time.Duration
}

// tally counts the calls sent in a span of seconds, by one crowd or with nil by all.
func (w *world) tally(from, to float64, by *crowd) tally {
	t := tally{seconds: to - from}
	for _, c := range w.calls {
		if c.sent >= duration(from) && c.sent < duration(to) && (by == nil || c.crowd == by) {
			t.sent++
			t.fates[c.fate]++
			t.times[c.fate] = append(t.times[c.fate], c.ended-c.sent)
		}
	}
	return t
}

func (t tally) goodput() float64     { return float64(t.fates[answered]) / t.seconds }
func (t tally) share(f fate) float64 { return float64(t.fates[f]) / float64(t.sent) }

func (t tally) meanMS() float64 {
	var sum time.Duration
	for _, took := range t.times[answered] {
		sum += took
	}
	return 1000 * sum.Seconds() / float64(t.fates[answered])
}

// ms returns a quantile of the time that calls took to meet a fate.
func (t tally) ms(f fate, quantile float64) float64 {
	times := slices.Sorted(slices.Values(t.times[f]))
	if len(times) == 0 {
		return never.Seconds()
	}
	return 1000 * times[int(quantile*float64(len(times)-1))].Seconds()
}

type event struct {
	at    time.Duration
	order int
	do    func()
}

type events struct {
	heap  []event
	count int
}

func (e *events) Len() int      { return len(e.heap) }
func (e *events) Swap(i, j int) { e.heap[i], e.heap[j] = e.heap[j], e.heap[i] }
func (e *events) Push(x any)    { e.heap = append(e.heap, x.(event)) }

func (e *events) Less(i, j int) bool {
	a, b := &e.heap[i], &e.heap[j]
	return a.at < b.at || a.at == b.at && a.order < b.order
}

func (e *events) Pop() any {
	e.heap = e.heap[:len(e.heap)-1]
	return nil // nobody looks, and boxing an event would allocate
}
