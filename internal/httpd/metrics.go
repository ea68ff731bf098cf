package httpd

import (
	"strconv"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/shed"
)

// metrics takes its labels from the routes, never from a request.
type metrics struct {
	requests    *prometheus.Desc
	durations   *prometheus.HistogramVec
	connections prometheus.GaugeFunc
	meters      []*meter
	unrouted    *meter
}

// A meter counts one route's requests, with no look-up by label.
type meter struct {
	method, route string
	byStatus      [600]atomic.Uint64
	duration      prometheus.Observer
	limiter       *shed.Limiter
}

func newMetrics(openConnections func() int32) *metrics {
	unrouted := &meter{method: "other", route: "none"}
	return &metrics{
		requests: prometheus.NewDesc("evenkeel_http_requests_total",
			"Requests answered by the services listener.", []string{"method", "route", "code"}, nil),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "evenkeel_http_request_duration_seconds",
			Help:    "Time from a request being read to its reply being ready to write.",
			Buckets: []float64{10e-6, 25e-6, 50e-6, 100e-6, 250e-6, 500e-6, .001, .0025, .005, .01, .025, .05, .1, .25, 1, 5},
		}, []string{"method", "route"}),
		connections: prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "evenkeel_http_open_connections",
			Help: "Connections open on the services listener.",
		}, func() float64 { return float64(max(0, openConnections())) }),
		meters:   []*meter{unrouted},
		unrouted: unrouted,
	}
}

func (m *metrics) newMeter(method, route string) *meter {
	added := &meter{method: method, route: route, duration: m.durations.WithLabelValues(method, route), limiter: newLimiter()}
	m.meters = append(m.meters, added)
	return added
}

func (m *meter) count(status int) {
	m.byStatus[min(uint(status), uint(len(m.byStatus)-1))].Add(1)
}

// Describe implements prometheus.Collector.
func (m *metrics) Describe(ch chan<- *prometheus.Desc) {
	ch <- m.requests
	m.durations.Describe(ch)
	m.connections.Describe(ch)
	describeLimiters(ch)
}

// Collect implements prometheus.Collector.
func (m *metrics) Collect(ch chan<- prometheus.Metric) {
	for _, meter := range m.meters {
		meter.collectLimiter(ch)
		for status := range meter.byStatus {
			if n := meter.byStatus[status].Load(); n > 0 {
				ch <- prometheus.MustNewConstMetric(m.requests, prometheus.CounterValue, float64(n),
					meter.method, meter.route, strconv.Itoa(status))
			}
		}
	}
	m.durations.Collect(ch)
	m.connections.Collect(ch)
}
