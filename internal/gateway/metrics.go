package gateway

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/internal/gateway/httpcache"
	"github.com/evenkeel-go/evenkeel/internal/metric"
	"github.com/evenkeel-go/evenkeel/shed"
)

var scraped = metric.Set{Prefix: "evenkeel_gateway_"}

var (
	connectionsOpen    = scraped.Gauge("connections", "Clients' connections that are open.")
	connectionsDropped = scraped.Counter("connections_dropped_total", "Connections closed to keep within the limits.")
	cacheResults       = scraped.Counter("cache_requests_total", "Requests on cached routes, by how they were answered.", "result")
	backendUp          = scraped.Gauge("backend_up", "0 while a back end is ejected, or fails its health check.", "backend")
	shedLimit          = scraped.Gauge("shed_limit", "How many calls a back end may have in flight.", "backend", "mode")
	shedInFlight       = scraped.Gauge("shed_in_flight", "Calls that wait for a back end's header.", "backend", "mode")
	shedWaiting        = scraped.Gauge("shed_waiting", "Requests that wait for their turn at a back end.", "backend", "mode")
	shedRefused        = scraped.Counter("shed_refused_total", "Requests refused for a back end's sake, or in the mode count, that would have been.", "backend", "mode")
)

var classes = [...]string{"1xx", "2xx", "3xx", "4xx", "5xx"}

type metrics struct {
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	shed     *prometheus.CounterVec
	unrouted meters
	labels   []string // of the routes in force
}

// meters are one route's, found once and not for each request.
type meters struct {
	requests [len(classes)]prometheus.Counter
	seconds  prometheus.Observer
	shed     prometheus.Counter
}

func newMetrics() *metrics {
	m := &metrics{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "evenkeel_gateway_requests_total", Help: "Requests, by route and class of status.",
		}, []string{"route", "status"}),
		seconds: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "evenkeel_gateway_request_duration_seconds", Help: "The time from a request's header to the end of its reply.",
			Buckets: []float64{.0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30},
		}, []string{"route"}),
		shed: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "evenkeel_gateway_requests_shed_total", Help: "Requests refused for a back end's sake, by route.",
		}, []string{"route"}),
	}
	m.unrouted = m.metersOf("(none)")
	return m
}

func (m *metrics) metersOf(label string) (ms meters) {
	for i, class := range classes {
		ms.requests[i] = m.requests.WithLabelValues(label, class)
	}
	ms.seconds, ms.shed = m.seconds.WithLabelValues(label), m.shed.WithLabelValues(label)
	return ms
}

// adopt gives routes their meters, and drops those of routes that are gone.
func (m *metrics) adopt(routes []*route) {
	var labels []string
	for _, r := range routes {
		r.meters, labels = m.metersOf(r.label), append(labels, r.label)
	}
	for _, label := range m.labels {
		if !slices.Contains(labels, label) {
			m.requests.DeletePartialMatch(prometheus.Labels{"route": label})
			m.seconds.DeleteLabelValues(label)
			m.shed.DeleteLabelValues(label)
		}
	}
	m.labels = labels
}

func (ms *meters) record(status int, took time.Duration) {
	ms.requests[min(max(status/100, 1), len(classes))-1].Inc()
	ms.seconds.Observe(took.Seconds())
}

// Describe implements prometheus.Collector.
func (s *Service) Describe(ch chan<- *prometheus.Desc) {
	s.metrics.requests.Describe(ch)
	s.metrics.seconds.Describe(ch)
	s.metrics.shed.Describe(ch)
	scraped.Describe(ch)
}

// Collect implements prometheus.Collector.
func (s *Service) Collect(ch chan<- prometheus.Metric) {
	e := s.current.Load()
	s.metrics.requests.Collect(ch)
	s.metrics.seconds.Collect(ch)
	s.metrics.shed.Collect(ch)
	connectionsOpen(ch, float64(s.door.count()))
	connectionsDropped(ch, float64(s.door.dropped.Load()))
	for result := httpcache.Hit; result <= httpcache.Miss; result++ {
		cacheResults(ch, float64(e.replies.Count(result)), result.String())
	}
	for _, b := range e.fleet.Statuses() {
		backendUp(ch, metric.OneIf(b.Up), b.Address)
		for mode, stats := range map[string]shed.Stats{"on": b.Shed, "count": b.CountOnly} {
			if mode == "on" || stats.Admitted > 0 {
				shedLimit(ch, float64(stats.Limit), b.Address, mode)
				shedInFlight(ch, float64(stats.InFlight), b.Address, mode)
				shedWaiting(ch, float64(stats.Waiting), b.Address, mode)
				shedRefused(ch, float64(stats.Refused), b.Address, mode)
			}
		}
	}
}
