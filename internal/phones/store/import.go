package store

import (
	"errors"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// MaxBatch is the most rows or numbers in one write, which the ledger can hold
// in one entry however long their IDs are.
const MaxBatch = 2500

// ImportLines puts real numbers in one transaction, and returns the refusals by
// index. It is quickest if they come in the order of user and label.
func (s *Store) ImportLines(lines []Line) (map[int]*Refusal, error) {
	return s.importRows(len(lines), func(t *tx, i int) error {
		t.bucket(sellers).FillPercent = 0.9
		return t.putLine(lines[i])
	})
}

// A Holding is a lease that was granted elsewhere, and is to go on here.
type Holding struct {
	Number number.Number
	Terms
}

// ImportLeases also adds the numbers to their pools. One whose lease has ended
// starts cooling from that end.
func (s *Store) ImportLeases(holdings []Holding) (map[int]*Refusal, error) {
	return s.importRows(len(holdings), func(t *tx, i int) error { return t.adopt(holdings[i]) })
}

func (s *Store) importRows(rows int, put func(t *tx, i int) error) (map[int]*Refusal, error) {
	refused := map[int]*Refusal{}
	return refused, s.update(func(t *tx) error {
		for i := range rows {
			if refusal, ok := errors.AsType[*Refusal](put(t, i)); ok {
				refused[i] = refusal
			}
		}
		return nil
	})
}

func (t *tx) adopt(h Holding) error {
	l, _ := t.lease(h.Number)
	if l.Kind != h.Kind && l.Kind != retired {
		return refusef(Conflict, "number", "number is in the %v pool", l.Kind)
	}
	if h.Kind == lookup.Anonymous && h.Until <= t.now {
		if !t.isLive(l) {
			t.putLease(Lease{Number: h.Number, Kind: h.Kind, Until: max(l.Until, h.Until), Released: true})
		}
		return nil
	}
	held, isHeld, err := t.heldUnder(h.Terms)
	switch state := t.stateOf(l.Until, l.Released); {
	case err != nil:
		return err
	case isHeld && held.Number != h.Number:
		return refusef(Conflict, "number", "it already has the number %s; release that first", held.Number.E164())
	case isHeld:
	case state == Leased:
		return refusef(Conflict, "number", "number is already leased, to seller %q", l.User)
	case state == Cooling && l.User != "": // one that cools for want of a ledger has no user
		return refusef(Conflict, "number", "number is cooling after a lease that ended here")
	default:
		l = Lease{Number: h.Number, Kind: h.Kind, Since: t.now}
	}
	t.grant(l, h.Terms)
	return nil
}
