package console

import (
	"cmp"
	"slices"
	"time"

	dto "github.com/prometheus/client_model/go"
)

// A subject is a route, or with no route, a whole service.
type subject struct {
	Service string `json:"service"`
	Route   string `json:"route,omitempty"`
}

// A tally is some requests. It never changes once it is in a reading or a frame.
type tally struct {
	requests float64
	failed   float64 // with a status of 500 or more, which those that were shed have too
	shed     float64
	bounds   []float64 // of a histogram of their seconds
	within   []float64 // how many took no longer than each, and last, how many were timed
}

// plus returns t with a multiple of another added. Both are of one listener, or empty.
func (t tally) plus(times float64, other tally) tally {
	sum := tally{t.requests + times*other.requests, t.failed + times*other.failed, t.shed + times*other.shed, t.bounds, slices.Clone(t.within)}
	if len(t.within) == 0 {
		sum.bounds, sum.within = other.bounds, make([]float64, len(other.within))
	}
	for i, n := range other.within {
		sum.within[i] += times * n
	}
	return sum
}

// quantile interpolates within a bucket, as Prometheus does. It is nil if nothing was timed.
func (t tally) quantile(q float64) *float64 {
	if len(t.bounds) == 0 || t.within[len(t.bounds)] <= 0 {
		return nil
	}
	rank, low, below := q*t.within[len(t.bounds)], 0.0, 0.0
	for i, high := range t.bounds {
		if t.within[i] >= rank {
			return new(low + (high-low)*(rank-below)/(t.within[i]-below))
		}
		low, below = high, t.within[i]
	}
	return &low
}

// A reading is the process's metrics at one moment.
type reading struct {
	at       time.Time
	routes   map[subject]tally // since the start
	families map[string][]*dto.Metric
}

func newReading(at time.Time, families []*dto.MetricFamily, owners map[string]string) *reading {
	r := &reading{at, map[subject]tally{}, map[string][]*dto.Metric{}}
	for _, f := range families {
		r.families[f.GetName()] = f.GetMetric()
	}
	r.addRoutes("evenkeel_http_requests_total", "code", "evenkeel_http_shed_refused_total", "evenkeel_http_request_duration_seconds",
		func(m *dto.Metric) subject {
			path := label(m, "route")
			if path == "none" {
				return subject{"other", "(no route)"}
			}
			return subject{cmp.Or(owners[path], "other"), label(m, "method") + " " + path}
		})
	r.addRoutes("evenkeel_gateway_requests_total", "status", "evenkeel_gateway_requests_shed_total", "evenkeel_gateway_request_duration_seconds",
		func(m *dto.Metric) subject { return subject{"gateway", label(m, "route")} })
	return r
}

// addRoutes takes the names of one listener's metrics.
func (r *reading) addRoutes(requests, status, shed, seconds string, subjectOf func(*dto.Metric) subject) {
	each := func(family string, add func(*tally, *dto.Metric)) {
		for _, m := range r.families[family] {
			of := subjectOf(m)
			t := r.routes[of]
			add(&t, m)
			r.routes[of] = t
		}
	}
	each(requests, func(t *tally, m *dto.Metric) {
		if t.requests += value(m); label(m, status) >= "5" {
			t.failed += value(m)
		}
	})
	each(shed, func(t *tally, m *dto.Metric) { t.shed = value(m) })
	each(seconds, func(t *tally, m *dto.Metric) {
		for _, b := range m.GetHistogram().GetBucket() {
			t.bounds, t.within = append(t.bounds, b.GetUpperBound()), append(t.within, float64(b.GetCumulativeCount()))
		}
		t.within = append(t.within, float64(m.GetHistogram().GetSampleCount()))
	})
}

// only returns the metric of a family that has no labels, or nil, whose getters give zeros.
func (r *reading) only(family string) *dto.Metric {
	if metrics := r.families[family]; len(metrics) > 0 {
		return metrics[0]
	}
	return nil
}

// raised returns a label of each metric of a family that is not 0.
func (r *reading) raised(family, name string) (labels []string) {
	for _, m := range r.families[family] {
		if value(m) != 0 {
			labels = append(labels, label(m, name))
		}
	}
	return labels
}

func value(m *dto.Metric) float64 { return m.GetCounter().GetValue() + m.GetGauge().GetValue() }

func label(m *dto.Metric, name string) string {
	for _, pair := range m.GetLabel() {
		if pair.GetName() == name {
			return pair.GetValue()
		}
	}
	return ""
}
