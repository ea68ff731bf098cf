package httpd

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Watch has f told how long each routed request took, by a name such as
// "GET /v1/delivery/quotes". f runs before the reply is sent, so it must not wait.
// Call Watch before [Server.Serve].
func (s *Server) Watch(f func(route string, took time.Duration)) {
	for _, m := range s.meters {
		histogram, route := m.duration, m.method+" "+m.route
		if histogram == nil {
			continue
		}
		m.duration = prometheus.ObserverFunc(func(seconds float64) {
			histogram.Observe(seconds)
			f(route, time.Duration(seconds*float64(time.Second)))
		})
	}
}
