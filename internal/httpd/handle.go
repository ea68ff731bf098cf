package httpd

import (
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

// smallBody is the size of request body that is read whatever the route, and
// whose buffer a connection keeps.
const smallBody = 32 << 10

var errInternal = &access.Problem{Status: http.StatusInternalServerError, Detail: "the server failed; its log says why"}

// Handle answers one request. [Server.Serve] calls it, and so may a benchmark.
func (s *Server) Handle(ctx *fasthttp.RequestCtx) {
	s.arrivals.end(&ctx.Request.Header)
	res, e := s.route(&ctx.Request.Header)
	if e == nil {
		s.handleUnrouted(ctx, res)
		s.finish(ctx, res, s.unrouted)
		return
	}
	if res.hasParams {
		ctx.SetUserValue(patternKey{}, &res.pattern)
	}
	if err := s.call(ctx, e); err != nil {
		s.fail(ctx, e, err)
	}
	s.finish(ctx, res, e.meter)
	took := time.Since(ctx.Time())
	e.duration.Observe(took.Seconds())
	if took > s.deadlines.read/sweeps || ctx.Response.IsBodyStream() {
		s.deadlines.startReply(ctx.Conn())
	}
}

func (s *Server) route(header *fasthttp.RequestHeader) (*resource, *endpoint) {
	return s.router.find(header.Method(), rawPath(header))
}

func (s *Server) call(ctx *fasthttp.RequestCtx, e *endpoint) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
		}
	}()
	if e.Scope != "" {
		authorization := ctx.Request.Header.PeekCanonical(headerAuthorization)
		token, problem := s.guard.Admit(authorization, access.Scope(e.Scope))
		if problem != nil {
			return problem
		}
		ctx.SetUserValue(tokenKey{}, token)
	}
	if len(ctx.Request.Body()) > e.MaxBody {
		return e.tooLarge()
	}
	if e.Unlimited {
		return e.Handle(ctx)
	}
	return e.handleWithinLimit(ctx)
}

// fail replaces whatever the handler had set with a problem.
func (s *Server) fail(ctx *fasthttp.RequestCtx, e *endpoint, err error) {
	problem, ok := errors.AsType[*access.Problem](err)
	if !ok || problem == nil {
		s.log.Error("request failed", "method", e.Method, "route", e.Path, "error", err)
		problem = errInternal
	}
	ctx.Response.Reset()
	e.refuse(ctx, problem)
}

func (e *endpoint) refuse(ctx *fasthttp.RequestCtx, problem *access.Problem) {
	if e.Reword != nil {
		problem = new(e.Reword(*problem))
	}
	setProblem(&ctx.Response, problem)
}

// handleUnrouted answers a request that is no route's. Its resource may be nil.
func (s *Server) handleUnrouted(ctx *fasthttp.RequestCtx, res *resource) {
	if res == nil {
		setProblem(&ctx.Response, access.NotFound("there is no such path; /openapi.json lists them"))
		return
	}
	ctx.Response.Header.Set("Allow", res.allow())
	if ctx.IsOptions() {
		s.handleOptions(ctx, res)
		return
	}
	setProblem(&ctx.Response, &access.Problem{Status: http.StatusMethodNotAllowed, Detail: res.path + " takes only " + res.allow()})
}

// finish does what every reply needs, refusals included.
func (s *Server) finish(ctx *fasthttp.RequestCtx, res *resource, m *meter) {
	s.setCORS(ctx, res)
	ctx.Request.ReleaseBody(smallBody)
	m.count(ctx.Response.StatusCode())
}
