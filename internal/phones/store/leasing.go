package store

import (
	"context"
	"strconv"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// Terms are what a lease is asked for with.
type Terms struct {
	Kind        lookup.Kind
	User, Label string
	Item        string // if it is anonymous, and Until too
	Until       Millis
	Record      *bool // nil leaves it as it is
	// NeedsLine refuses a seller whose real number is not in this store.
	NeedsLine bool
}

// Lease gives a seller or an item the number that has been idle longest. If it has
// one already, that lease takes the new terms, but is never shortened.
func (s *Store) Lease(terms Terms) (Lease, error) {
	return write(s, func(t *tx) (Lease, error) {
		if terms.Kind == lookup.Anonymous && terms.Until <= t.now {
			return Lease{}, refusef(Invalid, "until", "until must be after the present, which is %s", t.now.Time().Format(time.RFC3339))
		}
		l, held, err := t.heldUnder(terms)
		if err == nil && !held {
			l, err = t.longestIdle(terms.Kind)
		}
		if err != nil {
			return l, err
		}
		return t.grant(l, terms), nil
	})
}

// heldUnder returns the lease that the terms would renew, if there is one.
func (t *tx) heldUnder(terms Terms) (l Lease, held bool, _ error) {
	if terms.Kind == lookup.Tracking {
		l, held = t.trackingLease(terms.User, terms.Label)
	} else if l, held = t.itemLease(terms.Item); held && l.User != terms.User {
		return l, held, refusef(Conflict, "user", "item %q is leased under another seller; release it first", terms.Item)
	}
	if terms.NeedsLine && t.line(terms.User, terms.Label) == nil {
		under := ""
		if terms.Label != "" {
			under = " under the label " + strconv.Quote(terms.Label)
		}
		return l, held, refusef(Missing, "user", "seller %q has no real number%s to forward to; store that first", terms.User, under)
	}
	return l, held, nil
}

func (t *tx) longestIdle(kind lookup.Kind) (Lease, error) {
	if l := t.frontOfQueue(kind); l.Number != 0 {
		switch t.stateOf(l.Until, l.Released) {
		case Free:
			return Lease{Number: l.Number, Kind: kind, Since: t.now}, nil
		case Cooling:
			return l, refusef(Conflict, "", "the %v pool has no free number, and the next has cooled at %s; add some with POST /v1/phones/pools/%[1]v",
				kind, (l.Until + t.cooling).Time().Format(time.RFC3339))
		}
	}
	return Lease{}, refusef(Conflict, "", "the %v pool has no free number; add some with POST /v1/phones/pools/%[1]v", kind)
}

// grant counts as a change even if it changes nothing. So the repeat of a write that
// was made, but not acknowledged, waits for the watchers as the first would have.
func (t *tx) grant(l Lease, terms Terms) Lease {
	l.User, l.Label, l.Item, l.Until = terms.User, terms.Label, terms.Item, max(l.Until, terms.Until)
	if l.Kind == lookup.Tracking {
		l.Until = Forever
	}
	if terms.Record != nil {
		l.Record = *terms.Record
	}
	t.putLease(l)
	return l
}

// ReleaseTracking ends the tracking lease of one of a seller's numbers, if it has one.
func (s *Store) ReleaseTracking(user, label string) error {
	return s.backend.update(func(t *tx) error {
		l, _ := t.trackingLease(user, label)
		t.release(l)
		return nil
	})
}

// ReleaseItem ends an item's lease, if it has one.
func (s *Store) ReleaseItem(item string) error {
	return s.backend.update(func(t *tx) error {
		l, _ := t.itemLease(item)
		t.release(l)
		return nil
	})
}

// Holder returns the lease that a number is under now, or else a zero one.
func (s *Store) Holder(ctx context.Context, n number.Number) (Lease, error) {
	return read(ctx, s, func(t *tx) (Lease, error) {
		if l := t.lease(n); t.isLive(l) {
			return l, nil
		}
		return Lease{}, nil
	})
}
