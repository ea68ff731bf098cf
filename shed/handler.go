package shed

import (
	"io"
	"net"
	"net/http"
	"strconv"
	"time"
)

// Handler returns middleware that holds next to the limit.
func (l *Limiter) Handler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ticket, err := l.Acquire(r.Context(), l.options.Classify(r))
		if err != nil {
			w.Header().Set("Retry-After", strconv.Itoa(int(l.RetryAfter()/time.Second)))
			l.options.Refuse.ServeHTTP(w, r)
			return
		}
		defer ticket.Done(Failed)
		next.ServeHTTP(w, r)
		ticket.Done(Served)
	})
}

// OutcomeOf is the outcome of work that was answered with an HTTP status.
func OutcomeOf(status int) Outcome {
	switch {
	case status == http.StatusServiceUnavailable, status == http.StatusGatewayTimeout:
		return Overloaded
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
		return Failed
	}
	return Served
}

func byAddress(r *http.Request) Request {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return Request{Client: host}
}

func refuse(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(http.StatusServiceUnavailable)
	_, _ = io.WriteString(w, refusal) // a client that has gone cannot be told
}

const refusal = `{"type":"about:blank","title":"Service Unavailable","status":503,"detail":"the service is overloaded; try again shortly"}` + "\n"
