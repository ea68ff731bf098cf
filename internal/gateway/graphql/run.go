package graphql

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// maxSteps bounds the values that a query may go through, and the bytes of its
	// arguments. Lists that lead back to each other multiply with no call at all.
	maxSteps         = 2_000_000
	maxResponseBytes = 16 << 20
)

// A run is one request's. It first fetches all that the plan needs, and then writes
// the response in one pass. One goroutine does both; others only make the calls.
type run struct {
	*Endpoint
	ctx       context.Context
	client    *Client
	variables *value
	arguments []result // by field, once they are needed

	fetcher
	writer
	received atomic.Int64 // bytes, from all back ends
	steps    int
	stopped  *fault // by a limit
}

var runs = sync.Pool{New: func() any { return new(run) }}

// Close lets another request use the run's memory, which its response is in.
func (r *run) Close() error {
	r.forget()
	if cap(r.out) <= 256<<10 {
		r.made = 0
		*r = run{fetcher: r.fetcher, writer: writer{out: r.out[:0], path: r.path[:0]}}
		runs.Put(r)
	}
	return nil
}

// A result is a value, or why there is none.
type result struct {
	value *value
	fault *fault
}

func (r *run) stop(f *fault) {
	if r.stopped == nil {
		r.stopped = f
	}
}

var errTooLarge = faultf(codeLimit, "the response would be too large; ask for less")

// step reports whether the run may go on.
func (r *run) step(cost int) bool {
	if r.steps += cost; r.steps > maxSteps || len(r.out) > maxResponseBytes {
		r.stop(errTooLarge)
	}
	return r.stopped == nil
}

// admit returns a field's arguments, or why the client may not have it.
func (r *run) admit(f *field) result {
	for _, scope := range f.scopes {
		if id := r.client.Identity; id == nil {
			return result{fault: errNoIdentity}
		} else if !slices.Contains(id.Scopes, scope) {
			return result{fault: faultf(codeForbidden, "this field needs the scope %q", scope)}
		}
	}
	if len(f.definition.Arguments) == 0 {
		return result{value: noMembers}
	}
	args := &r.arguments[f.id]
	if *args == (result{}) {
		args.value, args.fault = r.schema.coerceArguments(f, r.variables)
		r.step(len(args.value.String()))
	}
	return *args
}

// resolve returns a field of a parent. If that takes a call, it must have been fetched.
func (r *run) resolve(f *field, parent *value) result {
	switch args := r.admit(f); {
	case args.fault != nil:
		return args
	case f.source != nil:
		return r.needs[needOf(f, parent)].to(f)
	case f.builtin != nil:
		return result{value: f.builtin(parent, args.value)}
	}
	return result{value: parent.at(f.from)}
}

// execute runs a query's fields together, or a mutation's one after another.
func (r *run) execute(p *plan, inOrder bool) []byte {
	r.arguments, r.out = make([]result, p.fields), append(r.out, `{"data":{`...)
	ok := true
	for fields := p.root.fields; ok && len(fields) > 0; {
		together := len(fields)
		if inOrder {
			together = 1
		}
		r.fetch(fields[:together])
		ok, fields = r.writeFields(fields[:together], noMembers), fields[together:]
	}
	return r.finish(ok)
}
