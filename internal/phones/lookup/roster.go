package lookup

import (
	"sync"
	"time"
)

// maxSilence is how long a roster that follows a feed is believed without word from it.
const maxSilence = 30 * time.Second

// A Roster is the set of sellers with tracking on. It spares all others a look-up.
type Roster struct {
	followsFeed bool

	mu        sync.RWMutex
	sellers   map[ref]struct{}
	filter    *filter
	confirmed time.Time
}

// NewRoster returns the roster of a source that has the last word: a seller who is
// on it, but has no tracking number there, shows another kind.
func NewRoster() *Roster { return &Roster{sellers: map[ref]struct{}{}, filter: new(filter)} }

// NewFeedRoster returns a roster that has the last word itself. A seller who is on
// it shows a tracking number or none, and so do all while it goes unconfirmed.
func NewFeedRoster() *Roster {
	r := NewRoster()
	r.followsFeed = true
	return r
}

// Set puts a seller on the roster, or takes one off.
func (r *Roster) Set(user string, on bool) {
	seller := refOf(Tracking, []byte(user))
	r.mu.Lock()
	defer r.mu.Unlock()
	if on {
		r.sellers[seller] = struct{}{}
		r.filter.add(&seller)
	} else {
		delete(r.sellers, seller)
	}
}

// Replace takes the sellers of another roster, which must not be used again.
func (r *Roster) Replace(with *Roster) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sellers, r.filter = with.sellers, with.filter
}

// Confirm says that the roster was complete at that time.
func (r *Roster) Confirm(at time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.confirmed = at
}

// Status returns the number of sellers, and when that was last confirmed.
func (r *Roster) Status() (sellers int, confirmed time.Time) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return len(r.sellers), r.confirmed
}

// A tracked says whether a seller has tracking on.
type tracked uint8

const (
	trackedNo tracked = iota
	trackedYes
	trackedIfLeased // the source will say
	trackedUnknown
)

// mark fills in tracked for each item. A nil Roster leaves it all to the source.
func (r *Roster) mark(items []Item) {
	if r == nil {
		for i := range items {
			items[i].tracked = trackedIfLeased
		}
		return
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	listed, unlisted := trackedIfLeased, trackedNo
	if r.followsFeed {
		if listed = trackedYes; time.Since(r.confirmed) > maxSilence {
			listed, unlisted = trackedUnknown, trackedUnknown
		}
	}
	for i := range items {
		item := &items[i]
		if item.tracked = unlisted; r.filter.mayHave(&item.seller) {
			if _, ok := r.sellers[item.seller]; ok {
				item.tracked = listed
			}
		}
	}
}

// A filter rules most sellers out from 256 KiB, which stay in the CPU's cache as
// the map does not. It never forgets a seller, which costs only a look in the map.
type filter [1 << 15]uint64

func (f *filter) place(seller *ref) (word *uint64, bits uint64) {
	hash := seller.hash()
	return &f[hash>>49], 1<<(hash>>43&63) | 1<<(hash>>37&63)
}

func (f *filter) add(seller *ref) {
	word, bits := f.place(seller)
	*word |= bits
}

func (f *filter) mayHave(seller *ref) bool {
	word, bits := f.place(seller)
	return *word&bits == bits
}
