package httpd

import (
	"context"
	"errors"
	"net/http"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/shed"
)

// newLimiter makes one route's. Routes do not share one, so that an import that
// takes a minute says nothing of a lookup that takes microseconds.
func newLimiter() *shed.Limiter {
	limiter, _ := shed.New(shed.Options{}) // the defaults are valid
	return limiter
}

// handleWithinLimit runs the route's handler when its limiter has a slot. The body
// has been read by then, and the reply is written after, so a slow client holds none.
func (e *endpoint) handleWithinLimit(ctx *fasthttp.RequestCtx) error {
	var request shed.Request
	if e.Scope != "" {
		request.Client = Token(ctx).Name
	} else {
		request.Client = string(ctx.RemoteIP())
	}
	ticket, err := e.limiter.Acquire(context.Background(), request)
	if err != nil {
		return &access.Problem{
			Status:     http.StatusServiceUnavailable,
			Detail:     "the service is overloaded; try again shortly",
			RetryAfter: e.limiter.RetryAfter(),
		}
	}
	defer ticket.Done(shed.Failed) // if the handler panics
	err = e.Handle(ctx)
	ticket.Done(outcomeOf(err))
	return err
}

func outcomeOf(err error) shed.Outcome {
	if err == nil {
		return shed.Served
	}
	switch problem, _ := errors.AsType[*access.Problem](err); {
	case problem == nil:
		return shed.Failed
	case problem.Status < http.StatusInternalServerError:
		return shed.Ignored // it was turned down before the work that counts
	default:
		return shed.OutcomeOf(problem.Status)
	}
}
