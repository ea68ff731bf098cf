package console

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

func TestHistoryGivesRatesAndSleepsUnwatched(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		registry := prometheus.NewRegistry()
		with := promauto.With(registry)
		requests := with.NewCounterVec(prometheus.CounterOpts{Name: "evenkeel_gateway_requests_total"}, []string{"route", "status"})
		shed := with.NewCounterVec(prometheus.CounterOpts{Name: "evenkeel_gateway_requests_shed_total"}, []string{"route"})
		seconds := with.NewHistogramVec(prometheus.HistogramOpts{Name: "evenkeel_gateway_request_duration_seconds", Buckets: []float64{0.1, 1}}, []string{"route"})
		requests.WithLabelValues("shop", "2xx").Add(1000) // before anyone looked
		h := newHistory(registry, nil)
		go h.run(t.Context())
		h.look()

		requests.WithLabelValues("shop", "2xx").Add(90)
		requests.WithLabelValues("shop", "5xx").Add(10)
		shed.WithLabelValues("shop").Add(7)
		for i := range 100 {
			seconds.WithLabelValues("shop").Observe(0.05 + 0.5*float64(i/98))
		}
		time.Sleep(2*sampleEvery + time.Millisecond)
		now, frames := h.look()
		rows := rowsOf(now, frames, subject{})
		if len(rows) != 2 || len(rows[0].Series) != 2 || rows[0].Series[0].Rate != 100 {
			t.Fatalf("the rows are %+v", rows)
		}
		if r := rows[1]; r.Route != "shop" || r.Rate != 50 || r.Errors != 1.5 || r.Shed != 3.5 || r.Total != 1100 || math.Abs(*r.P99-0.55) > 1e-9 {
			t.Errorf("the route has %+v, with a p99 of %v", r, *r.P99)
		}

		time.Sleep(watchedAfter - time.Minute)
		if _, frames := h.look(); len(frames) != framesKept {
			t.Errorf("it keeps %d frames", len(frames))
		}
		time.Sleep(watchedAfter + time.Minute)
		if _, frames := h.look(); len(frames) != 0 {
			t.Errorf("unwatched, it took %d frames", len(frames))
		}
	})
}
