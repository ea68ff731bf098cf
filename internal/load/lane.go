package load

import (
	"cmp"
	"math"
	"sync"
	"time"
)

const (
	// catchUp is how long after its end a test still sends requests that are overdue.
	catchUp = 2 * time.Second
	// rest holds back a client whose connection broke, so that it does not spin on a dead target.
	rest = 10 * time.Millisecond
	// longestNap bounds how late a driver sees that the test was stopped.
	longestNap = 50 * time.Millisecond
)

// A Lane is one thread's share of a test. A driver calls [Lane.Next] for
// requests and [Lane.Done] once for each, until [Lane.Wake] says that it is over.
// Every moment is by the clock of [Lane.Now]. It is safe for concurrent use.
type Lane struct {
	Index   int // from 0, among the lanes of this test
	Timeout time.Duration

	start  time.Time
	target *Target
	stride int64
	batch  time.Duration

	mu       sync.Mutex
	arrivals *arrivals     // nil in a closed test
	due      time.Duration // of the next request, or never
	batchEnd time.Duration // requests due before it may leave early
	seq      int64         // of the next request
	left     int64         // requests that may yet be scheduled
	end      time.Duration // nothing is scheduled after it
	lastSend time.Duration // nothing is sent after it
	slots    int
	inFlight int
	resting  int // clients that may send again at rested
	rested   time.Duration
	freed    time.Duration // when a request last ended with every slot taken
	ledger
}

// A Ticket is a request to send.
type Ticket struct {
	Seq      int64 // its place in the target's sequence
	Deadline time.Duration
	due      time.Duration
}

func newLane(target *Target, p *Plan, index, lanes int, seed uint64) *Lane {
	l := &Lane{
		Index: index, Timeout: cmp.Or(p.Timeout, defaultTimeout), target: target, stride: int64(lanes),
		seq: target.next + int64(index), left: math.MaxInt64, end: cmp.Or(p.length(), never),
		slots: share(p.slots(), index, lanes), ledger: newLedger(len(target.Routes)),
	}
	l.lastSend = l.end + catchUp
	if p.open() {
		l.arrivals = newArrivals(p, index, lanes, seed)
		l.due, l.batch = l.arrivals.next(), p.Batch
	}
	if p.Requests > 0 {
		if l.left = share(p.Requests, index, lanes); l.left == 0 {
			l.due = never
		}
	}
	return l
}

// Now returns the time since the test began.
func (l *Lane) Now() time.Duration { return time.Since(l.start) }

// Next returns a request to send at once, if one is due and may be sent.
func (l *Lane) Next(now time.Duration) (Ticket, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.arrivals == nil {
		l.readyClients(now)
	} else if l.overdue(now) {
		l.abandonOverdue(now)
	}
	if l.due > now && l.due >= l.batchEnd || l.full() || l.overdue(now) {
		return Ticket{}, false
	}
	ticket := Ticket{Seq: l.seq, Deadline: now + l.Timeout, due: min(l.due, now)}
	if l.arrivals != nil {
		l.recordSend(now-ticket.due, l.due < l.freed)
		if l.due >= l.batchEnd {
			l.batchEnd = l.due + l.batch
		}
	}
	l.inFlight++
	l.peakInFlight = max(l.peakInFlight, l.inFlight)
	l.advance()
	return ticket, true
}

// Done records how a request ended. One that ends after its deadline has timed out.
func (l *Lane) Done(t Ticket, o Outcome, now time.Duration) {
	if now >= t.Deadline {
		o = Outcome{Cause: Timeout}
	}
	route := l.target.routeOf(t.Seq)

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.full() {
		l.freed = now
	}
	l.inFlight--
	if l.arrivals == nil && !o.answered() && o.Cause != Timeout {
		if l.resting++; l.resting == 1 {
			l.rested = now + rest
		}
	}
	l.record(&o, route, t.due, now, 1)
	l.recordEnd(&o, now)
}

// Wake returns when to call Next again if no request ends before then, and
// whether the lane's work is over.
func (l *Lane) Wake(now time.Duration) (at time.Duration, over bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch at = l.due; {
	case l.due == never:
		// An open test lasts to its end though the last request is done, unless a count ends it.
		if l.inFlight == 0 {
			at, over = l.end, l.arrivals == nil || l.left == 0 || now >= l.end
		}
	case !l.full():
	case l.arrivals != nil:
		at = min(l.due+l.Timeout, l.lastSend)
	case l.resting > 0:
		at = l.rested
	default:
		at = never
	}
	return min(at, now+longestNap), over
}

// Open reports whether requests fall due whatever became of earlier ones.
func (l *Lane) Open() bool { return l.arrivals != nil }

// Paced reports whether the next request waits only for its time, and for no reply.
func (l *Lane) Paced() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.Open() && l.due != never && !l.full()
}

// stop ends the schedule early.
func (l *Lane) stop(now time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.end, l.lastSend = min(l.end, now), min(l.lastSend, now+longestNap)
	if l.due > l.end {
		l.due = never
	}
}

func (l *Lane) full() bool { return l.inFlight+l.resting >= l.slots }

// readyClients makes a closed test's next request due now, while the test lasts.
func (l *Lane) readyClients(now time.Duration) {
	if now >= l.rested {
		l.resting = 0
	}
	if now >= l.end {
		l.due = never
	} else if l.due != never {
		l.due = now
	}
}

func (l *Lane) advance() {
	l.lastDue = l.due
	l.seq += l.stride
	if l.arrivals != nil {
		l.due = l.arrivals.next()
	}
	if l.left--; l.left == 0 || l.due > l.end {
		l.due = never
	}
}

func (l *Lane) overdue(now time.Duration) bool {
	return l.due <= now && (now-l.due >= l.Timeout || now >= l.lastSend)
}

// abandonOverdue gives up a millisecond's worth of requests. It takes them in
// bulk, since a lane that is behind has many, and no more, since replies are waiting.
func (l *Lane) abandonOverdue(now time.Duration) {
	first := l.due
	for l.overdue(now) && l.due.Truncate(time.Millisecond) == first.Truncate(time.Millisecond) {
		l.unsent[l.target.routeOf(l.seq)]++
		l.advance()
	}
	for route, n := range l.unsent {
		if n > 0 {
			l.record(&Outcome{Cause: NeverSent}, route, first, now, n)
		}
	}
	clear(l.unsent)
}
