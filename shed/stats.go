package shed

import "time"

// Stats is a limiter's state at one moment, and its counts since it was made.
type Stats struct {
	Limit    int // how much work may be in flight now
	InFlight int // tickets that have not ended
	Waiting  int // requests in the queue

	Admitted uint64 // requests given a slot
	Refused  uint64 // requests turned away, or with CountOnly, that would have been
	Canceled uint64 // requests whose caller left while they waited
	Queued   uint64 // requests that had to wait, whatever came of it

	Latency  time.Duration // the mean time that work has taken of late
	Baseline time.Duration // what it is thought to take when the back end has no queue
}
