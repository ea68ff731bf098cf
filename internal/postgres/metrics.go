package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/internal/metric"
)

var (
	gauges      = metric.Set{Prefix: "evenkeel_postgres_"}
	poolSize    = gauges.Gauge("pool_size", "The most connections that may be open.", "lane")
	connections = gauges.Gauge("connections", "Connections that are in use, idle, or being opened.", "lane", "state")
	failing     = gauges.Gauge("connect_failing", "1 if the last attempt to connect failed.")
)

// meters count what happens in one lane of a pool.
type meters struct {
	lane                 string
	opened, closed, busy prometheus.Counter
	waiting              prometheus.Gauge
	waits                prometheus.Histogram
	calls                *prometheus.CounterVec
}

func newMeters(lane string) *meters {
	labels := prometheus.Labels{"lane": lane}
	opts := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: gauges.Prefix + name, Help: help, ConstLabels: labels}
	}
	m := &meters{
		lane:    lane,
		opened:  prometheus.NewCounter(opts("connections_opened_total", "Connections that were opened.")),
		closed:  prometheus.NewCounter(opts("connections_closed_total", "Connections that were closed or lost.")),
		busy:    prometheus.NewCounter(opts("busy_seconds_total", "The time for which connections were in use.")),
		waiting: prometheus.NewGauge(prometheus.GaugeOpts(opts("waiting", "Calls that are waiting for a connection."))),
		calls:   prometheus.NewCounterVec(opts("calls_total", "Queries and transactions, by how they ended."), []string{"outcome"}),
		waits: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: gauges.Prefix + "wait_seconds", Help: "How long calls waited for a connection.", ConstLabels: labels,
			Buckets: []float64{0.0001, 0.001, 0.005, 0.025, 0.1, 0.5, 2.5},
		}),
	}
	for _, outcome := range []string{"ok", "refused", "timeout", "unavailable"} {
		m.calls.WithLabelValues(outcome)
	}
	return m
}

// wait returns the function that ends the wait.
func (m *meters) wait() func() {
	began := time.Now()
	m.waiting.Inc()
	return func() {
		m.waiting.Dec()
		m.waits.Observe(time.Since(began).Seconds())
	}
}

func (m *meters) count(err error) {
	outcome := "refused"
	switch {
	case err == nil:
		outcome = "ok"
	case errors.Is(err, context.DeadlineExceeded) || Code(err) == codeTimeout:
		outcome = "timeout"
	case errors.Is(err, ErrUnavailable):
		outcome = "unavailable"
	}
	m.calls.WithLabelValues(outcome).Inc()
}

// Describe is that of a prometheus.Collector.
func (p *Pool) Describe(ch chan<- *prometheus.Desc) { prometheus.DescribeByCollect(p, ch) }

// Collect is that of a prometheus.Collector.
func (p *Pool) Collect(ch chan<- prometheus.Metric) {
	for lane := p; lane != nil; lane = lane.reserved {
		m, stat := lane.meters, lane.conns.Stat()
		for _, c := range []prometheus.Collector{m.opened, m.closed, m.busy, m.waiting, m.waits, m.calls} {
			c.Collect(ch)
		}
		poolSize(ch, float64(stat.MaxConns()), m.lane)
		connections(ch, float64(stat.AcquiredConns()), m.lane, "in_use")
		connections(ch, float64(stat.IdleConns()), m.lane, "idle")
		connections(ch, float64(stat.ConstructingConns()), m.lane, "opening")
	}
	failing(ch, metric.OneIf(p.link.isFailing()))
}
