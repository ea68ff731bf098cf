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
	headerVary          = []byte("Vary")
)

var errOrigin = &access.Problem{Status: http.StatusForbidden, Detail: "this origin is not in the setting cors.origins"}

func (s *Server) setCORS(ctx *fasthttp.RequestCtx) {
	allow, varies := s.guard.AllowOrigin(ctx.Request.Header.PeekCanonical(headerOrigin))
	if allow != nil {
		ctx.Response.Header.SetCanonical(headerAllowOrigin, allow)
	}
	if varies {
		ctx.Response.Header.AddBytesKV(headerVary, headerOrigin)
	}
}

// handleOptions asks for no token, since a browser's preflight carries none.
func (s *Server) handleOptions(ctx *fasthttp.RequestCtx, res *resource) {
	ctx.SetStatusCode(http.StatusNoContent)
	request, reply := &ctx.Request.Header, &ctx.Response.Header
	if len(request.Peek("Access-Control-Request-Method")) == 0 {
		return
	}
	if allow, _ := s.guard.AllowOrigin(request.PeekCanonical(headerOrigin)); allow == nil {
		setProblem(&ctx.Response, errOrigin)
		return
	}
	reply.Set("Access-Control-Allow-Methods", res.allow())
	// The wildcard admits tracing headers and the like, but not Authorization.
	reply.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, *")
	reply.Set("Access-Control-Max-Age", "7200")
}
