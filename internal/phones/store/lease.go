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

// A moment is what decides a number's state. The SQL of [selectState] says the same.
type moment struct{ now, cooling Millis }

func (m moment) stateOf(until Millis, released bool) State {
	switch {
	case until > m.now && !released:
		return Leased
	case until > 0 && until > m.now-m.cooling:
		return Cooling
	}
	return Free
}

func (m moment) isLive(l Lease) bool { return m.stateOf(l.Until, l.Released) == Leased }

// An index is a way to find leases by who has them.
type index uint8

const (
	trackingBySeller index = iota
	anonymousBySeller
	anonymousByItem
	indexCount
)

// putLease is the one way in which a number's record changes. There is one record
// for a number, and so it never has two holders.
func (t *tx) putLease(l Lease) {
	t.noteChange(t.lease(l.Number))
	t.setLease(l)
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

func (t *tx) liveLease(by index, id string, matches func(Lease) bool) (Lease, bool) {
	for _, l := range t.leasesBy(by, id) {
		if t.isLive(l) && matches(l) {
			return l, true
		}
	}
	return Lease{}, false
}

func anyLease(Lease) bool { return true }

func (t *tx) trackingLease(user, label string) (Lease, bool) {
	return t.liveLease(trackingBySeller, user, func(l Lease) bool { return l.Label == label })
}

func (t *tx) itemLease(item string) (Lease, bool) {
	return t.liveLease(anonymousByItem, item, anyLease)
}

// leasesOf returns a seller's, ended or not.
func (t *tx) leasesOf(user string) []Lease {
	return append(t.leasesBy(trackingBySeller, user), t.leasesBy(anonymousBySeller, user)...)
}
