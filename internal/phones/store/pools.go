package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// AddToPool adds all the numbers or none, and returns how many were not there.
func (s *Store) AddToPool(kind lookup.Kind, numbers []number.Number) (int, error) {
	elsewhere := s.ownElsewhere(numbers)
	return write(s, func(t *tx) (added int, _ error) {
		own := t.sellersOwn(numbers, elsewhere)
		for i, n := range numbers {
			switch l, field := t.lease(n), fmt.Sprintf("numbers[%d]", i); {
			case l.Kind == kind:
			case l.Kind != retired:
				return 0, refusef(Conflict, field, "%s is in the %v pool; remove it from there first", field, l.Kind)
			case own[n]:
				return 0, refuseSellersOwn(field)
			default:
				t.putLease(Lease{Number: n, Kind: kind, Until: l.Until, Released: l.Until > 0})
				added++
			}
		}
		return added, nil
	})
}

// ownElsewhere is asked before a write, so that no other waits for it.
func (s *Store) ownElsewhere(numbers []number.Number) map[number.Number]bool {
	if s.OwnElsewhere == nil {
		return nil
	}
	return s.OwnElsewhere(numbers)
}

// sellersOwn returns those of the numbers that are in no pool, and are a seller's real
// one, here or elsewhere.
func (t *tx) sellersOwn(numbers []number.Number, elsewhere map[number.Number]bool) map[number.Number]bool {
	t.expect(needs{numbers: numbers})
	numbers = slices.DeleteFunc(slices.Clone(numbers), func(n number.Number) bool { return t.lease(n).Kind != retired })
	if len(numbers) == 0 {
		return nil
	}
	own := t.linesAmong(numbers)
	for _, n := range numbers {
		own[n] = own[n] || elsewhere[n]
	}
	return own
}

func refuseSellersOwn(field string) error {
	return refusef(Conflict, field, "%s is a seller's real number, and other sellers' listings would show it; leave it out", field)
}

// RemoveFromPool takes out a number that is not leased, if it is there.
func (s *Store) RemoveFromPool(kind lookup.Kind, n number.Number) error {
	return s.backend.update(func(t *tx) error {
		switch l := t.lease(n); {
		case l.Kind != kind:
		case t.isLive(l):
			return refusef(Conflict, "", "the number is leased to seller %q; release it first", l.User)
		default:
			t.putLease(Lease{Number: n, Kind: retired, Until: l.Until, Released: true})
		}
		return nil
	})
}

// PoolCounts are how many numbers are in each state.
type PoolCounts map[State]int

// Count goes through a pool's queue, at some milliseconds for 100,000 numbers.
func (s *Store) Count(ctx context.Context, kind lookup.Kind) (PoolCounts, error) {
	return read(ctx, s, func(t *tx) (PoolCounts, error) { return t.countPool(kind, t.moment), nil })
}

// A Listing is a pool's number, and what it is doing.
type Listing struct {
	Lease
	State  State
	FreeAt Millis // if it is cooling
}

// List returns the numbers of a pool that come after the one given, in order. With
// a state, it returns only those in it.
func (s *Store) List(ctx context.Context, kind lookup.Kind, state State, after number.Number, limit int) ([]Listing, error) {
	return read(ctx, s, func(t *tx) (found []Listing, _ error) {
		for _, l := range t.listPool(kind, t.moment, state, after, limit) {
			listing := Listing{Lease: l, State: t.stateOf(l.Until, l.Released)}
			if listing.State == Cooling {
				listing.FreeAt = l.Until + t.cooling
			}
			found = append(found, listing)
		}
		return found, nil
	})
}
