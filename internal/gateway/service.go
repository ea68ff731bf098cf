// Package gateway is the front door for any HTTP back end, built to keep it working
// through a storm.
//
// This package is the service: its settings, its listener, and the way of a request
// from a client to a route and back, which starts in serve.go. The stages on that way
// are its sub-packages: routing, auth, ratelimit, httpcache, backend and http1. They
// speak in the types of message.
package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
)

// A Service answers by the latest edition that was committed.
type Service struct {
	log      *slog.Logger
	guard    *access.Guard
	current  atomic.Pointer[edition]
	metrics  *metrics
	warnings *rate.Limiter

	server   *http.Server // nil until Listen
	door     *door
	draining context.Context // ends when a drain starts
	drain    context.CancelFunc
	serving  sync.WaitGroup
}

// New returns a gateway with no routes. Commit some before it listens.
func New(log *slog.Logger, guard *access.Guard) *Service {
	s := &Service{log: log, guard: guard, metrics: newMetrics(), warnings: rate.NewLimiter(rate.Every(time.Second), 10)}
	s.door = newDoor(s)
	s.draining, s.drain = context.WithCancel(context.Background())
	return s
}

// A Summary describes a gateway that is fit to serve.
type Summary struct {
	Listen   string `json:"listen"`
	TLS      bool   `json:"tls"`
	Routes   int    `json:"routes"`
	Backends int    `json:"backends"`
}

func (s Summary) String() string {
	return fmt.Sprintf("%s://%s: routes %d, back ends %d", schemeOf(s.TLS), s.Listen, s.Routes, s.Backends)
}

func schemeOf(hasTLS bool) string {
	if hasTLS {
		return "https"
	}
	return "http"
}

// Prepare reads the files that cfg names, and returns the function that puts it live.
// It makes no connection. Requests under way finish by the edition that they began with.
func (s *Service) Prepare(_ context.Context, cfg Config, _ bool) (commit func(), summary any, err error) {
	next, err := s.newEdition(cfg.withDefaults())
	if err != nil {
		return nil, nil, err
	}
	return func() {
		s.metrics.adopt(next.routes)
		next.fleet.Start()
		s.current.Store(next)
	}, Summary{string(next.Listen), len(next.TLS) > 0, len(next.routes), len(next.fleet.Statuses())}, nil
}

// Start has nothing to do: a commit starts the health checks.
func (*Service) Start(context.Context) error { return nil }

// Stop ends the health checks, and frees the caches.
func (s *Service) Stop() error {
	e := s.current.Load()
	e.fleet.Stop()
	e.close()
	return nil
}

// Routes returns none: the gateway has a listener of its own.
func (*Service) Routes() []httpd.Route { return nil }

// OpenAPI describes no path.
func (*Service) OpenAPI() []byte { return []byte("{}") }

// warn logs a failure, unless there are too many for anyone to read.
func (s *Service) warn(what, route string, err error) {
	if s.warnings.Allow() {
		s.log.Warn("a call failed", "what", what, "route", route, "error", err)
	}
}
