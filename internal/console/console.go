// Package console is the operator's pages, and the JSON that they read from the services.
//
// The pages are in the folder page. Each has a file of its name here, with its routes. The
// admin listener decides who may call them.
package console

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/flight"
	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/collector"
	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/gateway"
	"github.com/evenkeel-go/evenkeel/internal/phones"
)

// Options are what the process lends the console. All are needed but Flight.
type Options struct {
	Version string
	Config  func() Config          // the one in force
	Unready func() *access.Problem // as /readyz answers
	Metrics prometheus.Gatherer
	Flight  *flight.Recorder
	Log     *slog.Logger
}

// Services are those that are running. One that is off is nil.
type Services struct {
	Delivery  *delivery.Service
	Phones    *phones.Service
	Collector *collector.Service
	Gateway   *gateway.Service

	URL, GatewayURL string
	OpenAPI         []byte
	Owners          map[string]string // the name of each route's service, by path
}

// A Console serves its pages at any time, and their data while it is open.
type Console struct {
	Options

	// mu is held for reading by each call, so that no service stops under one.
	mu   sync.RWMutex
	open *sitting // or nil
}

// A sitting is a console from when the services have started until they are about to stop.
type sitting struct {
	Options
	Services
	ended   context.Context
	history *history
	desk    desk
	clinic  *clinic
}

// New returns a console that is not yet open.
func New(o Options) *Console { return &Console{Options: o} }

// Open lets the console call the services, until shut, which cancels the calls under way
// and waits for them.
func (c *Console) Open(ctx context.Context, services Services) (shut func()) {
	ctx, end := context.WithCancel(ctx)
	s := &sitting{Options: c.Options, Services: services, ended: ctx, history: newHistory(c.Metrics, services.Owners), clinic: newClinic()}
	var sampling sync.WaitGroup
	sampling.Go(func() { s.history.run(ctx) })
	c.set(s)
	return func() {
		end()
		c.set(nil)
		sampling.Wait()
		s.desk.clear()
	}
}

func (c *Console) set(s *sitting) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.open = s
}

// Pages serves / and the files under /console/.
func (c *Console) Pages() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { servePage(w, r, c.Config()) })
}

// A route answers with a value to be sent as JSON. Its request's context ends with the sitting.
type route struct {
	pattern string
	needs   string // a section of the config, if any
	serve   func(*sitting, *http.Request) (any, error)
}

var routes = []route{
	{"GET /session", "", (*sitting).session},
	{"GET /overview", "", (*sitting).overview},
	{"GET /openapi", "", func(s *sitting, _ *http.Request) (any, error) { return json.RawMessage(s.OpenAPI), nil }},

	{"GET /delivery", "delivery", (*sitting).book},
	{"GET /delivery/outline", "delivery", func(s *sitting, _ *http.Request) (any, error) { return s.Delivery.Outline(), nil }},
	{"GET /delivery/survey", "delivery", (*sitting).survey},
	{"GET /delivery/explain", "delivery", (*sitting).explain},
	{"POST /delivery/drafts", "delivery", (*sitting).review},
	{"DELETE /delivery/drafts/{id}", "delivery", (*sitting).discard},
	{"POST /delivery/drafts/{id}/live", "delivery", (*sitting).putLive},
	{"POST /delivery/rollback", "delivery", (*sitting).rollback},

	{"GET /phones", "phones", (*sitting).pools},
	{"GET /phones/pools/{pool}", "phones", (*sitting).pool},
	{"GET /phones/seller", "phones", (*sitting).seller},
	{"GET /phones/calls", "phones", (*sitting).calls},
	{"GET /phones/audit", "phones", (*sitting).audit},

	{"GET /events", "collector", func(s *sitting, _ *http.Request) (any, error) { return s.Collector.Status(), nil }},
	{"GET /events/tail", "collector", (*sitting).tail},
	{"GET /events/sinks/{name}/dead-letters", "collector", (*sitting).deadLetters},
	{"POST /events/sinks/{name}/replay", "collector", (*sitting).replay},

	{"GET /gateway", "gateway", func(s *sitting, _ *http.Request) (any, error) { return s.Gateway.Status(), nil }},
	{"POST /gateway/graphql", "gateway", (*sitting).tryQuery},

	{"GET /recordings/{id}", "flight", (*sitting).findings},
	{"GET /recordings/{id}/report", "flight", (*sitting).report},
}

// Data serves what is under /console/api/.
func (c *Console) Data() http.Handler {
	mux := http.NewServeMux()
	for _, route := range routes {
		mux.HandleFunc(route.pattern, func(w http.ResponseWriter, r *http.Request) {
			reply, err := c.call(route, w, r)
			send(w, reply, err)
		})
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		access.NotFound("the console has no such route; reload its page, which may be of another version").Write(w)
	})
	return http.StripPrefix("/console/api", mux)
}

// The limits that docs/console.md states.
const (
	postTimeout  = 10 * time.Minute // for a large book to arrive, and be checked
	replyTimeout = time.Minute
)

var errShut = &access.Problem{Status: http.StatusServiceUnavailable, Detail: "the server is loading its data, or stopping", RetryAfter: time.Second}

func (c *Console) call(route route, w http.ResponseWriter, r *http.Request) (any, error) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	s := c.open
	if s == nil {
		return nil, errShut
	}
	if route.needs != "" && !s.sections()[route.needs] {
		return nil, access.NotFound("%s is off; add its section to the config, and restart", route.needs)
	}
	// A deadline that cannot be set is that of a connection which has gone.
	conn := http.NewResponseController(w)
	if r.Method == http.MethodPost {
		_ = conn.SetReadDeadline(time.Now().Add(postTimeout))
	}
	defer func() { _ = conn.SetWriteDeadline(time.Now().Add(replyTimeout)) }()
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	interrupted := make(chan struct{})
	spare := context.AfterFunc(s.ended, func() {
		defer close(interrupted)
		cancel()
		_ = conn.SetReadDeadline(time.Now())
	})
	defer func() {
		if !spare() {
			<-interrupted // w must not outlive its handler
		}
	}()
	return route.serve(s, r.WithContext(ctx))
}

// send gives the cause of any failure, since only operators come here.
func send(w http.ResponseWriter, reply any, err error) {
	var body []byte
	if err == nil {
		body, err = json.Marshal(reply)
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if problem, ok := errors.AsType[*access.Problem](err); ok {
		problem.Write(w)
	} else if err != nil {
		(&access.Problem{Status: http.StatusInternalServerError, Detail: err.Error()}).Write(w)
	} else {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body) // a client that has gone cannot be told
	}
}

func (s *sitting) sections() map[string]bool {
	return map[string]bool{
		"delivery": s.Delivery != nil, "phones": s.Phones != nil, "collector": s.Collector != nil,
		"gateway": s.Gateway != nil, "flight": s.Flight != nil,
	}
}

// session is what the shell needs before it shows a page.
func (s *sitting) session(*http.Request) (any, error) {
	cfg := s.Config()
	return map[string]any{
		"version": s.Version, "on": s.sections(), "services_url": s.URL, "gateway_url": s.GatewayURL,
		"tiles": cfg.Tiles, "attribution": cfg.Attribution,
	}, nil
}
