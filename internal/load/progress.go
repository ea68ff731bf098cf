package load

import "time"

const progressEvery = 500 * time.Millisecond

// Progress is a look at a test under way.
type Progress struct {
	Phase    string // such as "warming up"; empty for the test itself
	Elapsed  time.Duration
	Done     float64 // the part of this phase, from 0 to 1
	InFlight int
	Errors   int64 // so far

	// These are of about the last second.
	Rate    float64 // of replies
	Latency Percentiles
}

func (t *test) progress() Progress {
	p := Progress{Phase: t.phase, Elapsed: time.Since(t.start)}
	var recent Tally
	var ended int64
	for _, lane := range t.lanes {
		lane.mu.Lock()
		for i := range lane.routes {
			ended += lane.routes[i].Requests
			p.Errors += lane.routes[i].Requests - lane.routes[i].OK
		}
		p.InFlight += lane.inFlight
		p.Rate += lane.timeline.rateBefore(p.Elapsed)
		recent.add(lane.timeline.lastEnded())
		lane.mu.Unlock()
	}
	p.Latency = PercentilesOf(recent.Overall())
	if length := t.plan.length(); length > 0 {
		p.Done = p.Elapsed.Seconds() / length.Seconds()
	}
	if t.plan.Requests > 0 {
		p.Done = max(p.Done, float64(ended)/float64(t.plan.Requests))
	}
	p.Done = min(p.Done, 1)
	return p
}

func (t *Timeline) rateBefore(now time.Duration) float64 {
	from := max(now-time.Second, 0).Truncate(t.Step())
	var replies int64
	for _, interval := range t.Intervals[t.index(from):] {
		replies += interval.Replies
	}
	return float64(replies) / (now - from).Seconds()
}

// lastEnded tallies the latest second of the schedule from which any request has ended.
func (t *Timeline) lastEnded() *Tally {
	end := len(t.Intervals)
	for end > 0 && t.Intervals[end-1].Requests == 0 {
		end--
	}
	return &sum(t.Intervals[max(end-1-int(time.Second/t.Step()), 0):end]).Tally
}
