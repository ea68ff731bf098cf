//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// A listing has a seller of its own, by the same ID. It is protected once, and for good.
type listing struct {
	id     int64
	leased atomic.Pointer[string] // the number, once its lease is acknowledged
}

func (l *listing) real() string { return fmt.Sprintf("+1202%07d", 5_000_000+l.id) }

// listings are those whose seller has been stored. The first is never protected.
type listings struct {
	ids atomic.Int64
	mu  sync.Mutex
	all []*listing
}

func (ls *listings) add(l *listing) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.all = append(ls.all, l)
}

// latest returns up to n, which the caller must not change.
func (ls *listings) latest(n int) []*listing {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	return ls.all[max(len(ls.all)-n, 0):]
}

// protect has both replicas cache a new listing's real number, leases it another, and
// at once asks both again.
func (f *traffic) protect() {
	l := &listing{id: f.listings.ids.Add(1)}
	if _, ok := f.insist("seller", fmt.Sprint("users/", l.id), fmt.Sprintf(`{"phone":%q}`, l.real())); !ok {
		return
	}
	f.listings.add(l)
	askBoth := func() {
		for _, url := range f.direct {
			f.reveal("direct", url, l)
		}
	}
	askBoth()

	path, terms := fmt.Sprintf("users/%d/tracking", l.id), "{}"
	if l.id%2 == 0 {
		path, terms = fmt.Sprintf("items/%d/anonymous", l.id), fmt.Sprintf(`{"user":%d,"until":"2999-01-01T00:00:00Z"}`, l.id)
	}
	reply, ok := f.insist("lease", path, terms)
	if !ok {
		return
	}
	var lease struct{ Phone string }
	if err := json.Unmarshal([]byte(reply), &lease); err != nil || lease.Phone == "" {
		f.breach("a lease names its number", "got %s", reply)
	}
	l.leased.Store(&lease.Phone)
	if other, taken := f.holders.LoadOrStore(lease.Phone, l.id); taken {
		f.breach(leasedOnce, "listings %d and %d both got %s", other, l.id, lease.Phone)
	}
	askBoth()
}

// insist repeats a write until it is acknowledged, as a shop would.
func (f *traffic) insist(kind, path, body string) (reply string, ok bool) {
	for ; !f.stopped.Load(); time.Sleep(50 * time.Millisecond) {
		if reply, ok = f.send(kind, "PUT", f.gateway.GatewayURL+"/v1/phones/"+path, body); ok {
			f.count(kind, "ok")
			break
		}
	}
	return reply, ok
}

const revealPath = "/v1/phones/reveal"

func revealOf(batch []*listing) string {
	items := make([]string, len(batch))
	for i, l := range batch {
		items[i] = fmt.Sprintf(`{"item":%d,"user":%[1]d,"category":"cars"}`, l.id)
	}
	return `{"viewer":"v","items":[` + strings.Join(items, ",") + `]}`
}

type showing struct{ Kind, Phone, Error string }

func shownIn(reply string) []showing {
	var shown struct{ Items []showing }
	_ = json.Unmarshal([]byte(reply), &shown) // callers count the items
	return shown.Items
}

// reveal holds a reply to the leases that were acknowledged before it was asked for.
func (f *traffic) reveal(kind, url string, batch ...*listing) (answered bool) {
	leased := make([]*string, len(batch))
	for i, l := range batch {
		leased[i] = l.leased.Load()
	}
	reply, ok := f.send(kind, "POST", url+revealPath, revealOf(batch))
	if !ok {
		return false
	}
	shown, result := shownIn(reply), "ok"
	if len(shown) != len(batch) {
		f.breach("a reveal answers each item", "%d got %s", len(batch), reply)
		return true
	}
	for i, l := range batch {
		switch s := shown[i]; {
		case s.Error == "unavailable":
			result = "an item is unavailable"
		case leased[i] != nil && s.Phone == l.real():
			f.breach(noRealNumber, "%s gave listing %d's", url, l.id)
		case leased[i] != nil && s.Phone != *leased[i], s.Kind == "real" && s.Phone != l.real(), s.Error != "":
			f.breach("a listing shows its own number", "%s gave listing %d %+v", url, l.id, s)
		}
	}
	f.count(kind, result)
	return result == "ok"
}

// checkListings follows the traffic. Every lease that was ever acknowledged shows on both replicas.
func (f *traffic) checkListings() {
	for _, url := range f.direct {
		for batch := range slices.Chunk(f.listings.latest(math.MaxInt), 500) {
			testenv.Eventually(f.t, "a replica to show every listing", func() bool { return f.reveal("direct", url, batch...) })
		}
	}
}
