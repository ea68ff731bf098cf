package backend

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
	"github.com/evenkeel-go/evenkeel/shed"
)

// uploadGrace is how long an upload may hold a slot. One that takes longer is
// being paced by its client, which says nothing of the back end.
const uploadGrace = 100 * time.Millisecond

// A server is one back end, as all the routes that name it share it.
type server struct {
	address   Address
	log       *slog.Logger
	transport transport
	limiters  [Off]*shed.Limiter // by mode

	load     atomic.Int64 // calls that wait for a slot or for a reply's header
	standing standing
}

func newServer(address Address, authorities string, log *slog.Logger) *server {
	s := &server{address: address, log: log.With("backend", address.String()), transport: newTransport(address, authorities)}
	s.limiters[On], _ = shed.New(shed.Options{}) // these options are valid
	s.limiters[Count], _ = shed.New(shed.Options{CountOnly: true})
	return s
}

// A RefusedError is that of a request that a back end had no room for.
type RefusedError struct{ RetryAfter time.Duration }

func (*RefusedError) Error() string { return shed.ErrOverloaded.Error() }
func (*RefusedError) Unwrap() error { return shed.ErrOverloaded }

// call holds a slot until the reply's header has come.
func (s *server) call(ctx context.Context, req *message.Request, o *Options) (*message.Reply, shed.Outcome, error) {
	s.load.Add(1)
	defer s.load.Add(-1)

	var ticket shed.Ticket
	if o.Shed != Off {
		var err error
		if ticket, err = s.limiters[o.Shed].Acquire(ctx, req.Turn); errors.Is(err, shed.ErrOverloaded) {
			return nil, shed.Ignored, &RefusedError{s.limiters[o.Shed].RetryAfter()}
		} else if err != nil {
			return nil, shed.Ignored, err
		}
	}
	if req.Host == "" {
		named := *req
		named.Host, req = s.address.host, &named
	}
	if req.Upload != nil {
		return s.upload(ctx, *req, o.Timeouts, ticket)
	}
	reply, err := s.transport.Send(ctx, req, o.Timeouts)
	outcome := outcomeOf(ctx, reply, err)
	ticket.Done(outcome)
	return reply, outcome, err
}

func (s *server) upload(ctx context.Context, req message.Request, timeouts Timeouts, ticket shed.Ticket) (*message.Reply, shed.Outcome, error) {
	var once sync.Once
	release := func(outcome shed.Outcome) { once.Do(func() { ticket.Done(outcome) }) }
	grace := time.AfterFunc(uploadGrace, func() { release(shed.Ignored) })
	defer grace.Stop()

	source := &watchedReader{from: req.Upload.Reader, ended: grace.Stop}
	req.Upload = &message.Upload{Reader: source, Length: req.Upload.Length, Trailer: req.Upload.Trailer}
	reply, err := s.transport.Send(ctx, &req, timeouts)
	outcome := outcomeOf(ctx, reply, err)
	if cause := source.failure.Load(); err != nil && cause != nil {
		outcome, err = shed.Ignored, *cause
	}
	release(outcome)
	return reply, outcome, err
}

// A watchedReader tells how an upload ended.
type watchedReader struct {
	from    io.Reader
	ended   func() bool
	failure atomic.Pointer[error]
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	if err == io.EOF {
		r.ended()
	} else if err != nil {
		r.failure.Store(new(err))
	}
	return n, err
}

func outcomeOf(ctx context.Context, reply *message.Reply, err error) shed.Outcome {
	switch {
	case err == nil:
		return shed.OutcomeOf(reply.Status)
	case ctx.Err() != nil:
		return shed.Abandoned
	case errors.Is(err, os.ErrDeadlineExceeded):
		return shed.Overloaded
	default:
		return shed.Failed
	}
}
