package demo

import (
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	tills       = 4
	tillTime    = 40 * time.Millisecond
	tillsPerSec = tills * int(time.Second/tillTime)
)

// A checkout is the back end that storms fall on. Like most, it queues without a bound,
// and goes on working for buyers who have left. It only keeps time, and so takes no CPU
// from the gateway.
type checkout struct {
	mu   sync.Mutex
	free [tills]time.Time // when each will have served its queue
}

// book returns when a buyer who comes now will have been served.
func (c *checkout) book(now time.Time) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	slices.SortFunc(c.free[:], time.Time.Compare)
	if c.free[0].Before(now) {
		c.free[0] = now
	}
	c.free[0] = c.free[0].Add(tillTime)
	return c.free[0]
}

// restart forgets the queue.
func (c *checkout) restart() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.free[:])
}

func (c *checkout) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	select {
	case <-time.After(time.Until(c.book(time.Now()))):
		w.WriteHeader(http.StatusNoContent)
	case <-r.Context().Done(): // its till stays booked
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}
