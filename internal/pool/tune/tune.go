// Package tune runs one read-only query through pools of several sizes, and finds the
// size past which more connections only add waiting.
//
// A closed test gives each size's top speed. An open test then offers every size the
// same arrivals, to show what users would wait. Each goes up the sizes and down again,
// so that a cache which warms meanwhile favours none.
package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/pool"
	"github.com/evenkeel-go/evenkeel/internal/pool/params"
)

// Options say what to measure.
type Options struct {
	Database *pool.Address
	Query    *Query       // described
	Tape     *params.Tape // nil for a query with no parameters

	Sizes    Sizes         // nil for those of [defaultSizes] that leave the server room
	Rate     float64       // of the open test; 0 for a share of the best closed one
	Duration time.Duration // of each test of each size
	Timeout  time.Duration // of a query

	Watch func(load.Progress) // may be nil
}

// openShare is how much of the top speed the open test offers by default: enough for
// queues to form, and not so much that they never drain.
const openShare = 0.7

// A Result is all that a run found.
type Result struct {
	Target      string     `json:"target"`
	Started     time.Time  `json:"started"`
	Pooled      bool       `json:"through_pooler"`
	Tape        *load.Tape `json:"tape,omitempty"`
	Seconds     float64    `json:"seconds"`   // of each test of each size
	Rate        float64    `json:"open_rate"` // 0 if there was no open test
	Sizes       []Size     `json:"sizes"`
	Recommended int        `json:"recommended"` // 0 for none
	Reason      string     `json:"reason"`
	Warnings    []string   `json:"warnings"`
	Interrupted bool       `json:"interrupted"`
}

// A Size is what became of one pool. A test that was not run is nil.
type Size struct {
	Size   int      `json:"size"`
	Closed *Measure `json:"closed"`
	Open   *Measure `json:"open"`
}

// A Measure is one test's figures.
type Measure struct {
	Throughput float64 `json:"throughput"` // of queries that succeeded, a second
	P50        float64 `json:"p50_ms"`
	P99        float64 `json:"p99_ms"`
	Queries    int64   `json:"queries"`
	Failed     int64   `json:"failed"` // timed out, refused, or never given a connection

	passes []*load.Result
}

func (m *Measure) failedShare() float64 { return float64(m.Failed) / float64(max(m.Queries, 1)) }

// with returns the figures with one more pass in them. m may be nil.
func (m *Measure) with(pass *load.Result) (*Measure, error) {
	passes := append(slices.Clip(cmp.Or(m, &Measure{}).passes), pass)
	all, err := load.Merge(passes, nil)
	if err != nil {
		return nil, err
	}
	var seconds float64
	for _, p := range passes {
		seconds += max(p.Seconds, p.ReplySeconds)
	}
	return &Measure{float64(all.OK) / seconds, all.Latency.P50, all.Latency.P99, all.Requests, all.Requests - all.OK, passes}, nil
}

// Run measures each size. When ctx ends, it returns what it has so far.
func Run(ctx context.Context, opts Options) (*Result, error) {
	r := &Result{Target: opts.Database.String(), Started: time.Now().UTC(), Seconds: opts.Duration.Seconds(), Warnings: []string{}}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	c := &connections{Options: &opts, abort: abort}
	defer c.close()
	sizes, err := c.open(ctx, r)
	if err != nil {
		return nil, err
	}
	if opts.Tape != nil {
		r.Tape = &load.Tape{Requests: opts.Tape.Len(), Distinct: opts.Tape.Distinct()}
	}
	err = r.sweep(ctx, load.Func(r.Target, c.query), c.resize, sizes, &opts)
	if fault, ok := errors.AsType[*QueryError](context.Cause(ctx)); ok {
		return nil, fault
	} else if err != nil {
		return nil, err
	}
	r.recommend()
	r.warn(c.rows.Load())
	return r, nil
}

// sweep runs both tests on a target, which it resizes between passes.
func (r *Result) sweep(ctx context.Context, target *load.Target, resize func(int), sizes Sizes, opts *Options) error {
	for _, size := range sizes {
		r.Sizes = append(r.Sizes, Size{Size: size})
	}
	half, done := opts.Duration/2, 0
	upAndDown := func(test string, measure func(*Size) **Measure, planOf func(size int) load.Plan) error {
		for turn := range 2 * len(sizes) {
			s := &r.Sizes[min(turn, 2*len(sizes)-1-turn)]
			plan := planOf(s.Size)
			plan.Timeout, plan.Threads = opts.Timeout, 1 // one queue, as a pool has
			if opts.Watch != nil {
				plan.Watch = func(p load.Progress) {
					p.Phase, p.Elapsed = fmt.Sprintf("%s, pool of %d", test, s.Size), time.Since(r.Started)
					p.Done = (float64(done) + p.Done) / float64(4*len(sizes))
					opts.Watch(p)
				}
			}
			resize(s.Size)
			pass, err := load.Run(ctx, target, plan)
			if r.Interrupted = ctx.Err() != nil; err != nil || r.Interrupted {
				return err
			}
			if *measure(s), err = (*measure(s)).with(pass); err != nil {
				return err
			}
			done++
		}
		return nil
	}

	// The largest pool goes first, uncounted, which warms every connection and the caches.
	largest := slices.Max(sizes)
	resize(largest)
	if _, err := load.Run(ctx, target, load.Plan{Clients: largest, Duration: half, Timeout: opts.Timeout}); err != nil {
		return err
	}
	err := upAndDown("closed", func(s *Size) **Measure { return &s.Closed }, func(size int) load.Plan {
		return load.Plan{Clients: size, Duration: half}
	})
	fastest := r.fastest()
	if err != nil || r.Interrupted || fastest == nil {
		return err
	}
	r.Rate = cmp.Or(opts.Rate, roundRate(openShare*fastest.Closed.Throughput))
	return upAndDown("open", func(s *Size) **Measure { return &s.Open }, func(size int) load.Plan {
		return load.Plan{Rate: load.Steady(r.Rate, half), Poisson: true, Seed: 1, MaxInFlight: size}
	})
}

// roundRate keeps two digits.
func roundRate(rate float64) float64 {
	unit := math.Pow10(int(math.Floor(math.Log10(rate))) - 1)
	return math.Round(rate/unit) * unit
}
