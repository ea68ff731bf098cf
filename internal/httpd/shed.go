package httpd

import (
	"context"
	"errors"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/shed"
)

// newLimiter makes one route's. Routes do not share one, so that an import that
// takes a minute says nothing of a lookup that takes microseconds.
func newLimiter() *shed.Limiter {
	limiter, _ := shed.New(shed.Options{}) // the defaults are valid
	return limiter
}

// handleWithinLimit runs the route's handler when its limiter has a slot. The body
// has been read by then, and the reply is written after, so a slow client holds none.
func (e *endpoint) handleWithinLimit(ctx *fasthttp.RequestCtx) error {
	var request shed.Request
	if e.Scope != "" {
		request.Client = Token(ctx).Name
	} else {
		request.Client = string(ctx.RemoteIP())
	}
	ticket, err := e.limiter.Acquire(context.Background(), request)
	if err != nil {
		return &access.Problem{
			Status:     http.StatusServiceUnavailable,
			Detail:     "the service is overloaded; try again shortly",
			RetryAfter: e.limiter.RetryAfter(),
		}
	}
	defer ticket.Done(shed.Failed) // if the handler panics
	err = e.Handle(ctx)
	ticket.Done(outcomeOf(err))
	return err
}

func outcomeOf(err error) shed.Outcome {
	if err == nil {
		return shed.Served
	}
	switch problem, _ := errors.AsType[*access.Problem](err); {
	case problem == nil:
		return shed.Failed
	case problem.Status < http.StatusInternalServerError:
		return shed.Ignored // it was turned down before the work that counts
	default:
		return shed.OutcomeOf(problem.Status)
	}
}

var limiterMetrics = []struct {
	desc  *prometheus.Desc
	kind  prometheus.ValueType
	value func(shed.Stats) float64
}{
	{describeLimiter("limit", "Requests that a route may work on at once."), prometheus.GaugeValue,
		func(s shed.Stats) float64 { return float64(s.Limit) }},
	{describeLimiter("in_flight", "Requests that a route is working on."), prometheus.GaugeValue,
		func(s shed.Stats) float64 { return float64(s.InFlight) }},
	{describeLimiter("waiting", "Requests queued for a route."), prometheus.GaugeValue,
		func(s shed.Stats) float64 { return float64(s.Waiting) }},
	{describeLimiter("refused_total", "Requests refused because their route was overloaded."), prometheus.CounterValue,
		func(s shed.Stats) float64 { return float64(s.Refused) }},
}

func describeLimiter(name, help string) *prometheus.Desc {
	return prometheus.NewDesc("evenkeel_http_shed_"+name, help, []string{"method", "route"}, nil)
}

func describeLimiters(ch chan<- *prometheus.Desc) {
	for _, metric := range limiterMetrics {
		ch <- metric.desc
	}
}

// collectLimiter leaves out a route that has had no request.
func (m *meter) collectLimiter(ch chan<- prometheus.Metric) {
	if m.limiter == nil {
		return
	}
	if stats := m.limiter.Stats(); stats.Admitted > 0 {
		for _, metric := range limiterMetrics {
			ch <- prometheus.MustNewConstMetric(metric.desc, metric.kind, metric.value(stats), m.method, m.route)
		}
	}
}
