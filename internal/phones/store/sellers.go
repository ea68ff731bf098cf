package store

import (
	"context"
	"errors"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// A Line is one of a seller's real numbers.
type Line struct {
	User, Label string
	Phone       number.Number
}

// PutLine adds a real number, or changes one.
func (s *Store) PutLine(line Line) error {
	return s.backend.update(func(t *tx) error { return t.putLine(line) })
}

func (t *tx) putLine(line Line) error {
	if lease := t.lease(line.Phone); lease.Kind != retired {
		return refusef(Conflict, "phone", "phone is a number of the %v pool, and calls to it would go round in a circle; give the seller's own", lease.Kind)
	}
	t.setLine(line)
	t.changed.sellers = append(t.changed.sellers, line.User)
	return nil
}

// Erase removes a seller's numbers and calls, and ends their leases.
func (s *Store) Erase(user string) error {
	return s.backend.update(func(t *tx) error {
		t.erase(erasure{User: user, All: true})
		return nil
	})
}

// EraseLine removes one of a seller's numbers, and ends the leases that forward to it.
func (s *Store) EraseLine(user, label string) error {
	return s.backend.update(func(t *tx) error {
		t.erase(erasure{User: user, Label: label})
		return nil
	})
}

type erasure struct {
	User  string `json:"user"`
	Label string `json:"label,omitempty"`
	All   bool   `json:"all,omitempty"`
}

func (t *tx) erase(e erasure) {
	for _, lease := range t.leasesOf(e.User) {
		if e.All {
			t.putLease(Lease{Number: lease.Number, Kind: lease.Kind, Until: min(lease.Until, t.now), Released: true})
		} else if lease.Label == e.Label {
			t.release(lease)
		}
	}
	if e.All {
		t.deleteSeller(e.User)
	} else {
		t.deleteLine(e.User, e.Label)
	}
	t.entry.Erased = &e
	t.changed.sellers = append(t.changed.sellers, e.User)
}

// A Seller is all that the store has of one, but for calls.
type Seller struct {
	Lines  []Line  // one that cannot be read has no Phone
	Leases []Lease // that are live
}

// Seller returns nothing for one who is unknown.
func (s *Store) Seller(ctx context.Context, user string) (Seller, error) {
	return read(ctx, s, func(t *tx) (seller Seller, _ error) {
		for _, label := range t.labels(user) {
			seller.Lines = append(seller.Lines, Line{user, label, t.realNumber(user, label).Number})
		}
		for _, l := range t.leasesOf(user) {
			if t.isLive(l) {
				seller.Leases = append(seller.Leases, l)
			}
		}
		return seller, nil
	})
}

// fetchTime is how long a buyer waits for a number that is not cached.
const fetchTime = 2 * time.Second

// Source returns the store's numbers of one kind.
func (s *Store) Source(kind lookup.Kind) lookup.Source { return source{s, kind} }

type source struct {
	*Store
	kind lookup.Kind
}

func (s source) Fetch(ctx context.Context, keys []lookup.Key) ([]lookup.Answer, error) {
	ids, asked := make([]string, len(keys)), time.Now()
	for i, k := range keys {
		ids[i] = k.ID
	}
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	answers, err := read(ctx, s.Store, func(t *tx) ([]lookup.Answer, error) {
		t.expect([...]needs{lookup.Tracking: {tracking: ids}, lookup.Anonymous: {items: ids}, lookup.Real: {lines: ids}}[s.kind])
		answers := make([]lookup.Answer, len(keys))
		for i, k := range keys {
			answers[i] = t.answer(s.kind, k, asked)
		}
		return answers, nil
	})
	if err != nil && !errors.Is(err, ErrUnavailable) { // an outage is logged once, and not for each buyer
		s.Log.Error("cannot read the store", "error", err)
	}
	return answers, err
}

func (t *tx) answer(kind lookup.Kind, k lookup.Key, asked time.Time) lookup.Answer {
	switch kind {
	case lookup.Tracking:
		lease, _ := t.trackingLease(k.ID, k.Label)
		return lookup.Answer{Number: lease.Number}
	case lookup.Anonymous:
		lease, ok := t.itemLease(k.ID)
		if !ok {
			return lookup.Answer{}
		}
		return lookup.Answer{Number: lease.Number, Seller: lease.User, Until: asked.Add(lease.Until.Time().Sub(t.now.Time()))}
	default:
		return t.realNumber(k.ID, k.Label)
	}
}

func (t *tx) realNumber(user, label string) lookup.Answer {
	sealed := t.line(user, label)
	if sealed == nil {
		return lookup.Answer{}
	}
	n, err := openLine(t.keys, sealed, lineKey(user, label))
	return lookup.Answer{Number: n, Faulty: err != nil}
}
