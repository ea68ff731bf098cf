package load

import (
	"context"
	"sync"
)

// A Target is what a test loads. It keeps its place from one run to the next,
// so that a tape goes on and does not start again. It takes one run at a time.
type Target struct {
	Name string // for reports, so with no secret in it

	// Drive works a lane until it is over. When ctx ends, it must end the
	// requests under way, as [Interrupted].
	Drive func(ctx context.Context, lane *Lane) error

	// Routes name the kinds of request, and Route returns the index of one's kind.
	Routes []string
	Route  func(seq int64) int

	Tape *Tape
	CPU  CPUUse

	next int64
}

// A Tape describes the list of requests that a target goes round.
type Tape struct {
	Requests int `json:"requests"`
	Distinct int `json:"distinct"` // above Requests if they differ each time round
}

// CPUUse says how to tell that a driver has run out of CPU.
type CPUUse int

// The ways in which drivers use CPUs.
const (
	AnyCPU   CPUUse = iota // goroutines
	CPUALane               // one thread for each lane
	Spinning               // always busy, so there is no telling
)

func (t *Target) routeOf(seq int64) int {
	if len(t.Routes) < 2 {
		return 0
	}
	return t.Route(seq)
}

// Func returns a target that calls f for each request, in a goroutine. seq counts
// the requests from 0. f must return soon after ctx ends.
func Func(name string, f func(ctx context.Context, seq int64) Outcome) *Target {
	return &Target{Name: name, Drive: func(ctx context.Context, lane *Lane) error {
		d := &funcDriver{f: f, lane: lane, idle: make(chan struct{}, 1)}
		d.drive(ctx)
		return nil
	}}
}

type funcDriver struct {
	f    func(context.Context, int64) Outcome
	lane *Lane
	idle chan struct{} // a worker has run out of work
}

func (d *funcDriver) drive(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	alarm := newAlarm()
	for {
		now := d.lane.Now()
		if ticket, ok := d.lane.Next(now); ok {
			workers.Go(func() { d.work(ctx, ticket) })
			continue
		}
		at, over := d.lane.Wake(now)
		if over {
			return
		}
		alarm.wait(d.lane.start.Add(at), d.idle)
	}
}

// work goes on for as long as another request is due when one ends.
func (d *funcDriver) work(ctx context.Context, ticket Ticket) {
	for more := true; more; {
		outcome := d.call(ctx, ticket)
		now := d.lane.Now()
		d.lane.Done(ticket, outcome, now)
		ticket, more = d.lane.Next(now)
	}
	select {
	case d.idle <- struct{}{}:
	default:
	}
}

func (d *funcDriver) call(ctx context.Context, ticket Ticket) Outcome {
	timed, cancel := context.WithDeadline(ctx, d.lane.start.Add(ticket.Deadline))
	defer cancel()
	outcome := d.f(timed, ticket.Seq)
	if !outcome.answered() && ctx.Err() != nil {
		return Outcome{Cause: Interrupted}
	}
	return outcome
}
