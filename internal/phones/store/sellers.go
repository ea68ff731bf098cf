package store

import (
	"context"
	"encoding/binary"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// A Line is one of a seller's real numbers.
type Line struct {
	User, Label string
	Phone       number.Number
}

func lineKey(user, label string) key { return textKey(user).text(label) }

// PutLine adds a real number, or changes one.
func (s *Store) PutLine(line Line) error {
	return s.update(func(t *tx) error { return t.putLine(line) })
}

func (t *tx) putLine(line Line) error {
	if lease, ok := t.lease(line.Phone); ok && lease.Kind != retired {
		return refusef(Conflict, "phone", "phone is a number of the %v pool, and calls to it would go round in a circle; give the seller's own", lease.Kind)
	}
	k := lineKey(line.User, line.Label)
	t.put(sellers, k, t.keys.Seal(wordKey(uint64(line.Phone)), k))
	t.changed.sellers = append(t.changed.sellers, line.User)
	return nil
}

// Erase removes a seller's numbers and calls, and ends their leases.
func (s *Store) Erase(user string) error {
	return s.update(func(t *tx) error {
		t.erase(erasure{User: user, All: true})
		return nil
	})
}

// EraseLine removes one of a seller's numbers, and ends the leases that forward to it.
func (s *Store) EraseLine(user, label string) error {
	return s.update(func(t *tx) error {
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
	for _, lease := range t.leasesUnder(byUser, textKey(e.User)) {
		if e.All {
			t.putLease(Lease{Number: lease.Number, Kind: lease.Kind, Until: min(lease.Until, t.now), Released: true})
		} else if lease.Label == e.Label {
			t.release(lease)
		}
	}
	if e.All {
		t.deleteAll(sellers, textKey(e.User))
		t.deleteAll(calls, textKey(e.User))
	} else {
		t.delete(sellers, lineKey(e.User, e.Label))
	}
	t.entry.Erased = &e
	t.changed.sellers = append(t.changed.sellers, e.User)
}

// Source returns the store's numbers of one kind.
func (s *Store) Source(kind lookup.Kind) lookup.Source { return source{s, kind} }

type source struct {
	*Store
	kind lookup.Kind
}

func (s source) Fetch(_ context.Context, keys []lookup.Key) ([]lookup.Answer, error) {
	answers, asked := make([]lookup.Answer, len(keys)), time.Now()
	err := s.view(func(t *tx) error {
		for i, k := range keys {
			answers[i] = t.answer(s.kind, k, asked)
		}
		return nil
	})
	if err != nil {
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
		line := lineKey(k.ID, k.Label)
		sealed := t.bucket(sellers).Get(line)
		if sealed == nil {
			return lookup.Answer{}
		}
		plain, err := t.keys.Open(sealed, line)
		if err != nil {
			return lookup.Answer{Faulty: true}
		}
		return lookup.Answer{Number: number.Number(binary.BigEndian.Uint64(plain))}
	}
}
