package gateway

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/gateway/auth"
	"github.com/evenkeel-go/evenkeel/internal/gateway/graphql"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// validateGraphQL refuses the settings that are for back ends, of which such a route has none.
func (r *Route) validateGraphQL() error {
	switch {
	case r.GraphQL == "" && r.Queries != graphql.Options{}:
		return errors.New("queries needs graphql, such as graphql: ./schema.graphql")
	case r.GraphQL == "":
		return nil
	case len(r.To) > 0 || r.Internal:
		return errors.New("a route with graphql has no back ends of its own, and is not internal; its schema names other routes")
	case r.Cache != nil || r.Retries != nil || r.CA != "" || r.StripPrefix || len(r.Claims) > 0:
		return errors.New("cache, retries, ca, strip_prefix and claims belong on the routes that the schema names")
	}
	return nil
}

func (c *Config) openGraphQL(r *Route, s graphql.Setting) (*graphql.Endpoint, error) {
	s.Options, s.HasAuth, s.Timeout, s.Routes = r.Queries, r.Auth.kind != byNothing, r.Timeout.Or(defaultTimeout), map[string]graphql.Route{}
	for i := range c.Routes {
		if other := &c.Routes[i]; other.Name != "" && other.GraphQL == "" {
			s.Routes[other.Name] = graphql.Route{Methods: other.methods()}
		}
	}
	return graphql.Open(string(r.GraphQL), s)
}

// GraphQL reads the schema of the route that has that name or path, or of the only one.
func (c *Config) GraphQL(route string) (*graphql.Endpoint, error) {
	var found []*Route
	var all []string
	for i := range c.Routes {
		if r := &c.Routes[i]; r.GraphQL != "" {
			if all = append(all, r.label()); route == "" || route == r.label() || route == string(r.Path) {
				found = append(found, r)
			}
		}
	}
	if len(all) == 0 {
		return nil, errors.New("no route has graphql; add such as {path: /graphql, graphql: ./schema.graphql}")
	} else if len(found) != 1 {
		return nil, fmt.Errorf("name one of the GraphQL routes with --route: %s", strings.Join(all, ", "))
	}
	return c.openGraphQL(found[0], graphql.Setting{})
}

// query answers a request to a GraphQL route, which has admitted it.
func (r *route) query(ctx context.Context, v *visit, id *auth.Identity, req *message.Request) *message.Reply {
	c := v.newCaller()
	if r.policy != nil {
		c.remember(r.policy.Checker, id)
	}
	header := append(message.Header(nil), req.Header...) // calls go on reading the visit's
	r.onWayIn.clear(&header)
	return r.graphql.Serve(ctx, req, &graphql.Client{Header: append(header, r.onWayIn.add...), Identity: id, Address: v.caller, Call: c.Call})
}
