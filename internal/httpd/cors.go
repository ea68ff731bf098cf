package httpd

import (
	"net/http"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

// Names as bytes in canonical form, which fasthttp need not copy or normalise.
var (
	headerAuthorization = []byte("Authorization")
	headerOrigin        = []byte("Origin")
	headerAllowOrigin   = []byte("Access-Control-Allow-Origin")
	headerCredentials   = []byte("Access-Control-Allow-Credentials")
	headerExpose        = []byte("Access-Control-Expose-Headers")
	headerVary          = []byte("Vary")
)

var (
	errOrigin      = &access.Problem{Status: http.StatusForbidden, Detail: "this origin is not in the setting cors.origins"}
	errRouteOrigin = &access.Problem{Status: http.StatusForbidden, Detail: "this origin is not among those listed for this service"}
)

// setCORS takes a nil resource for an unknown path.
func (s *Server) setCORS(ctx *fasthttp.RequestCtx, res *resource) {
	if res != nil && res.origins != nil {
		setOwnCORS(ctx, res)
		return
	}
	allow, varies := s.guard.AllowOrigin(ctx.Request.Header.PeekCanonical(headerOrigin))
	if allow != nil {
		ctx.Response.Header.SetCanonical(headerAllowOrigin, allow)
	}
	if varies {
		ctx.Response.Header.AddBytesKV(headerVary, headerOrigin)
	}
}

// setOwnCORS names the origin, since browsers take no wildcard where cookies are sent.
func setOwnCORS(ctx *fasthttp.RequestCtx, res *resource) {
	origin, reply := ctx.Request.Header.PeekCanonical(headerOrigin), &ctx.Response.Header
	if len(origin) == 0 {
		return
	}
	reply.SetCanonical(headerVary, headerOrigin)
	if !res.origins(origin) {
		return
	}
	reply.SetCanonical(headerAllowOrigin, origin)
	reply.SetCanonical(headerCredentials, []byte("true"))
	if reply.StatusCode() == http.StatusServiceUnavailable {
		reply.SetCanonical(headerExpose, []byte("Retry-After"))
	}
}

// handleOptions asks for no token, since a browser's preflight carries none.
func (s *Server) handleOptions(ctx *fasthttp.RequestCtx, res *resource) {
	ctx.SetStatusCode(http.StatusNoContent)
	request, reply := &ctx.Request.Header, &ctx.Response.Header
	if len(request.Peek("Access-Control-Request-Method")) == 0 {
		return
	}
	origin := request.PeekCanonical(headerOrigin)
	switch allow, _ := s.guard.AllowOrigin(origin); {
	case res.origins != nil && res.origins(origin):
		reply.SetBytesV("Access-Control-Allow-Headers", request.Peek("Access-Control-Request-Headers"))
	case res.origins != nil:
		setProblem(&ctx.Response, errRouteOrigin)
		return
	case allow != nil:
		// The wildcard admits tracing headers and the like, but not Authorization.
		reply.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, *")
	default:
		setProblem(&ctx.Response, errOrigin)
		return
	}
	reply.Set("Access-Control-Allow-Methods", res.allow())
	reply.Set("Access-Control-Max-Age", "7200")
}
