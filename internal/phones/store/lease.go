package store

import (
	"math"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// A Lease is all that is known of a pool's number: who has it, or had it last.
//
// Its Until also places it in its pool's queue, and so nothing needs doing when a
// lease runs out: the free numbers are those at the front, longest idle first;
// then come those that are cooling, and then the leased.
type Lease struct {
	Number   number.Number `json:"number"`
	Kind     lookup.Kind   `json:"kind"`
	User     string        `json:"user,omitempty"`
	Label    string        `json:"label,omitempty"`
	Item     string        `json:"item,omitempty"`
	Record   bool          `json:"record,omitempty"` // its calls
	Since    Millis        `json:"since,omitempty"`
	Until    Millis        `json:"until,omitempty"` // 0 for a number that was never leased
	Released bool          `json:"released,omitempty"`
}

const (
	// Forever is the Until of a tracking lease.
	Forever Millis = math.MaxInt64
	// retired is the kind of a number that was taken out of its pool. Its record
	// stays, so that it still cools if it is put back.
	retired lookup.Kind = 0
)

// A State is what a pool's number is doing.
type State string

// The states, in the order of the queue.
const (
	Free    State = "free"
	Cooling State = "cooling"
	Leased  State = "leased"
)

func (t *tx) stateOf(until Millis, released bool) State {
	switch {
	case until > t.now && !released:
		return Leased
	case until > 0 && until > t.now-t.cooling:
		return Cooling
	}
	return Free
}

func (t *tx) isLive(l Lease) bool { return t.stateOf(l.Until, l.Released) == Leased }

func kindKey(kind lookup.Kind) key { return key{byte(kind)} }

// indexKeys returns where the lease is listed, besides under its number.
func (l Lease) indexKeys() map[bucket]key {
	keys := map[bucket]key{queues: kindKey(l.Kind).word(uint64(l.Until))}
	if l.User != "" {
		keys[byUser] = append(textKey(l.User), byte(l.Kind))
	}
	if l.Item != "" {
		keys[byItem] = textKey(l.Item)
	}
	for b, k := range keys {
		keys[b] = k.word(uint64(l.Number))
	}
	return keys
}

func (t *tx) lease(n number.Number) (l Lease, ok bool) {
	ok = t.getJSON(leases, wordKey(uint64(n)), &l)
	return l, ok
}

// putLease is the one way in which a number's record changes. It keeps the
// indexes and the ledger in step, and so one number never has two holders.
func (t *tx) putLease(l Lease) {
	if old, ok := t.lease(l.Number); ok {
		for b, k := range old.indexKeys() {
			t.delete(b, k)
		}
		t.noteChange(old)
	}
	released := []byte{0}
	if l.Released {
		released[0] = 1
	}
	for b, k := range l.indexKeys() {
		t.put(b, k, released)
	}
	t.put(leases, wordKey(uint64(l.Number)), marshal(l))
	t.noteChange(l)
	t.entry.Leases = append(t.entry.Leases, l)
}

func (t *tx) noteChange(l Lease) {
	if l.Item != "" {
		t.changed.items = append(t.changed.items, l.Item)
	} else if l.User != "" {
		t.changed.sellers, t.changed.tracking = append(t.changed.sellers, l.User), append(t.changed.tracking, l.User)
	}
}

func (t *tx) release(l Lease) {
	if t.isLive(l) {
		l.Until, l.Released = t.now, true
		t.putLease(l)
	}
}

// leasesUnder returns those that an index lists, ended or not.
func (t *tx) leasesUnder(index bucket, prefix key) (found []Lease) {
	for k := range t.scan(index, prefix, nil) {
		l, _ := t.lease(number.Number(lastWord(k)))
		found = append(found, l)
	}
	return found
}

func (t *tx) liveLease(index bucket, prefix key, matches func(Lease) bool) (Lease, bool) {
	for _, l := range t.leasesUnder(index, prefix) {
		if t.isLive(l) && matches(l) {
			return l, true
		}
	}
	return Lease{}, false
}

func anyLease(Lease) bool { return true }

func trackingKey(user string) key { return append(textKey(user), byte(lookup.Tracking)) }

func (t *tx) trackingLease(user, label string) (Lease, bool) {
	return t.liveLease(byUser, trackingKey(user), func(l Lease) bool { return l.Label == label })
}

func (t *tx) itemLease(item string) (Lease, bool) {
	return t.liveLease(byItem, textKey(item), anyLease)
}

// trackingLeases yields all that are live.
func (t *tx) trackingLeases(yield func(Lease) bool) {
	for k := range t.scan(queues, kindKey(lookup.Tracking).word(uint64(Forever)), nil) {
		if l, _ := t.lease(number.Number(lastWord(k))); !yield(l) {
			return
		}
	}
}

// trackedAmongChanged says, of each seller whose tracking has changed, whether any is left.
func (t *tx) trackedAmongChanged() map[string]bool {
	tracked := map[string]bool{}
	for _, user := range t.changed.tracking {
		_, tracked[user] = t.liveLease(byUser, trackingKey(user), anyLease)
	}
	return tracked
}
