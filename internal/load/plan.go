package load

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"time"
)

// Defaults and limits of a [Plan].
const (
	defaultTimeout     = 10 * time.Second
	DefaultMaxInFlight = 10_000

	MaxRate     = 10_000_000
	maxClients  = 1_000_000
	maxThreads  = 1024
	maxDuration = 30 * 24 * time.Hour
	maxTimeout  = time.Hour
	maxBatch    = 10 * time.Millisecond
)

// A Plan describes a test: an open one by Rate, or a closed one by Clients.
type Plan struct {
	// Rate says when requests are due, whatever became of earlier ones.
	Rate    Schedule
	Poisson bool // at random moments, and not evenly spaced
	Storm   *Storm
	// Batch lets a request take along those due less than this after it, to save
	// waking for each. They are timed from when they leave, so none looks quicker.
	Batch time.Duration
	// MaxInFlight makes further requests wait their turn, with their clocks running.
	MaxInFlight int

	// Clients each send a request once their last has ended, for Duration.
	Clients  int
	Duration time.Duration

	// Requests, if set, ends the test after that many.
	Requests int64
	// Timeout limits a request from when it is sent, and its wait for a turn before that.
	Timeout time.Duration
	// WarmUp first runs at the opening rate for this long, and counts nothing.
	WarmUp time.Duration
	// Threads is by default as many as the load needs, up to half the CPUs.
	Threads int
	// Seed makes Poisson arrivals repeat. Zero takes a random one.
	Seed uint64
	SLO  SLO

	// Watch, if set, is called twice a second, from one goroutine.
	Watch func(Progress)
}

// Validate reports what keeps the plan from running.
func (p *Plan) Validate() error {
	peak := p.Rate.with(p.Storm).Peak()
	switch {
	case p.Clients < 0 || p.MaxInFlight < 0 || p.Requests < 0 || p.Threads < 0 || min(p.Duration, p.Timeout, p.WarmUp, p.Batch) < 0:
		return errors.New("a count or a length of time is negative")
	case p.open() == (p.Clients > 0):
		return errors.New("a test needs either a rate or a number of clients")
	case p.length() == 0 && (p.open() || p.Requests == 0):
		return errors.New("the test has no length")
	case p.open() && peak == 0:
		return errors.New("the rate is never above zero")
	case peak > MaxRate:
		return fmt.Errorf("the rate reaches %.0f a second, and the limit is %d; use several machines, and merge the runs", peak, MaxRate)
	case max(p.Clients, p.MaxInFlight) > maxClients:
		return fmt.Errorf("at most %d requests can be under way at once", maxClients)
	case p.Threads > maxThreads:
		return fmt.Errorf("at most %d threads can drive a test", maxThreads)
	case p.length() < 0 || max(p.length(), p.WarmUp) > maxDuration:
		return errors.New("a test can last at most 30 days")
	case p.Timeout > maxTimeout:
		return errors.New("the timeout can be at most an hour")
	case p.Batch > maxBatch:
		return errors.New("a batch can span at most 10 ms")
	case p.Storm != nil && (p.Storm.At < shortestStep.Seconds() || seconds(p.Storm.End())+shortestStep > p.Rate.Duration()):
		return errors.New("a storm needs some calm before and after it; make the test longer")
	}
	return nil
}

func (p *Plan) open() bool { return len(p.Rate) > 0 }

// length is zero for a test that only a count ends.
func (p *Plan) length() time.Duration {
	if p.open() {
		return p.Rate.Duration()
	}
	return p.Duration
}

// slots returns how many requests may be under way at once.
func (p *Plan) slots() int { return cmp.Or(p.Clients, p.MaxInFlight, DefaultMaxInFlight) }

func (p *Plan) lanes() int {
	const ratePerLane, clientsPerLane = 20_000, 16
	needed := 1 + int(p.Rate.with(p.Storm).Peak()/ratePerLane) + p.Clients/clientsPerLane
	return min(cmp.Or(p.Threads, min(needed, max(runtime.GOMAXPROCS(0)/2, 1))), p.slots())
}

func (p Plan) warmingUp() *Plan {
	if p.open() {
		p.Rate = Steady(cmp.Or(p.Rate[0].From, p.Rate[0].To/10, 1), p.WarmUp)
	}
	p.Duration, p.Storm, p.Requests = p.WarmUp, nil, 0
	return &p
}

// share returns one lane's part of n.
func share[N int | int64](n N, lane, lanes int) N { return (n + N(lanes-1-lane)) / N(lanes) }
