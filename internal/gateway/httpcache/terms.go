package httpcache

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// terms say how a reply may be used again.
type terms struct {
	born       time.Duration // when its age was zero, on the cache's clock
	lifetime   time.Duration
	ifError    time.Duration // how long past its lifetime it may stand in for a failure
	refreshing time.Duration // and be served while it is renewed
	public     bool
}

func (t terms) staleness(now time.Duration) time.Duration { return now - t.born - t.lifetime }

// A verdict is what may be done with a reply.
type verdict struct {
	terms
	keep  bool // it may be stored
	share bool // it may answer the requests that waited for it
}

// reusableUnasked are the statuses that may be given a lifetime that they do not
// state (RFC 9110, section 15.1).
var reusableUnasked = []int{200, 203, 204, 300, 301, 308, 404, 405, 410, 414, 501}

func isFailure(status int) bool {
	return status == http.StatusInternalServerError || http.StatusBadGateway <= status && status <= http.StatusGatewayTimeout
}

// judge applies RFC 9111, sections 3 and 4.2, to a reply that took so long to come.
func judge(r *Request, reply *message.Reply, now, took time.Duration) (v verdict) {
	h := reply.Header
	c := parseControl(h.Joined("Cache-Control"))
	if !mayLeaveClient(r, reply, c) {
		return v
	}
	v.public, v.ifError = c.public, r.Route.Stale
	if c.staleIfError != unstated {
		v.ifError = c.staleIfError
	}
	v.refreshing = max(c.staleWhileRevalidate, 0)
	if c.noCache || c.mustRevalidate || c.sharedMaxAge != unstated {
		v.ifError, v.refreshing = 0, 0
	}

	date, err := http.ParseTime(h.Get("Date"))
	if err != nil {
		date = time.Now()
	}
	first, _ := cutItem(h.Get("Age"))
	age := parseSeconds(first) // a bad one is ignored (section 5.1)
	if v.lifetime = statedLifetime(h, c, date); v.lifetime != unstated {
		v.share = v.lifetime > age
		age = min(max(age+took.Truncate(time.Second), time.Since(date).Truncate(time.Second)), longest)
		v.share = v.share && v.lifetime+took > age
	} else if slices.Contains(reusableUnasked, reply.Status) {
		v.lifetime = r.Route.Lifetime // from now, however slow the back end or wrong its clock
		v.share = v.lifetime > age
	} else {
		// All who waited would fail alike, and a back end that fails needs the rest.
		v.lifetime, v.share = 0, isFailure(reply.Status)
		return v
	}
	v.born = now - age
	v.keep = v.share || hasValidator(h) || v.staleness(now) < max(v.ifError, v.refreshing) && v.lifetime > 0
	return v
}

// mayLeaveClient reports whether anyone but the client who asked may ever see the reply.
func mayLeaveClient(r *Request, reply *message.Reply, c control) bool {
	switch status, h := reply.Status, reply.Header; {
	case c.private || c.noStore || r.Personal && !c.public:
	case h.Has("Set-Cookie") || h.Has("Set-Cookie2") || h.Lists("Vary", "*"):
	case status < http.StatusOK || status == http.StatusPartialContent || status == http.StatusNotModified:
	case status == http.StatusPreconditionFailed || status == http.StatusRequestedRangeNotSatisfiable:
	case c.mustUnderstand && http.StatusText(status) == "":
	case reply.Length > maxBodySize || reply.IsEventStream():
	default:
		return true
	}
	return false
}

func statedLifetime(h message.Header, c control, date time.Time) time.Duration {
	switch {
	case c.noCache || !h.Has("Cache-Control") && h.Lists("Pragma", "no-cache"):
		return 0
	case c.sharedMaxAge != unstated:
		return c.sharedMaxAge
	case c.maxAge != unstated:
		return c.maxAge
	case !h.Has("Expires"):
		return unstated
	}
	expires, err := http.ParseTime(h.Joined("Expires"))
	if err != nil {
		return 0
	}
	return min(max(expires.Sub(date), 0), longest)
}

func hasValidator(h message.Header) bool { return h.Has("Etag") || h.Has("Last-Modified") }

// varyOf lists the fields that a reply depends on, in a form that can be compared.
func varyOf(h message.Header) string {
	var names []string
	for name := range h.Items("Vary") {
		names = append(names, http.CanonicalHeaderKey(name))
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ",")
}

// variantOf is what a request says in the fields of varyOf. It tells a field that is
// empty from one that is missing.
func variantOf(vary string, request message.Header) string {
	if vary == "" {
		return ""
	}
	var b strings.Builder
	for name := range strings.SplitSeq(vary, ",") {
		if b.WriteByte('\n'); request.Has(name) {
			b.WriteByte(':')
			b.WriteString(request.Joined(name))
		}
	}
	return b.String()
}
