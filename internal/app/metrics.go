package app

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// metrics are those of the process as a whole.
type metrics struct {
	registry *prometheus.Registry
	loaded   prometheus.Gauge
	failed   map[string]prometheus.Gauge // by cause
}

func newMetrics(services []instance) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add, build := promauto.With(registry), Build()
	add.NewGauge(prometheus.GaugeOpts{
		Name:        "evenkeel_build_info",
		Help:        "Always 1; the labels describe the binary.",
		ConstLabels: prometheus.Labels{"version": build.Version, "commit": build.Commit, "go": build.Go},
	}).Set(1)
	loaded := add.NewGauge(prometheus.GaugeOpts{
		Name: "evenkeel_loaded_timestamp_seconds",
		Help: "When what is being served was loaded.",
	})
	byCause := add.NewGaugeVec(prometheus.GaugeOpts{
		Name: "evenkeel_reload_failed",
		Help: "1 if the last reload was refused for this cause: config, restart, or a service's name.",
	}, []string{"cause"})

	failed := map[string]prometheus.Gauge{
		causeConfig:  byCause.WithLabelValues(causeConfig),
		causeRestart: byCause.WithLabelValues(causeRestart),
	}
	for _, service := range services {
		failed[service.name] = byCause.WithLabelValues(service.name)
	}
	return &metrics{registry, loaded, failed}
}

func (m *metrics) recordReload(err error) {
	values := make(map[string]float64)
	for _, err := range split(err) {
		if labelled, ok := errors.AsType[*causeError](err); ok {
			values[labelled.cause] = 1
		}
	}
	for cause, gauge := range m.failed {
		gauge.Set(values[cause])
	}
}
