package gateway

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/gateway/auth"
	"github.com/evenkeel-go/evenkeel/internal/gateway/graphql"
	"github.com/evenkeel-go/evenkeel/internal/gateway/httpcache"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
	"github.com/evenkeel-go/evenkeel/internal/gateway/routing"
)

// A caller makes calls for one visit. It checks each kind of credentials once, however
// many calls need it. Its methods may run at once.
type caller struct {
	visit *visit

	mu     sync.Mutex
	checks map[auth.Checker]func() (*auth.Identity, *access.Problem)
}

// newCaller returns one that must not outlive the visit.
func (v *visit) newCaller() *caller {
	return &caller{visit: v, checks: make(map[auth.Checker]func() (*auth.Identity, *access.Problem))}
}

// Call goes through the route's methods, auth, rate, request_headers, cache, shed and
// back ends, as a request from the visitor would. Of the visitor's own header, it passes
// on only what traces the request. The problem is safe to show.
func (c *caller) Call(ctx context.Context, call graphql.Call) (*message.Reply, *access.Problem) {
	v := c.visit
	r := v.edition.named[call.Route]
	path, _, _ := strings.Cut(call.Target, "?")
	switch {
	case r == nil:
		return nil, access.NotFound("no route is named %q", call.Route)
	case len(r.Methods) > 0 && !slices.Contains(r.Methods, Method(call.Method)):
		return nil, problemOfRouting(&routing.MethodError{Allowed: r.methods()})
	case routing.CheckPath(path) != nil:
		return nil, problemOfRouting(routing.ErrClimbs)
	case call.Pattern != "" && v.strays(r, call, path):
		return nil, errStrays
	}
	p, problem := r.admit(ctx, v, c.identify)
	if problem != nil {
		return nil, problem
	}

	req := &message.Request{Method: call.Method, Host: v.host, Target: call.Target, Body: call.Body}
	// A schema may put the identity in a header, which the back end need not list in Vary.
	key := httpcache.Key{Host: v.host, Target: call.Target, Site: v.site + "\n\n" + r.Name, Variant: "\n"}
	for _, f := range call.Header {
		key.Variant += "\n" + f.Name + ": " + f.Value
		if name := http.CanonicalHeaderKey(f.Name); mayClaim(name, false) && !message.IsHop(name) && !isTracing(name) {
			req.Header.Add(name, f.Value)
		}
	}
	for _, f := range v.header {
		if isTracing(f.Name) {
			req.Header = append(req.Header, f)
		}
	}
	return r.send(ctx, v, p.identity, req, key)
}

var errStrays = &access.Problem{Status: http.StatusForbidden, Detail: "a value in the path leads under another route, which has auth"}

// strays reports whether a call's values have taken it to a path that another route
// guards on the same back end, as "admin" takes /pages/{name}/edit under /pages/admin/.
func (v *visit) strays(r *route, call graphql.Call, path string) bool {
	meant, _ := v.edition.table.Find(v.host, call.Pattern, call.Method)
	found, err := v.edition.table.Find(v.host, path, call.Method)
	if err != nil {
		return errors.Is(err, routing.ErrAmbiguous)
	}
	return found != meant && found != r && found.policy != nil &&
		slices.ContainsFunc(found.backends(), func(b string) bool { return slices.Contains(r.backends(), b) })
}

// remember spares a check that has been made. It comes before any call.
func (c *caller) remember(checker auth.Checker, id *auth.Identity) {
	c.checks[checker] = func() (*auth.Identity, *access.Problem) { return id, nil }
}

func (c *caller) identify(ctx context.Context, v *visit, r *route) (*auth.Identity, *access.Problem) {
	c.mu.Lock()
	check := c.checks[r.policy.Checker]
	if check == nil {
		check = sync.OnceValues(func() (*auth.Identity, *access.Problem) { return identify(ctx, v, r) })
		c.checks[r.policy.Checker] = check
	}
	c.mu.Unlock()
	return check()
}

func isTracing(name string) bool {
	switch name {
	case "X-Request-Id", "Traceparent", "Tracestate", "Via", "X-Real-Ip", "X-Forwarded-For", "X-Forwarded-Proto", "X-Forwarded-Host":
		return true
	}
	return false
}
