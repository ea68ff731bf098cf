package gateway

import (
	"context"
	"io"
	"net/http"
	"net/netip"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/gateway/backend"
	"github.com/evenkeel-go/evenkeel/internal/gateway/httpcache"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// A Status is how the gateway stands. It holds none of the settings that can be secret.
type Status struct {
	Connections    int               `json:"connections"`
	MaxConnections uint32            `json:"max_connections"`
	Cache          map[string]uint64 `json:"cache"` // requests on cached routes, by how they were answered
	Backends       []BackendStatus   `json:"backends"`
	Routes         []RouteStatus     `json:"routes"`
}

// A BackendStatus is a back end's health, and the limit that guards it.
type BackendStatus struct {
	Address         string  `json:"address"`
	Up              bool    `json:"up"`
	Limit           int     `json:"limit"`
	InFlight        int     `json:"in_flight"`
	Waiting         int     `json:"waiting"`
	Admitted        uint64  `json:"admitted"`
	Refused         uint64  `json:"refused"`
	WouldRefuse     uint64  `json:"would_refuse"` // on the routes with the mode count
	LatencySeconds  float64 `json:"latency_seconds"`
	BaselineSeconds float64 `json:"baseline_seconds"`
}

// A RouteStatus is what a route is set to do.
type RouteStatus struct {
	Label        string   `json:"label"`
	Host         string   `json:"host"`
	Path         string   `json:"path"` // empty if it is internal
	To           []string `json:"to,omitempty"`
	GraphQL      bool     `json:"graphql"`
	Auth         string   `json:"auth"`
	Shed         string   `json:"shed"`
	Rate         int      `json:"rate"`
	RateSeconds  float64  `json:"rate_seconds"`
	CacheSeconds *float64 `json:"cache_seconds"` // nil if it is not cached
}

// Status may be called until Stop.
func (s *Service) Status() Status {
	e := s.current.Load()
	status := Status{Connections: s.door.count(), MaxConnections: e.Limits.Connections, Cache: map[string]uint64{}, Backends: []BackendStatus{}}
	for result := httpcache.Hit; result <= httpcache.Miss; result++ {
		status.Cache[result.String()] = e.replies.Count(result)
	}
	for _, b := range e.fleet.Statuses() {
		status.Backends = append(status.Backends, BackendStatus{
			Address: b.Address, Up: b.Up, Limit: b.Shed.Limit, InFlight: b.Shed.InFlight, Waiting: b.Shed.Waiting,
			Admitted: b.Shed.Admitted, Refused: b.Shed.Refused, WouldRefuse: b.CountOnly.Refused,
			LatencySeconds: b.Shed.Latency.Seconds(), BaselineSeconds: b.Shed.Baseline.Seconds(),
		})
	}
	for _, r := range e.routes {
		status.Routes = append(status.Routes, r.status())
	}
	return status
}

func (r *route) status() RouteStatus {
	status := RouteStatus{
		Label: r.label, Host: string(r.Host), To: r.backends(), GraphQL: r.graphql != nil,
		Auth: [...]string{byNothing: "none", byToken: "token", byJWT: "jwt", byAsking: "ask"}[r.Auth.kind],
		Shed: [...]string{backend.On: "on", backend.Count: "count", backend.Off: "off"}[r.Shed],
		Rate: r.Rate.Count, RateSeconds: r.Rate.Period.Seconds(),
	}
	if !r.Internal {
		status.Path = string(r.Path)
	}
	if r.cached != nil {
		status.CacheSeconds = new(r.cached.Lifetime.Seconds())
	}
	return status
}

// A Trial is a GraphQL request that an operator makes from within the process.
type Trial struct {
	Route         string // its label
	Client        netip.Addr
	Authorization string
	Body          []byte // JSON
}

// Try answers a trial as the route would answer that client, with its auth and rate, and
// returns the status and up to so many bytes of the body. It may be called until Stop.
func (s *Service) Try(ctx context.Context, t Trial, maxBytes int64) (status int, body []byte, _ error) {
	e := s.current.Load()
	i := slices.IndexFunc(e.routes, func(r *route) bool { return r.graphql != nil && r.label == t.Route })
	if i < 0 {
		return 0, nil, access.NotFound("there is no GraphQL route called %.80q", t.Route)
	}
	r := e.routes[i]
	asked := &http.Request{Host: r.exampleHost(), Header: http.Header{"Content-Type": {"application/json"}}}
	if t.Authorization != "" {
		asked.Header.Set("Authorization", t.Authorization)
	}
	var v visit
	v.begin(e, asked, &conn{peer: t.Client, peerText: t.Client.String()})
	p, problem := r.admit(ctx, &v, identify)
	if problem != nil {
		return problem.Status, problem.JSON(), nil
	}
	reply := r.query(ctx, &v, p.identity, &message.Request{Method: http.MethodPost, Host: v.host, Target: string(r.Path), Header: v.header, Body: t.Body})
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxBytes))
	return reply.Status, body, err
}

// exampleHost is a Host that leads to the route.
func (r *route) exampleHost() string {
	switch {
	case r.Host == "":
		return "localhost"
	case r.Host[0] == '*':
		return "www" + string(r.Host[1:])
	}
	return string(r.Host)
}
