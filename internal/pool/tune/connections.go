package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/pool"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// LoginTimeout limits each login, and what is asked of the server before the tests.
const LoginTimeout = 10 * time.Second

// A QueryError is a fault of the query or of its parameters, which ends a run.
type QueryError struct {
	Row    string // the place in the tape, or ""
	Reason error
}

func (e *QueryError) Error() string {
	if e.Row == "" {
		return e.Reason.Error()
	}
	return fmt.Sprintf("with %s of the tape: %v", e.Row, e.Reason)
}

// connections are the largest pool, the first few of which make each smaller one. No
// test has more queries under way than its pool's size, so none waits here.
type connections struct {
	*Options
	abort func(error)

	all  []*pool.Session
	idle chan int     // indexes in all
	rows atomic.Int64 // that queries have returned
}

// open logs in as often as the largest size needs, and returns the sizes that it could reach.
func (c *connections) open(ctx context.Context, r *Result) (Sizes, error) {
	if err := c.add(ctx); err != nil {
		return nil, err
	}
	server, err := c.all[0].Server(ctx, LoginTimeout, "")
	if err != nil {
		return nil, errors.New(pool.Reason(err))
	}
	r.Pooled = server.Pooled
	sizes, left := c.sizesFor(server)
	if left != "" {
		r.Warnings = append(r.Warnings, left)
	}
	if len(sizes) == 0 {
		return nil, errors.New(left)
	}
	for len(c.all) < slices.Max(sizes) {
		if err := c.add(ctx); err != nil {
			within, beyond := sizes.upTo(len(c.all))
			if len(within) == 0 || ctx.Err() != nil {
				return nil, err
			}
			r.Warnings = append(r.Warnings, fmt.Sprintf("Pools of %v were not tried, since login %d failed: %s.", beyond, len(c.all)+1, pool.Reason(err)))
			sizes = within
		}
	}
	// Give back what the sizes that were left out had taken.
	for _, spare := range c.all[slices.Max(sizes):] {
		spare.Close()
	}
	c.all = c.all[:slices.Max(sizes)]
	return sizes, nil
}

// sizesFor leaves the server's other clients some room, and says why if it drops a size.
func (c *connections) sizesFor(server *pool.Server) (sizes Sizes, left string) {
	limit := slices.MinFunc(server.Limits, func(a, b pool.Limit) int { return a.Most - a.Used - (b.Most - b.Used) })
	free := limit.Most - limit.Used
	sizes, most, rule := c.Sizes, max(free-1, 1), "one is always left"
	if sizes == nil {
		sizes, most, rule = defaultSizes, max(free/2, 1), "without --sizes half are left"
	}
	within, beyond := sizes.upTo(most)
	if server.Pooled || len(beyond) == 0 { // a pooler keeps its own limit on the server
		return sizes, ""
	}
	return within, fmt.Sprintf("Pools of %v were not tried: %s has %d connections free, and %s to others.", beyond, limit.Name, free, rule)
}

func (c *connections) add(ctx context.Context) error {
	session, err := c.Database.Connect(ctx, LoginTimeout)
	if err == nil {
		c.all = append(c.all, session)
	}
	return err
}

func (c *connections) resize(size int) {
	c.idle = make(chan int, size)
	for i := range size {
		c.idle <- i
	}
}

func (c *connections) close() {
	for _, session := range c.all {
		session.Close()
	}
}

const refused load.Cause = "refused"

func (c *connections) query(ctx context.Context, seq int64) load.Outcome {
	i := <-c.idle
	defer func() { c.idle <- i }()
	if c.all[i].IsClosed() {
		session, err := c.Database.Connect(ctx, c.Timeout)
		if err != nil {
			<-ctx.Done() // so that a server which is down does not meet a login at every turn
			return load.Outcome{Cause: refused, Err: err}
		}
		c.all[i] = session
	}

	// The server keeps the deadline, which saves the connection. Only an interrupt cuts it.
	graced, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.Canceled) {
			cancel()
		}
	})()
	var args [][]byte
	row := 0
	if c.Tape != nil {
		row = int(seq % int64(c.Tape.Len()))
		args = c.Tape.Row(row)
	}
	rows, err := c.all[i].Run(graced, c.Timeout, c.Query.SQL, c.Query.Types, args)
	c.rows.Add(rows)
	switch code := postgres.Code(err); {
	case err == nil && ctx.Err() == nil:
		return load.Outcome{}
	case err == nil, code == "57014", errors.Is(err, context.DeadlineExceeded):
		return load.Outcome{Cause: load.Timeout}
	case len(code) == 5 && !slices.Contains([]string{"08", "40", "53", "57"}, code[:2]): // those are of the server's state
		fault := &QueryError{Reason: c.Query.explain(err)}
		if c.Tape != nil && code[:2] == "22" {
			fault.Row = c.Tape.Place(row)
		}
		c.abort(fault)
	}
	return load.Outcome{Cause: refused, Err: errors.New(pool.Reason(err))}
}
