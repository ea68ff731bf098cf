package shed

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Options set up a [Limiter]. The zero value suits most services.
type Options struct {
	// CountOnly lets every request through at once, and counts in [Stats] those
	// that would have been refused.
	CountOnly bool

	// MaxWait is the longest that a request may queue. By default it is 1 to 3 s,
	// and more for a slow back end. In a lasting overload it is cut to a tenth.
	MaxWait time.Duration

	// MaxQueue is how many requests may wait. The default is 4,096.
	MaxQueue int

	// MinLimit and MaxLimit bound the work in flight, where something is known
	// that the limiter cannot see. The defaults are 2 and 65,536.
	MinLimit, MaxLimit int

	// Classify gives [Limiter.Handler] a request's priority and client. By
	// default the priority is normal, and the client is the peer's address.
	Classify func(*http.Request) Request

	// Refuse writes the reply of [Limiter.Handler] to a refused request, whose
	// Retry-After is already set. By default it is a 503 with problem JSON.
	Refuse http.Handler
}

const (
	defaultMaxQueue = 4096
	defaultMinLimit = 2
	defaultMaxLimit = 1 << 16

	// unbounded stands in for larger counts, which sums and floats would overflow.
	unbounded = 1 << 29
)

func (o Options) withDefaults() (Options, error) {
	var errs []error
	check := func(wrong bool, format string, args ...any) {
		if wrong {
			errs = append(errs, fmt.Errorf("shed: "+format, args...))
		}
	}
	check(o.MaxWait < 0, "MaxWait is %v; give a time above zero, or 0 for the default", o.MaxWait)
	check(o.MaxQueue < 0, "MaxQueue is %d; give at least 1, or 0 for the default", o.MaxQueue)
	check(o.MinLimit < 0, "MinLimit is %d; give at least 1, or 0 for the default", o.MinLimit)
	check(o.MaxLimit < 0, "MaxLimit is %d; give at least 1, or 0 for the default", o.MaxLimit)
	check(o.MaxLimit > 0 && o.MinLimit > o.MaxLimit, "MinLimit is %d, above MaxLimit of %d", o.MinLimit, o.MaxLimit)

	o.MinLimit, o.MaxLimit = min(o.MinLimit, unbounded), min(o.MaxLimit, unbounded)
	o.MaxQueue = min(cmp.Or(o.MaxQueue, defaultMaxQueue), unbounded)
	o.MaxLimit = cmp.Or(o.MaxLimit, max(defaultMaxLimit, o.MinLimit))
	o.MinLimit = cmp.Or(o.MinLimit, min(defaultMinLimit, o.MaxLimit))
	if o.Classify == nil {
		o.Classify = byAddress
	}
	if o.Refuse == nil {
		o.Refuse = http.HandlerFunc(refuse)
	}
	return o, errors.Join(errs...)
}
