package store

import (
	"encoding/binary"
	"fmt"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// AddToPool adds all the numbers or none, and returns how many were not there.
func (s *Store) AddToPool(kind lookup.Kind, numbers []number.Number) (added int, _ error) {
	err := s.update(func(t *tx) error {
		for i, n := range numbers {
			switch l, _ := t.lease(n); l.Kind {
			case kind:
			case retired:
				t.putLease(Lease{Number: n, Kind: kind, Until: l.Until, Released: l.Until > 0})
				added++
			default:
				field := fmt.Sprintf("numbers[%d]", i)
				return refusef(Conflict, field, "%s is in the %v pool; remove it from there first", field, l.Kind)
			}
		}
		return nil
	})
	return added, err
}

// RemoveFromPool takes out a number that is not leased, if it is there.
func (s *Store) RemoveFromPool(kind lookup.Kind, n number.Number) error {
	return s.update(func(t *tx) error {
		switch l, _ := t.lease(n); {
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
func (s *Store) Count(kind lookup.Kind) (PoolCounts, error) {
	var free, cooling, leased int
	err := s.view(func(t *tx) error {
		for k, released := range t.scan(queues, kindKey(kind), nil) {
			switch t.stateOf(Millis(binary.BigEndian.Uint64(k[1:])), released[0] != 0) {
			case Free:
				free++
			case Cooling:
				cooling++
			case Leased:
				leased++
			}
		}
		return nil
	})
	return PoolCounts{Free: free, Cooling: cooling, Leased: leased}, err
}

// A Listing is a pool's number, and what it is doing.
type Listing struct {
	Lease
	State  State
	FreeAt Millis // if it is cooling
}

// List returns the numbers of a pool that come after the one given, in order. With
// a state, it returns only those in it.
func (s *Store) List(kind lookup.Kind, state State, after number.Number, limit int) (found []Listing, _ error) {
	err := s.view(func(t *tx) error {
		for k := range t.scan(leases, nil, wordKey(uint64(after+1))) {
			l, _ := t.lease(number.Number(lastWord(k)))
			listing := Listing{Lease: l, State: t.stateOf(l.Until, l.Released)}
			if listing.State == Cooling {
				listing.FreeAt = l.Until + t.cooling
			}
			if l.Kind != kind || state != "" && listing.State != state {
				continue
			}
			if found = append(found, listing); len(found) == limit {
				break
			}
		}
		return nil
	})
	return found, err
}
