package gateway

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

const ownExposed = "X-Request-Id, Retry-After, RateLimit, RateLimit-Policy, RateLimit-Limit, RateLimit-Remaining, RateLimit-Reset"

var errOrigin = &access.Problem{Status: http.StatusForbidden, Detail: "this origin is not in the gateway's cors.origins"}

// CORS says which sites' pages may call a route. With no origins, the gateway leaves
// that to the back end.
type CORS struct {
	Origins     []access.Origin `yaml:"origins"`
	Credentials bool            `yaml:"credentials"`
	Expose      []FieldName     `yaml:"expose"`
}

// Validate refuses to let every site act with a visitor's cookies.
func (c *CORS) Validate() error {
	if c.Credentials && c.allowsAll() {
		return errors.New(`credentials with "*" would let any site act as your users; list each origin`)
	}
	return nil
}

func (c *CORS) isOn() bool      { return len(c.Origins) > 0 }
func (c *CORS) allowsAll() bool { return slices.Contains(c.Origins, "*") }

func (c *CORS) allows(origin string) bool {
	return c.allowsAll() || slices.Contains(c.Origins, access.Origin(origin))
}

// preflightMethod returns the method that a browser asks leave to use, or "".
func preflightMethod(r *http.Request) string {
	if r.Method != http.MethodOptions || r.Header.Get("Origin") == "" {
		return ""
	}
	return r.Header.Get("Access-Control-Request-Method")
}

// preflight grants whatever method and headers an allowed origin asks for, since the
// route and its auth decide those.
func (c *CORS) preflight(request message.Header) *message.Reply {
	if !c.allows(request.Get("Origin")) {
		return replyOf(errOrigin)
	}
	var h message.Header
	h.Add("Access-Control-Allow-Methods", request.Get("Access-Control-Request-Method"))
	if names := request.Joined("Access-Control-Request-Headers"); names != "" {
		h.Add("Access-Control-Allow-Headers", names)
	}
	h.Add("Access-Control-Max-Age", "7200")
	h.Add("Vary", "Access-Control-Request-Method, Access-Control-Request-Headers")
	return message.NewReply(http.StatusNoContent, h, nil)
}

// describe replaces what the back end said of who may read the reply.
func (c *CORS) describe(origin string, h *message.Header) {
	h.Del("Access-Control-Allow-Origin")
	h.Del("Access-Control-Allow-Credentials")
	if c.allowsAll() {
		origin = "*"
	} else if !h.Lists("Vary", "Origin") {
		h.Add("Vary", "Origin")
	}
	if !c.allows(origin) {
		return
	}
	h.Add("Access-Control-Allow-Origin", origin)
	if c.Credentials {
		h.Add("Access-Control-Allow-Credentials", "true")
	}
	exposed := []string{ownExposed}
	for _, name := range c.Expose {
		exposed = append(exposed, string(name))
	}
	h.Add("Access-Control-Expose-Headers", strings.Join(exposed, ", "))
}
