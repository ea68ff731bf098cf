package load

import "time"

const (
	// shortestStall is the least silence that is worth remembering.
	shortestStall = 250 * time.Millisecond
	maxCauses     = 50
	otherCause    = Cause("other")
)

// A ledger is what a lane has seen. Its size does not depend on the number of requests.
type ledger struct {
	routes   []Tally
	unsent   []int64 // scratch, by route
	timeline Timeline
	status   [1000]int64
	errors   map[Cause]int64
	examples map[Cause]string
	bytes    int64

	lag          Histogram
	queued       int64
	peakInFlight int

	lastDue, lastEnd      time.Duration
	firstReply, lastReply time.Duration
	stalls                Stalls
}

// Stalls are the spells of 250 ms or more in which no request of a closed test ended.
type Stalls struct {
	Seconds        float64 `json:"seconds"`
	LongestSeconds float64 `json:"longest_seconds"`
	LongestAt      float64 `json:"longest_at_seconds"`
}

func newLedger(routes int) ledger {
	routes = max(routes, 1)
	return ledger{
		routes: make([]Tally, routes), unsent: make([]int64, routes),
		errors: map[Cause]int64{}, examples: map[Cause]string{}, firstReply: never,
	}
}

func (l *ledger) recordSend(lag time.Duration, queued bool) {
	l.lag.record(lag, 1, coarse)
	if queued {
		l.queued++
	}
}

func (l *ledger) record(o *Outcome, route int, due, now time.Duration, n int64) {
	l.routes[route].record(o, now-due, n, fine)
	l.timeline.at(due).record(o, now-due, n, coarse)
	if o.Cause == "" {
		return
	}
	cause := o.Cause
	if len(l.errors) >= maxCauses && l.errors[cause] == 0 {
		cause = otherCause
	}
	l.errors[cause] += n
	if o.Err != nil && l.examples[cause] == "" {
		l.examples[cause] = o.Err.Error()
	}
}

// recordEnd notes the moment at which a request that was sent ended.
func (l *ledger) recordEnd(o *Outcome, now time.Duration) {
	if silence := now - l.lastEnd; silence >= shortestStall {
		l.stalls.Seconds += silence.Seconds()
		if silence.Seconds() > l.stalls.LongestSeconds {
			l.stalls.LongestSeconds, l.stalls.LongestAt = silence.Seconds(), l.lastEnd.Seconds()
		}
	}
	l.lastEnd = max(l.lastEnd, now)
	if !o.answered() {
		return
	}
	l.firstReply, l.lastReply = min(l.firstReply, now), max(l.lastReply, now)
	l.status[o.Status]++
	l.bytes += o.Bytes
	interval := l.timeline.at(now)
	interval.Replies++
	if o.Cause == "" {
		interval.GoodReplies++
	}
}
