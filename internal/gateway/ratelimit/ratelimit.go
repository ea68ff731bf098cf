// Package ratelimit counts the requests of many clients in bounded memory.
//
// A client's whole state is one number: the time at which its allowance will be
// full again (the generic cell rate algorithm). One whose allowance is full has
// no entry.
package ratelimit

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"strconv"
	"sync"
	"time"

	"github.com/evenkeel-go/evenkeel/cache"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
)

// longestRefill keeps sums of times far from an overflow.
const longestRefill = 10 * 366 * 24 * time.Hour

// A Table holds the clients of all limits. When it is full it forgets those that
// come least often. Its methods may run at once.
type Table struct {
	fullAt *cache.Cache[uint64, time.Duration] // since start, by a hash of the limit and the client
	start  time.Time
	seed   maphash.Seed
	locks  [256]sync.Mutex
}

// NewTable returns a table for so many clients.
func NewTable(clients int) (*Table, error) {
	fullAt, err := cache.New[uint64, time.Duration](cache.Options{MaxEntries: clients})
	return &Table{fullAt: fullAt, start: time.Now(), seed: maphash.MakeSeed()}, err
}

// Close frees the table's memory.
func (t *Table) Close() { t.fullAt.Close() }

// A Limit is one rate, which each client has to itself.
type Limit struct {
	table    *Table
	id       uint64
	interval time.Duration // in which one request is earned
	burst    int
	quota    string
	policy   string
}

// Limit returns the limit of this name. Another with the same name and figures
// shares its counts. A burst of 0 is the rate's count.
func (t *Table) Limit(name string, rate config.Rate, burst int) *Limit {
	interval := max(rate.Period/time.Duration(rate.Count), 1)
	burst = int(min(int64(cmp.Or(burst, rate.Count)), int64(longestRefill/interval)))
	window := seconds(rate.Period)
	return &Limit{
		table:    t,
		id:       maphash.String(t.seed, fmt.Sprint(name, rate, burst)),
		interval: interval,
		burst:    burst,
		quota:    strconv.Itoa(burst),
		policy:   fmt.Sprintf(`"default";q=%.0f;w=%d`, float64(rate.Count)*float64(window)/rate.Period.Seconds(), window),
	}
}

// An Allowance is where a client stands after a request.
type Allowance struct {
	Granted   bool
	Remaining int
	Reset     time.Duration // until it is full, or if not Granted, until a request would be

	limit *Limit
}

// Take counts a request, if the client may make it.
func (l *Limit) Take(client string) Allowance {
	t := l.table
	key := l.id ^ maphash.String(t.seed, client)
	lock := &t.locks[key%uint64(len(t.locks))]
	lock.Lock()
	defer lock.Unlock()

	now, most := time.Since(t.start), time.Duration(l.burst)*l.interval
	fullAt, _ := t.fullAt.Get(key)
	owed := max(fullAt-now, 0) + l.interval
	if owed > most {
		return Allowance{Reset: owed - most, limit: l}
	}
	t.fullAt.SetWithTTL(key, now+owed, owed+2*time.Millisecond) // an entry may expire 1 ms early
	return Allowance{Granted: true, Remaining: int((most - owed) / l.interval), Reset: owed, limit: l}
}

// Describe sets the RateLimit fields, in both the forms that clients know. The zero
// Allowance sets none.
func (a Allowance) Describe(h *message.Header) {
	if a.limit == nil {
		return
	}
	remaining, reset := strconv.Itoa(a.Remaining), strconv.FormatInt(seconds(a.Reset), 10)
	h.Set("Ratelimit-Policy", a.limit.policy)
	h.Set("Ratelimit", `"default";r=`+remaining+";t="+reset)
	h.Set("Ratelimit-Limit", a.limit.quota)
	h.Set("Ratelimit-Remaining", remaining)
	h.Set("Ratelimit-Reset", reset)
}

func seconds(d time.Duration) int64 { return int64((d + time.Second - 1) / time.Second) }
