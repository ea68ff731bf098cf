package httpd

import (
	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
)

// Readiness is /readyz, for a balancer that checks the port to which it sends requests.
// It has no limiter, or an overload would take every replica out.
func Readiness(whyNot func() *access.Problem) Route {
	route := Static("/readyz", "text/plain; charset=utf-8", []byte("ok\n"))
	ok := route.Handle
	route.Unlimited, route.Handle = true, func(ctx *fasthttp.RequestCtx) error {
		if problem := whyNot(); problem != nil {
			return problem
		}
		return ok(ctx)
	}
	return route
}
