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
	return write(s, func(t *tx) (map[int]*Refusal, error) {
		var n needs
		for _, line := range lines {
			n.numbers = append(n.numbers, line.Phone)
		}
		t.expect(n)
		return refusalsOf(lines, t.putLine), nil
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
	var n needs
	for _, h := range holdings {
		if n.numbers, n.lines = append(n.numbers, h.Number), append(n.lines, h.User); h.Kind == lookup.Tracking {
			n.tracking = append(n.tracking, h.User)
		} else {
			n.items = append(n.items, h.Item)
		}
	}
	elsewhere := s.ownElsewhere(n.numbers)
	return write(s, func(t *tx) (map[int]*Refusal, error) {
		t.expect(n)
		own := t.sellersOwn(n.numbers, elsewhere)
		return refusalsOf(holdings, func(h Holding) error {
			if own[h.Number] {
				return refuseSellersOwn("number")
			}
			return t.adopt(h)
		}), nil
	})
}

func refusalsOf[Row any](rows []Row, put func(Row) error) map[int]*Refusal {
	refused := map[int]*Refusal{}
	for i, row := range rows {
		if refusal, ok := errors.AsType[*Refusal](put(row)); ok {
			refused[i] = refusal
		}
	}
	return refused
}

func (t *tx) adopt(h Holding) error {
	l := t.lease(h.Number)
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
