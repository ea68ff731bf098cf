package store

import (
	"cmp"
	"iter"

	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// tables are a back end's records, as one transaction sees them. They hold no rule.
// A method that fails finds nothing, and the back end checks for that at the end.
type tables interface {
	// expect names what is about to be read, for a back end that reads many
	// records for the price of one.
	expect(needs)

	line(user, label string) (sealed []byte)
	labels(user string) []string
	// linesAmong returns those of the numbers that are some seller's own.
	linesAmong([]number.Number) map[number.Number]bool
	setLine(Line)
	deleteLine(user, label string)
	deleteSeller(user string) // with their calls

	// lease is zero for a number that was never in a pool.
	lease(number.Number) Lease
	// leasesBy returns them ended or not, in order of number.
	leasesBy(by index, id string) []Lease
	// frontOfQueue returns a pool's lease with the least Until, and then number.
	frontOfQueue(lookup.Kind) Lease
	setLease(Lease)
	countPool(lookup.Kind, moment) PoolCounts
	listPool(kind lookup.Kind, at moment, state State, after number.Number, limit int) []Lease

	setCall(user string, c Call)
	// calls yields a seller's, of those days and the ones between.
	calls(user string, firstDay, lastDay uint64) iter.Seq[Call]
	// tallies covers all sellers' calls, from one time up to another.
	tallies(from, to Millis) []Tally
}

// needs are the records that a transaction will read.
type needs struct {
	numbers  []number.Number
	lines    []string // by user
	tracking []string // by user
	items    []string
}

// A fault is the first of a transaction.
type fault struct{ err error }

func (f *fault) fail(err error) { f.err = cmp.Or(f.err, err) }

// A tx is a transaction. Its methods are the rules.
type tx struct {
	tables
	moment
	keys *keyring.Ring

	entry   entry // for the ledger
	changed struct{ sellers, items, tracking []string }
}

func (s *Store) newTx(tables tables, keys *keyring.Ring, now Millis) *tx {
	return &tx{tables: tables, moment: moment{now, Millis(s.cooling.Load())}, keys: keys}
}

// A change is what a watcher must hear of one write.
type change struct {
	Sellers, Items     []string
	Tracked, Untracked []string
}

func (t *tx) change() change {
	c := change{Sellers: t.changed.sellers, Items: t.changed.items}
	t.expect(needs{tracking: t.changed.tracking})
	for _, user := range t.changed.tracking {
		if _, tracked := t.liveLease(trackingBySeller, user, anyLease); tracked {
			c.Tracked = append(c.Tracked, user)
		} else {
			c.Untracked = append(c.Untracked, user)
		}
	}
	return c
}

func (c *change) isEmpty() bool { return len(c.Sellers)+len(c.Items) == 0 }

func (c *change) announce(w Watcher) {
	for _, user := range c.Sellers {
		w.DropSeller(user)
	}
	for _, item := range c.Items {
		w.DropItem(item)
	}
	for _, user := range c.Tracked {
		w.SetTracked(user, true)
	}
	for _, user := range c.Untracked {
		w.SetTracked(user, false)
	}
}
