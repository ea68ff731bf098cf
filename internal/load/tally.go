package load

import "time"

// A Cause is why a request was not good. A target may add its own.
type Cause string

// The causes that the accounts treat apart.
const (
	Timeout     Cause = "timeout"
	Interrupted Cause = "interrupted" // under way when the test was stopped
	NeverSent   Cause = "never_sent"  // its turn never came
	NoSockets   Cause = "no_sockets"
	NoPorts     Cause = "no_ports"
)

// An Outcome is how a request ended. The zero value is a good reply.
type Outcome struct {
	Cause    Cause // empty for a good reply
	Rejected bool  // the reply came whole, and failed a check
	Status   int   // of a whole reply, if it has one; below 1000
	Bytes    int64 // of its body
	Err      error // the first for each cause is reported, so it must hold no secret
}

func (o *Outcome) answered() bool { return o.Cause == "" || o.Rejected }

// Counts account for every request that was scheduled:
//
//	Requests = Answered + Failed + TimedOut + NeverSent
type Counts struct {
	Requests  int64 `json:"requests"`
	OK        int64 `json:"ok"` // those of Answered that passed the checks
	Answered  int64 `json:"answered"`
	Failed    int64 `json:"failed"`
	TimedOut  int64 `json:"timed_out"`
	NeverSent int64 `json:"never_sent"`
}

// ErrorShare returns the part of the requests that were not good, from 0 to 1.
func (c Counts) ErrorShare() float64 {
	return float64(c.Requests-c.OK) / float64(max(c.Requests, 1))
}

// Histograms hold the latency of each request, once.
type Histograms struct {
	Good      Histogram `json:"good,omitzero"`
	Failed    Histogram `json:"failed,omitzero"`    // bad replies and broken connections
	Abandoned Histogram `json:"abandoned,omitzero"` // how long each had waited when it was given up
}

// A Tally is what became of some requests.
type Tally struct {
	Counts
	Latency    Percentiles `json:"latency_ms"` // of [Tally.Overall]
	Histograms Histograms  `json:"histograms"`
}

func (t *Tally) record(o *Outcome, latency time.Duration, n int64, digits precision) {
	count, histogram := &t.Failed, &t.Histograms.Failed
	switch {
	case o.Cause == "":
		t.OK += n
		count, histogram = &t.Answered, &t.Histograms.Good
	case o.Rejected:
		count = &t.Answered
	case o.Cause == Timeout:
		count, histogram = &t.TimedOut, &t.Histograms.Abandoned
	case o.Cause == Interrupted:
		histogram = &t.Histograms.Abandoned
	case o.Cause == NeverSent:
		count, histogram = &t.NeverSent, &t.Histograms.Abandoned
	case o.Cause == NoSockets, o.Cause == NoPorts:
		count = &t.NeverSent
	}
	t.Requests += n
	*count += n
	histogram.record(latency, n, digits)
}

func (t *Tally) add(other *Tally) {
	t.Requests += other.Requests
	t.OK += other.OK
	t.Answered += other.Answered
	t.Failed += other.Failed
	t.TimedOut += other.TimedOut
	t.NeverSent += other.NeverSent
	t.Histograms.Good.add(other.Histograms.Good)
	t.Histograms.Failed.add(other.Histograms.Failed)
	t.Histograms.Abandoned.add(other.Histograms.Abandoned)
}

// Overall returns the latency of every request. A failure counts only where it
// raises a percentile: a server that refuses half its requests at once has not
// become faster.
func (t *Tally) Overall() Distribution {
	var o overall
	o.withoutFailures.add(t.Histograms.Good)
	o.withoutFailures.add(t.Histograms.Abandoned)
	if t.Histograms.Failed.Count() > 0 {
		o.withFailures.add(o.withoutFailures)
		o.withFailures.add(t.Histograms.Failed)
	}
	return o
}

// NotGood returns the latency of the requests that got no good reply.
func (t *Tally) NotGood() (h Histogram) {
	h.add(t.Histograms.Failed)
	h.add(t.Histograms.Abandoned)
	return h
}

type overall struct{ withFailures, withoutFailures Histogram }

func (o overall) At(percentile float64) time.Duration {
	return max(o.withFailures.At(percentile), o.withoutFailures.At(percentile))
}

func (t *Tally) summarize() {
	if t.OK == t.Requests { // spares a copy of each interval's histogram
		t.Latency = PercentilesOf(t.Histograms.Good)
		return
	}
	t.Latency = PercentilesOf(t.Overall())
}

// balances reports whether the counts agree with each other and the histograms.
func (t *Tally) balances() bool {
	h := &t.Histograms
	return min(t.OK, t.Answered-t.OK, t.Failed, t.TimedOut, t.NeverSent) >= 0 &&
		t.Requests == t.Answered+t.Failed+t.TimedOut+t.NeverSent &&
		t.OK == h.Good.Count() && t.Requests == t.OK+h.Failed.Count()+h.Abandoned.Count()
}
