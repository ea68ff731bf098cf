// Package metric declares the Prometheus metrics whose values a service reads when
// it is scraped.
package metric

import "github.com/prometheus/client_golang/prometheus"

// A Set is the metrics whose names start with one prefix.
type Set struct {
	Prefix       string
	descriptions []*prometheus.Desc
}

// A Metric sends one of its samples.
type Metric func(ch chan<- prometheus.Metric, value float64, labels ...string)

// Counter adds one to the set.
func (s *Set) Counter(name, help string, labels ...string) Metric {
	return s.add(prometheus.CounterValue, name, help, labels)
}

// Gauge adds one to the set.
func (s *Set) Gauge(name, help string, labels ...string) Metric {
	return s.add(prometheus.GaugeValue, name, help, labels)
}

func (s *Set) add(kind prometheus.ValueType, name, help string, labels []string) Metric {
	desc := prometheus.NewDesc(s.Prefix+name, help, labels, nil)
	s.descriptions = append(s.descriptions, desc)
	return func(ch chan<- prometheus.Metric, value float64, labels ...string) {
		ch <- prometheus.MustNewConstMetric(desc, kind, value, labels...)
	}
}

// Describe is that of a prometheus.Collector.
func (s *Set) Describe(ch chan<- *prometheus.Desc) {
	for _, d := range s.descriptions {
		ch <- d
	}
}

// OneIf is the value of a gauge that says yes or no.
func OneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
