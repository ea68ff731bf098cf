package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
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
func (s *Store) AddCall(c Call) (kept bool, _ error) {
	err := s.update(func(t *tx) error {
		l, _ := t.lease(c.To)
		if kept = l.User != "" && l.Since <= c.At && c.At <= l.Until; kept {
			c.Kind, c.Item, c.Label = l.Kind, l.Item, l.Label
			k := append(textKey(l.User).word(dayOf(c.At)), c.ID...)
			t.put(calls, k, t.keys.Seal(marshal(c), k))
		}
		return nil
	})
	return kept, err
}

// Calls returns a seller's calls from one time up to another, oldest first.
func (s *Store) Calls(user string, from, to Millis) (found []Call, _ error) {
	err := s.view(func(t *tx) error {
		for k, sealed := range t.scan(calls, textKey(user), wordKey(dayOf(from))) {
			if dayOfCall(k) > dayOf(to) {
				break
			}
			var c Call
			plain, err := t.keys.Open(sealed, k)
			if err := cmp.Or(err, json.Unmarshal(plain, &c)); err != nil {
				return err
			}
			if from <= c.At && c.At < to {
				found = append(found, c)
			}
		}
		return nil
	})
	slices.SortStableFunc(found, func(a, b Call) int { return cmp.Compare(a.At, b.At) })
	return found, err
}

func dayOfCall(k []byte) uint64 { return binary.BigEndian.Uint64(k[bytes.IndexByte(k, 0)+1:]) }

// DropOldCalls goes through the calls in short turns, so that other writes go on.
// Like every write, it also stores the clock.
func (s *Store) DropOldCalls(kept time.Duration) error {
	const turn = 20_000
	for from, done := key(nil), false; !done; {
		err := s.update(func(t *tx) error {
			var doomed []key
			oldest, seen := dayOf(t.now-Millis(kept.Milliseconds())), 0
			done = true
			for k := range t.scan(calls, nil, from) {
				if seen++; seen > turn {
					from, done = bytes.Clone(k), false
					break
				}
				if dayOfCall(k) < oldest {
					doomed = append(doomed, bytes.Clone(k))
				}
			}
			for _, k := range doomed {
				t.delete(calls, k)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
