package flight

import (
	"math"
	"sync/atomic"
	"time"
)

// A gate lets one caller through in each gap, and keeps none waiting.
type gate struct {
	start time.Time
	gap   time.Duration
	opens atomic.Int64 // as time since start
}

// pass returns 0 to the caller that it lets through, and to others the time until
// it opens again.
func (g *gate) pass() (wait time.Duration) {
	for {
		opens := g.opens.Load()
		now := time.Since(g.start)
		if wait := time.Duration(opens) - now; wait > 0 {
			return wait
		}
		if g.opens.CompareAndSwap(opens, int64(now+min(g.gap, math.MaxInt64-now))) {
			return 0
		}
	}
}
