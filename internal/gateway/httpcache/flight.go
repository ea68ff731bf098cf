package httpcache

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

var errImpatient = errors.New("another's call took too long")

type flightKey struct {
	route uint64
	era   uint64
	lane  string
}

// A flight is one call to a back end, and the requests that wait for it. The first
// of them leads: the call is made with its header, and it alone gets a reply that
// cannot be shared. The call has a goroutine of its own, and lasts for as long as
// anyone wants it.
type flight struct {
	cache   *Cache
	key     flightKey
	request Request // the leader's
	place   place
	started time.Time
	cancel  context.CancelFunc
	aboard  int // under cache.mu

	own        chan outcome // to the leader
	leaderLeft chan struct{}

	land    sync.Once
	landed  chan struct{}
	forRest outcome // set before landed is closed; empty if each must make its own call
}

// An outcome has at most one of its fields.
type outcome struct {
	entry *entry
	reply *message.Reply // still arriving
	err   error
}

// board joins the flight for a place, or starts one. Others cannot join one that is alone.
func (c *Cache) board(ctx context.Context, r *Request, p place, alone bool) (f *flight, leads bool) {
	key := flightKey{r.Route.ID, c.eraOf(p.url).number.Load(), lane(r, p)}
	c.mu.Lock()
	defer c.mu.Unlock()
	if f = c.flights[key]; f != nil && !alone {
		f.aboard++
		return f, false
	}
	f = &flight{cache: c, key: key, request: *r, place: p, started: time.Now(), aboard: 1,
		own: make(chan outcome), leaderLeft: make(chan struct{}), landed: make(chan struct{})}
	f.request.Request = asking(r.Request, p.entry)
	if !alone {
		c.flights[key] = f
	} else if p.entry == nil { // most likely the reply is the client's alone, and so is the 304
		f.request.Header = slices.Clone(r.Header)
	}
	// A renewal goes on though all have left, perhaps with the stale reply.
	renews := p.entry != nil && !alone
	if renews {
		f.aboard++
	}
	ctx, f.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		if f.fly(ctx); renews {
			f.leave()
		}
	}()
	return f, true
}

func (f *flight) leave() {
	f.cache.mu.Lock()
	defer f.cache.mu.Unlock()
	if f.aboard--; f.aboard == 0 {
		f.cancel()
		f.closeDoors()
	}
}

// closeDoors needs cache.mu.
func (f *flight) closeDoors() {
	if f.cache.flights[f.key] == f {
		delete(f.cache.flights, f.key)
	}
}

// await returns neither a reply nor an error if the flight brought nothing for this request.
func (f *flight) await(ctx context.Context, r *Request, old *entry, leads bool) (*message.Reply, error) {
	c := f.cache
	defer f.leave()
	own, landed := f.own, f.landed
	if leads {
		defer close(f.leaderLeft)
		landed = nil
	} else {
		own = nil
	}
	if old != nil && old.staleness(c.now()) < old.refreshing {
		return c.answer(r, old, Stale), nil
	}

	var impatient <-chan time.Time
	if c.mayStandIn(old) {
		impatient = time.After(patience - time.Since(f.started))
	} else if r.Personal && old == nil && !leads {
		impatient = time.After(personalPatience)
	}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-impatient:
		if old == nil {
			return nil, errImpatient
		}
		return c.answer(r, old, Stale), nil
	case o := <-own:
		return f.takeOwn(ctx, r, old, o)
	case <-landed:
		return f.takeShared(r, old)
	}
}

func (f *flight) takeOwn(ctx context.Context, r *Request, old *entry, o outcome) (*message.Reply, error) {
	c := f.cache
	switch {
	case o.entry != nil && isFailure(o.entry.status) && c.mayStandIn(old):
		return c.answer(r, old, Stale), nil
	case o.entry != nil:
		return c.answer(r, o.entry, Miss), nil
	case o.reply != nil: // the leader stays aboard until it has read the body
		c.mu.Lock()
		f.aboard++
		c.mu.Unlock()
		o.reply.Body = &leadersBody{ReadCloser: o.reply.Body, flight: f, unwatch: context.AfterFunc(ctx, f.leave)}
	}
	return c.orStale(r, old, o.reply, o.err)
}

type leadersBody struct {
	io.ReadCloser
	flight  *flight
	unwatch func() bool
}

func (b *leadersBody) Close() error {
	if b.unwatch() {
		defer b.flight.leave()
	}
	return b.ReadCloser.Close()
}

func (f *flight) takeShared(r *Request, old *entry) (*message.Reply, error) {
	c, e := f.cache, f.forRest.entry
	if err := f.forRest.err; (err != nil || e != nil && isFailure(e.status)) && c.mayStandIn(old) {
		return c.answer(r, old, Stale), nil
	} else if e == nil {
		return nil, err
	}
	if vary := varyOf(e.header); variantOf(vary, r.Header) != variantOf(vary, f.request.Header) {
		return nil, nil
	}
	return c.answer(r, e, Shared), nil
}

// fly makes the call, stores what it can, and tells everyone.
func (f *flight) fly(ctx context.Context) {
	c, r := f.cache, &f.request
	if e := c.find(r).entry; e != nil && e.staleness(c.now()) < 0 { // a flight has landed since the leader looked
		f.release(outcome{entry: e}, unmarked)
		f.tellLeader(outcome{entry: e})
		return
	}
	reply, err := f.call(ctx)
	if err != nil {
		f.fail(ctx, err)
		f.tellLeader(outcome{err: err})
		return
	}
	if !reply.Header.Has("Date") {
		reply.Header.Add("Date", time.Now().UTC().Format(http.TimeFormat))
	}

	v := judge(r, reply, c.now(), time.Since(f.started))
	e := &entry{terms: v.terms, status: reply.Status, header: slices.Clone(reply.Header)}
	switch {
	case !v.keep && !v.share:
		f.settle(e, verdict{})
		f.tellLeader(outcome{reply: reply})
	case reply.Length == message.Unknown:
		f.relay(ctx, reply, e, v)
	default:
		e.body = make([]byte, reply.Length)
		_, err = io.ReadFull(reply.Body, e.body)
		if reply.Body.Close(); err != nil {
			f.fail(ctx, err)
			f.tellLeader(outcome{err: err})
			return
		}
		f.settle(e, v)
		f.tellLeader(outcome{entry: e})
	}
}

// call turns a 304 into the reply that it confirms. One with another ETag confirms
// nothing (RFC 9111, section 4.3.4), so the back end is asked again, for the whole.
func (f *flight) call(ctx context.Context) (*message.Reply, error) {
	r, old := &f.request, f.place.entry
	reply, err := r.Route.Next.Send(ctx, r.Request)
	if err != nil || old == nil || reply.Status != http.StatusNotModified {
		return reply, err
	}
	reply.Body.Close()
	if own, told := tagOf(old.header), tagOf(reply.Header); own != "" && told != "" && own != told {
		return r.Route.Next.Send(ctx, asking(r.Request, nil))
	}
	return old.renewedBy(reply.Header), nil
}

// relay gathers a body of unknown length. It may be a stream without end, so the
// leader gets each part as it comes, and the rest wait only so long.
func (f *flight) relay(ctx context.Context, reply *message.Reply, e *entry, v verdict) {
	s := newSpool(reply.Body)
	reply.Body = s
	f.tellLeader(outcome{reply: reply})
	defer time.AfterFunc(patience, func() { f.release(outcome{}, unshareable) }).Stop()

	body, err := s.fill(maxBodySize)
	switch e.body = body; {
	case errors.Is(err, io.EOF) && len(body) <= maxBodySize && len(reply.Trailer) == 0:
		f.settle(e, v)
	case err == nil || errors.Is(err, io.EOF):
		f.settle(e, verdict{})
	default:
		f.fail(ctx, err)
	}
	s.finish(err) // only now, so that the leader's next request finds the entry
}

// settle stores or drops what the verdict says, and releases those who wait.
func (f *flight) settle(e *entry, v verdict) {
	c, r, old := f.cache, &f.request, f.place.entry
	rest, m := outcome{}, unshareable
	if v.share {
		rest, m = outcome{entry: e}, unmarked
	}
	switch {
	case isFailure(e.status) && c.mayStandIn(old):
		m = failing
	case v.keep:
		c.keep(r, f.place.url, f.key.era, e)
	case old != nil && !r.Personal && !isFailure(e.status):
		c.store.Delete(f.place.key) // it is no longer what the back end says
	}
	f.release(rest, m)
}

func (f *flight) fail(ctx context.Context, err error) {
	if ctx.Err() == nil { // or else nobody is aboard
		f.release(outcome{err: err}, failing)
	}
}

func (f *flight) release(rest outcome, m mark) {
	c := f.cache
	c.setMark(f.key.lane, m, [...]time.Duration{unshareable: unshareableTime, failing: failingTime}[m])
	f.land.Do(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		f.closeDoors()
		f.forRest = rest
		close(f.landed)
	})
}

func (f *flight) tellLeader(o outcome) {
	select {
	case f.own <- o:
	case <-f.leaderLeft:
		if o.reply != nil {
			o.reply.Body.Close()
		}
	}
}
