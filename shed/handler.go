package shed

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// Handler returns middleware that holds next to the limit. A refused request
// gets a 503 with Retry-After.
//
// A request gives its slot back when next returns, or as soon as its headers
// leave: on a flush, on a hijack, or with a body too large to buffer. So streams,
// WebSockets and slow readers hold none. Nor does a client that is slow to send its body.
func (l *Limiter) Handler(next http.Handler) http.Handler {
	options := l.gate.options
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ticket, err := l.Acquire(r.Context(), options.Classify(r))
		if err != nil {
			w.Header().Set("Retry-After", strconv.Itoa(int(l.RetryAfter()/time.Second)))
			options.Refuse.ServeHTTP(w, r)
			return
		}
		defer ticket.Done(Failed) // if next panics

		// Handlers that only compute run one a core, and the rest of a storm waits
		// for the scheduler, unseen. Yielding moves that wait to after Acquire.
		runtime.Gosched()

		reply := &reply{ResponseWriter: w, request: r, ticket: ticket}
		if r.Body == nil || r.ContentLength == 0 {
			next.ServeHTTP(reply, r)
		} else {
			serveUpload(next, reply)
		}
		reply.release()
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

func outcomeIn(ctx context.Context, status int) Outcome {
	switch err := ctx.Err(); {
	case errors.Is(err, context.DeadlineExceeded):
		return Overloaded
	case err != nil:
		return Abandoned
	}
	return OutcomeOf(status)
}

// byAddress takes an IPv6 client by its /64, since it may use any address in that.
func byAddress(r *http.Request) Request {
	host, _, err := net.SplitHostPort(r.RemoteAddr)
	if err != nil {
		host = r.RemoteAddr // as middleware that reads forwarding headers leaves it
	}
	if strings.Contains(host, ":") {
		if addr, err := netip.ParseAddr(host); err == nil && !addr.Is4In6() {
			host = string(addr.AsSlice()[:8])
		}
	}
	return Request{Client: host}
}

func refuse(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(http.StatusServiceUnavailable)
	_, _ = io.WriteString(w, refusal) // a client that has gone cannot be told
}

const refusal = `{"type":"about:blank","title":"Service Unavailable","status":503,"detail":"the service is overloaded; try again shortly"}` + "\n"
