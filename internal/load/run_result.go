package load

import (
	"runtime"
	"time"
)

// result adds up the lanes, once their drivers have returned.
func (t *test) result() *Result {
	r := newResult()
	r.Target, r.Tape, r.Started, r.Interrupted = t.target.Name, t.target.Tape, t.start.UTC(), t.interrupted
	r.Test = Test{
		Rate: t.plan.Rate, Poisson: t.plan.Poisson, Storm: t.plan.Storm, Clients: t.plan.Clients, Runs: 1,
		TimeoutSeconds: t.lanes[0].Timeout.Seconds(), WarmUpSeconds: t.plan.WarmUp.Seconds(),
	}
	r.Generator = Generator{Threads: len(t.lanes), MaxInFlight: t.plan.slots(), CPUSeconds: t.cpu.Seconds(), Busy: t.busy()}
	for _, lane := range t.lanes {
		r.addLedger(&lane.ledger, t.target.Routes)
		// A target has stalled only as far as every lane saw it.
		if !t.plan.open() && (r.Stalls == nil || lane.stalls.Seconds < r.Stalls.Seconds) {
			r.Stalls = new(lane.stalls)
		}
	}
	offering, replying := t.spans()
	r.Seconds, r.ReplySeconds = offering.Seconds(), replying.Seconds()
	return r
}

// spans returns the times over which requests were offered and replies came.
// The second is the longer when a backlog drained after the schedule's end.
func (t *test) spans() (offering, replying time.Duration) {
	first, last := never, time.Duration(0)
	for _, lane := range t.lanes {
		end := lane.end
		if lane.left == 0 { // the count ended it
			end = min(end, max(lane.lastDue, lane.lastEnd))
		}
		offering, first, last = max(offering, end), min(first, lane.firstReply), max(last, lane.lastReply)
	}
	if t.plan.open() {
		return offering, max(offering, last-first)
	}
	return offering, max(offering, last)
}

// busy returns the share of its CPUs that the generator used.
func (t *test) busy() float64 {
	cpus := runtime.GOMAXPROCS(0)
	switch t.target.CPU {
	case Spinning:
		return 0
	case CPUALane:
		cpus = min(cpus, len(t.lanes))
	}
	return t.cpu.Seconds() / float64(cpus) / max(t.elapsed, time.Millisecond).Seconds()
}

func (r *Result) addLedger(l *ledger, routes []string) {
	for i := range l.routes {
		r.Tally.add(&l.routes[i])
		if i < len(routes) && l.routes[i].Requests > 0 {
			r.route(routes[i]).add(&l.routes[i])
		}
	}
	for status, n := range l.status {
		if n > 0 && status > 0 {
			r.Status[status] += n
		}
	}
	r.addErrors(l.errors, l.examples)
	r.Bytes += l.bytes
	if len(r.Timeline.Intervals) == 0 && len(l.timeline.Intervals) > 0 {
		r.Timeline = l.timeline // which its lane no longer needs
	} else {
		r.Timeline.add(&l.timeline, 0)
	}
	r.Generator.add(&Generator{Lags: l.lag, Queued: l.queued, PeakInFlight: l.peakInFlight})
}
