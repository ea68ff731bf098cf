package load

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"
)

// grace is how long the requests under way may take once a test is stopped.
const grace = time.Second

// Run plays a plan against a target. When ctx ends, it stops early and returns
// the result so far. Requests that fail are in the result, and are no error.
func Run(ctx context.Context, target *Target, plan Plan) (*Result, error) {
	return run(ctx, target, &plan, "")
}

func run(ctx context.Context, target *Target, plan *Plan, phase string) (*Result, error) {
	if err := plan.Validate(); err != nil {
		return nil, err
	}
	if plan.WarmUp > 0 {
		if err := newTest(target, plan.warmingUp(), "warming up").play(ctx); err != nil {
			return nil, err
		}
	}
	t := newTest(target, plan, phase)
	if err := t.play(ctx); err != nil {
		return nil, err
	}
	result := t.result()
	result.conclude(plan.SLO)
	return result, nil
}

// A test is one pass through a plan.
type test struct {
	target *Target
	plan   *Plan
	phase  string
	lanes  []*Lane

	start        time.Time
	elapsed, cpu time.Duration
	interrupted  bool
}

func newTest(target *Target, plan *Plan, phase string) *test {
	t := &test{target: target, plan: plan, phase: phase, lanes: make([]*Lane, plan.lanes())}
	seed := cmp.Or(plan.Seed, rand.Uint64())
	for i := range t.lanes {
		t.lanes[i] = newLane(target, plan, i, len(t.lanes), seed)
	}
	return t
}

func (t *test) play(ctx context.Context) error {
	requests, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	cpu := processCPU()
	t.start = time.Now()
	if ctx.Err() != nil {
		t.stop(-1) // before the first request
	}
	var drivers errgroup.Group
	for _, lane := range t.lanes {
		lane.start = t.start
		drivers.Go(func() error { return t.target.Drive(requests, lane) })
	}
	done := make(chan error)
	go func() { done <- drivers.Wait() }()
	err := t.supervise(ctx, done, abandon)
	t.elapsed, t.cpu = time.Since(t.start), processCPU()-cpu
	for _, lane := range t.lanes {
		t.target.next = max(t.target.next, lane.seq-lane.stride+1)
	}
	return err
}

// supervise reports progress, and passes on an interrupt, until the drivers are done.
func (t *test) supervise(ctx context.Context, done <-chan error, abandon func()) error {
	var ticks, graceOver <-chan time.Time
	if t.plan.Watch != nil {
		ticks = time.Tick(progressEvery)
	}
	for interrupt := ctx.Done(); ; {
		select {
		case err := <-done:
			return err
		case <-ticks:
			t.plan.Watch(t.progress())
		case <-interrupt:
			t.stop(time.Since(t.start))
			interrupt, graceOver = nil, time.After(grace)
		case <-graceOver:
			abandon()
		}
	}
}

func (t *test) stop(now time.Duration) {
	t.interrupted = true
	for _, lane := range t.lanes {
		lane.stop(now)
	}
}
