package httpd

import (
	"strconv"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/internal/metric"
	"github.com/evenkeel-go/evenkeel/shed"
)

var scraped = metric.Set{Prefix: "evenkeel_http_"}

var (
	requestsAnswered = scraped.Counter("requests_total", "Requests answered by the services listener.", "method", "route", "code")
	connectionsOpen  = scraped.Gauge("open_connections", "Connections open on the services listener.")
	shedLimit        = scraped.Gauge("shed_limit", "Requests that a route may work on at once.", "method", "route")
	shedInFlight     = scraped.Gauge("shed_in_flight", "Requests that a route is working on.", "method", "route")
	shedWaiting      = scraped.Gauge("shed_waiting", "Requests queued for a route.", "method", "route")
	shedRefused      = scraped.Counter("shed_refused_total", "Requests refused because their route was overloaded.", "method", "route")
)

// metrics takes its labels from the routes, never from a request.
type metrics struct {
	durations   *prometheus.HistogramVec
	connections func() int32
	meters      []*meter
	unrouted    *meter
}

// A meter counts one route's requests, with no look-up by label.
type meter struct {
	method, route string
	byStatus      [600]atomic.Uint64
	duration      prometheus.Observer
	limiter       *shed.Limiter // nil if the route is unlimited
}

func newMetrics(openConnections func() int32) *metrics {
	unrouted := &meter{method: "other", route: "none"}
	return &metrics{
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "evenkeel_http_request_duration_seconds",
			Help:    "Time from a request being read to its reply being ready to write.",
			Buckets: []float64{10e-6, 25e-6, 50e-6, 100e-6, 250e-6, 500e-6, .001, .0025, .005, .01, .025, .05, .1, .25, 1, 5},
		}, []string{"method", "route"}),
		connections: openConnections,
		meters:      []*meter{unrouted},
		unrouted:    unrouted,
	}
}

func (m *metrics) newMeter(r Route) *meter {
	added := &meter{method: r.Method, route: r.Path, duration: m.durations.WithLabelValues(r.Method, r.Path)}
	if !r.Unlimited {
		added.limiter = newLimiter()
	}
	m.meters = append(m.meters, added)
	return added
}

func (m *meter) count(status int) {
	m.byStatus[min(uint(status), uint(len(m.byStatus)-1))].Add(1)
}

// Describe implements prometheus.Collector.
func (m *metrics) Describe(ch chan<- *prometheus.Desc) {
	scraped.Describe(ch)
	m.durations.Describe(ch)
}

// Collect implements prometheus.Collector.
func (m *metrics) Collect(ch chan<- prometheus.Metric) {
	for _, meter := range m.meters {
		meter.collect(ch)
	}
	m.durations.Collect(ch)
	connectionsOpen(ch, float64(max(0, m.connections())))
}

// collect leaves out a route that has had no request.
func (m *meter) collect(ch chan<- prometheus.Metric) {
	for status := range m.byStatus {
		if n := m.byStatus[status].Load(); n > 0 {
			requestsAnswered(ch, float64(n), m.method, m.route, strconv.Itoa(status))
		}
	}
	if m.limiter == nil {
		return
	}
	if stats := m.limiter.Stats(); stats.Admitted > 0 {
		shedLimit(ch, float64(stats.Limit), m.method, m.route)
		shedInFlight(ch, float64(stats.InFlight), m.method, m.route)
		shedWaiting(ch, float64(stats.Waiting), m.method, m.route)
		shedRefused(ch, float64(stats.Refused), m.method, m.route)
	}
}
