package httpd

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

// arrivals bounds the memory of the large bodies that are being read. fasthttp makes
// room for all of a body at its first byte, so clients that trickle could
// otherwise hold the route's limit on every connection.
type arrivals struct {
	any atomic.Bool // open is not empty; it spares small requests the lock

	mu    sync.Mutex
	open  map[*fasthttp.RequestHeader]arrival
	room  int
	swept time.Time
}

type arrival struct {
	resource *resource
	*endpoint
	size       int
	crowdedOut bool
	began      time.Time
}

// begin reports whether there is room for the body.
func (as *arrivals) begin(header *fasthttp.RequestHeader, a arrival) bool {
	as.mu.Lock()
	defer as.mu.Unlock()
	as.remove(header)
	// fasthttp does not tell of every connection that closes in mid-body.
	if a.began = time.Now(); a.began.Sub(as.swept) > time.Second {
		as.swept = a.began
		for other, old := range as.open {
			if a.began.Sub(old.began) > 2*readTimeout {
				as.remove(other)
			}
		}
	}
	if a.crowdedOut = a.size > as.room; a.crowdedOut {
		a.size = 0
	}
	as.open[header], as.room = a, as.room-a.size
	as.any.Store(true)
	return !a.crowdedOut
}

// end returns what begin was given for this request, if it was called.
func (as *arrivals) end(header *fasthttp.RequestHeader) (arrival, bool) {
	if !as.any.Load() {
		return arrival{}, false
	}
	as.mu.Lock()
	defer as.mu.Unlock()
	return as.remove(header)
}

func (as *arrivals) remove(header *fasthttp.RequestHeader) (arrival, bool) {
	a, ok := as.open[header]
	delete(as.open, header)
	as.room += a.size
	as.any.Store(len(as.open) > 0)
	return a, ok
}
