package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// A Call is one to a leased number, and how it ended.
type Call struct {
	ID        string        `json:"id"`
	At        Millis        `json:"at"`
	From      number.Number `json:"from,omitempty"` // 0 if it was withheld
	To        number.Number `json:"to"`
	Status    string        `json:"status"`
	Seconds   int           `json:"seconds"`
	Recording string        `json:"recording,omitempty"`

	// These are the lease's.
	Kind  lookup.Kind `json:"kind"`
	Item  string      `json:"item,omitempty"`
	Label string      `json:"label,omitempty"`
}

func dayOf(at Millis) uint64 { return uint64(max(at, 0)) / uint64(day.Milliseconds()) }

// AddCall files a call under whoever held its number when it began, and reports
// whether anyone did. The same call may be added again.
func (s *Store) AddCall(c Call) (bool, error) {
	return write(s, func(t *tx) (bool, error) {
		l := t.lease(c.To)
		if l.User == "" || c.At < l.Since || c.At > l.Until {
			return false, nil
		}
		c.Kind, c.Item, c.Label = l.Kind, l.Item, l.Label
		t.setCall(l.User, c)
		return true, nil
	})
}

// Calls returns a seller's calls from one time up to another, oldest first.
func (s *Store) Calls(ctx context.Context, user string, from, to Millis) ([]Call, error) {
	return read(ctx, s, func(t *tx) (found []Call, _ error) {
		for c := range t.calls(user, dayOf(from), dayOf(to)) {
			if from <= c.At && c.At < to {
				found = append(found, c)
			}
		}
		slices.SortFunc(found, func(a, b Call) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.ID, b.ID)) })
		return found, nil
	})
}

// A Tally is the calls that began in one quarter of an hour, and ended in one way.
// Every time zone's days are made of whole quarters.
type Tally struct {
	At             Millis
	Status         string
	Calls, Seconds int
}

const quarter = Millis(15 * time.Minute / time.Millisecond)

// Tally returns that of this call alone.
func (c *Call) Tally() Tally { return Tally{c.At - c.At%quarter, c.Status, 1, c.Seconds} }

// Tallies covers all sellers' calls from one time up to another, oldest first.
func (s *Store) Tallies(ctx context.Context, from, to Millis) ([]Tally, error) {
	return read(ctx, s, func(t *tx) ([]Tally, error) {
		found := t.tallies(from, to)
		slices.SortFunc(found, func(a, b Tally) int { return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Status, b.Status)) })
		return found, nil
	})
}

// DropOldCalls drops whole days. Like every write, it also stores the clock.
func (s *Store) DropOldCalls(kept time.Duration) error {
	return s.backend.dropCallsBefore(dayOf(s.Clock.Now() - Millis(kept.Milliseconds())))
}
