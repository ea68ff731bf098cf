package graphql

import (
	"context"
	"slices"
	"strings"
)

// A fetcher is a run's calls: those that are wanted, under way, and answered.
type fetcher struct {
	needs   map[need]*answer
	shared  map[string]*answer // by call
	batches map[string]*batch  // by call, less its keys
	byField map[*field]*batch  // of those whose parents all share one

	wanted   []*flight
	filling  []*batch // that have keys to send
	underWay []*flight
	made     int

	// These are kept from one run to the next.
	spare   []answer
	parsers []*jsonParser // of the replies
}

// forget drops every answer, and so every value of a reply.
func (f *fetcher) forget() {
	for _, p := range f.parsers {
		p.release()
	}
	if f.needs == nil || len(f.needs) > 4096 {
		*f = fetcher{needs: map[need]*answer{}, shared: map[string]*answer{}, batches: map[string]*batch{}, byField: map[*field]*batch{}, made: f.made}
	}
	clear(f.needs)
	clear(f.shared)
	clear(f.batches)
	clear(f.byField)
	clear(f.spare)
	f.spare, f.parsers, f.wanted, f.filling, f.underWay = f.spare[:0], f.parsers[:0], nil, nil, nil
}

func (f *fetcher) newAnswer() *answer {
	if len(f.spare) == cap(f.spare) { // earlier ones stay where they are
		f.spare = make([]answer, 0, min(2*cap(f.spare)+8, 4096))
	}
	f.spare = f.spare[:len(f.spare)+1]
	a := &f.spare[len(f.spare)-1]
	a.fields = a.room[:0]
	return a
}

// A need is one field of one parent.
type need struct {
	field  *field
	parent *byte // its place
}

func needOf(f *field, parent *value) need { return need{f, parent.place()} }

// An answer is that of a call, or of one key of a batch.
type answer struct {
	result
	done   bool
	fields []*field // that go on from it
	below  batchSet // of those fields

	key    string
	item   string    // what its key adds to its batch
	flight *flight   // that has its key
	rows   value     // that match its key
	room   [2]*field // for its first fields
	parts  []*answer // for a parent with a list of keys
}

// to returns what the answer is to a field. That of a key which is matched is the
// list of its rows.
func (a *answer) to(f *field) result {
	switch batch := f.source.batch; {
	case a == nil: // the run was stopped
		return result{}
	case a.parts != nil:
		return a.joinParts()
	case a.value == noContent && f.named.Name != "Boolean":
		return result{}
	case batch == nil && a.value != noContent:
		return result{a.value.at(f.source.pick), a.fault}
	case batch != nil && batch.match != nil && f.definition.Type.Elem == nil:
		return result{a.value.first(), a.fault}
	}
	return a.result
}

// A flight is a call, and who waits for it.
type flight struct {
	Call
	answers []*answer
	batch   *batch // or nil
	reply   result
	parser  *jsonParser // which holds the reply
}

// fetch returns once every call at or below these fields of the root is answered.
// It uses no earlier answer, since a mutation may have come between.
func (r *run) fetch(fields []*field) {
	r.forget()
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	landed := make(chan *flight)
	r.visit(fields, noMembers)
	for r.gather(); len(r.wanted)+len(r.underWay) > 0; r.gather() {
		if r.made += len(r.wanted); r.made > r.maxCalls() {
			r.stop(faultf(codeLimit, "the query needs over %d calls to back ends; ask for less", r.maxCalls()))
		}
		if r.stopped != nil {
			break
		}
		r.land(r.launch(ctx, landed))
	}
	cancel()
	for range r.underWay {
		<-landed
	}
}

// launch makes the calls that are wanted, and returns one that has ended. A new
// goroutine must grow a stack, so a call is made here if nothing waits for any other.
func (r *run) launch(ctx context.Context, landed chan *flight) *flight {
	wanted := r.wanted
	r.underWay, r.wanted = append(r.underWay, wanted...), nil
	own := r.soleConcern(wanted)
	for _, f := range wanted {
		f.parser = parsers.Get().(*jsonParser)
		if r.parsers = append(r.parsers, f.parser); f != own {
			go func() {
				f.reply = r.send(ctx, f)
				landed <- f
			}()
		}
	}
	if own == nil {
		return <-landed
	}
	own.reply = r.send(ctx, own)
	return own
}

// soleConcern returns one of the wanted calls if no other, wanted or under way, leads on to more.
func (r *run) soleConcern(wanted []*flight) (sole *flight) {
	for _, f := range r.underWay {
		if !slices.ContainsFunc(f.answers, func(a *answer) bool { return len(a.fields) > 0 }) {
			continue
		} else if sole != nil || !slices.Contains(wanted, f) {
			return nil
		}
		sole = f
	}
	if sole == nil && len(wanted) > 0 {
		return wanted[0]
	}
	return sole
}

// gather sends off each batch that no call under way could add a key to.
func (r *run) gather() {
	r.filling = slices.DeleteFunc(r.filling, func(b *batch) bool {
		for _, f := range slices.Concat(r.underWay, r.wanted) {
			if slices.ContainsFunc(f.answers, func(a *answer) bool { return a.below&b.source.batch.bit != 0 }) {
				return false
			}
		}
		r.wanted = append(r.wanted, b.flights()...)
		return true
	})
}

func (r *run) land(f *flight) {
	r.underWay = slices.DeleteFunc(r.underWay, func(other *flight) bool { return other == f })
	if f.batch != nil {
		f.batch.distribute(f)
	} else {
		f.answers[0].result, f.answers[0].done = f.reply, true
	}
	for _, a := range f.answers {
		for _, field := range a.fields {
			r.descend(field, a.to(field).value)
		}
	}
}

// visit finds the calls that these fields of a parent need.
func (r *run) visit(fields []*field, parent *value) {
	for _, f := range fields {
		switch {
		case f.source == nil && !f.below.calls || !r.step(1):
		case f.source == nil:
			r.descend(f, r.resolve(f, parent).value)
		case r.needs[needOf(f, parent)] == nil:
			if args := r.admit(f); args.fault == nil {
				r.needs[needOf(f, parent)] = r.want(f, scope{client: r.client, args: args.value, parent: parent})
			}
		}
	}
}

func (r *run) descend(f *field, v *value) {
	switch {
	case !f.below.calls || v.isNull() || !r.step(1):
	case v.isList():
		for i := range v.items {
			r.descend(f, &v.items[i])
		}
	default:
		if s := f.selectionOf(v); s != nil {
			r.visit(s.fields, v)
		}
	}
}

func (r *run) want(f *field, s scope) *answer {
	if f.source.batch != nil {
		return r.wantFromBatch(f, s)
	}
	call := s.call(f.source)
	if s.fault != nil || s.pointless {
		return &answer{result: result{fault: s.fault}}
	}
	key := r.keyOf(call)
	a := r.shared[key]
	if a == nil {
		a = r.newAnswer()
		r.shared[key], r.wanted = a, append(r.wanted, &flight{Call: call, answers: []*answer{a}})
	}
	return r.await(a, f)
}

// await has a field go on from an answer, now or when it comes.
func (r *run) await(a *answer, f *field) *answer {
	if f.below.calls && !slices.Contains(a.fields, f) {
		if a.fields, a.below = append(a.fields, f), a.below|f.below.batches; a.done {
			r.descend(f, a.to(f).value)
		}
	}
	return a
}

// keyOf is the same for calls that are.
func (r *run) keyOf(c Call) string {
	parts := []string{c.Route, c.Method, c.Target, string(c.Body)}
	for _, f := range c.Header {
		parts = append(parts, f.Name, f.Value)
	}
	key := strings.Join(parts, "\x00")
	r.step(len(key) / 16)
	return key
}
