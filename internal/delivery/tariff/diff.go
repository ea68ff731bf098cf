package tariff

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// A Change is one way in which a new book differs from an old one.
type Change struct {
	Table   string
	Kind    string // "added", "removed", "changed" or, of fees, "reordered"
	Subject string
	Period  Period // in which the books differ so
	Fields  []FieldChange
	// Routes counts the pairs of areas that change alike; Subject names one.
	Routes int
	// Rise is how much a rate's price goes up, in per cent.
	Rise float64
}

// A FieldChange is a cell that differs. An empty side has no value.
type FieldChange struct{ Name, Old, New string }

// Diff lists what changes from one book to another. It compares the rows that
// are active at each time, so prices that start next month show as a change
// from that day, however the rows are cut into periods.
func Diff(old, next *Book) []Change {
	return slices.Concat(
		diffRows("tariffs", old, next, (*Book).TariffRows),
		diffRows("rates", old, next, (*Book).RateRows),
		diffRows("fees", old, next, (*Book).FeeRows),
		diffFeeOrder(old, next),
		diffRoutes(old, next),
		diffRows("points", old, next, (*Book).PointRows),
	)
}

// A history is what a book says about one subject over time.
type history []spell

type spell struct {
	period Period
	values Fields
	price  Money // of a rate
}

func (h history) at(t Instant) *spell {
	for i := range h {
		if h[i].period.covers(t) {
			return &h[i]
		}
	}
	return nil
}

// A rowOf is a pointer to a T.
type rowOf[T any] interface {
	*T
	row
}

func diffRows[T any, R rowOf[T]](table string, old, next *Book, rows func(*Book) iter.Seq[T]) (changes []Change) {
	var subjects []string // in the new book's order, then those it lacks
	histories := map[string]*[2]history{}
	for side, b := range []*Book{next, old} {
		for value := range rows(b) {
			r := R(&value)
			key, s := r.key(), spell{period: *r.when(), values: r.values(b.currency)}
			if rate, ok := any(r).(*Rate); ok && old.currency == next.currency {
				s.price = rate.Price
			}
			if histories[key] == nil {
				histories[key], subjects = new([2]history), append(subjects, key)
			}
			histories[key][side] = append(histories[key][side], s)
		}
	}
	for _, subject := range subjects {
		for _, c := range diffHistories(histories[subject][1], histories[subject][0]) {
			c.Table, c.Subject = table, subject
			changes = append(changes, c)
		}
	}
	return changes
}

// diffHistories cuts time wherever either history changes, and compares the two
// in each piece.
func diffHistories(old, next history) (changes []Change) {
	var cuts []Instant
	for _, s := range slices.Concat(old, next) {
		cuts = append(cuts, s.period.From)
		if s.period.Until != Always.Until {
			cuts = append(cuts, s.period.Until+1)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	for i, from := range cuts {
		c, differs := diffSpells(old.at(from), next.at(from))
		if !differs {
			continue
		}
		c.Period = Period{from, Always.Until}
		if i+1 < len(cuts) {
			c.Period.Until = cuts[i+1] - 1
		}
		if n := len(changes) - 1; n >= 0 && changes[n].Period.Until == from-1 && changes[n].Kind == c.Kind && slices.Equal(changes[n].Fields, c.Fields) {
			changes[n].Period.Until = c.Period.Until
		} else {
			changes = append(changes, c)
		}
	}
	return changes
}

func diffSpells(old, next *spell) (Change, bool) {
	switch {
	case old == nil && next == nil:
		return Change{}, false
	case old == nil:
		return Change{Kind: "added", Fields: compareFields(nil, next.values)}, true
	case next == nil:
		return Change{Kind: "removed", Fields: compareFields(old.values, nil)}, true
	}
	c := Change{Kind: "changed", Fields: compareFields(old.values, next.values)}
	if old.price > 0 {
		c.Rise = math.Round(1000*float64(next.price-old.price)/float64(old.price)) / 10
	}
	return c, len(c.Fields) > 0
}

func compareFields(old, next Fields) (changes []FieldChange) {
	for _, f := range next {
		if was := old.get(f.Name); was != f.Value {
			changes = append(changes, FieldChange{f.Name, was, f.Value})
		}
	}
	for _, f := range old {
		if next.get(f.Name) == "" {
			changes = append(changes, FieldChange{f.Name, f.Value, ""})
		}
	}
	return changes
}

// diffFeeOrder reports the tariffs whose remaining fees apply in another order.
func diffFeeOrder(old, next *Book) (changes []Change) {
	for _, pair := range pairPlans(old, next) {
		was, is := pair.old.feesAlsoIn(pair.next), pair.next.feesAlsoIn(pair.old)
		if !slices.EqualFunc(was, is, func(a, b *Fee) bool { return a.key() == b.key() }) {
			changes = append(changes, Change{
				Table: "fees", Kind: "reordered", Subject: "fees of " + pair.key, Period: Always,
				Fields: []FieldChange{{"order", feeNames(was), feeNames(is)}},
			})
		}
	}
	return changes
}

func (p *plan) feesAlsoIn(other *plan) (fees []*Fee) {
	shared := map[string]bool{}
	for f := range other.allFees {
		shared[f.key()] = true
	}
	for f := range p.allFees {
		if shared[f.key()] {
			fees = append(fees, f.Fee)
			delete(shared, f.key())
		}
	}
	return fees
}

func feeNames(fees []*Fee) string {
	names := make([]string, len(fees))
	for i, f := range fees {
		names[i] = f.Name
	}
	return listNames(names)
}

// A planPair is a tariff in two books. Where a book lacks it, it is empty.
type planPair struct {
	key       string
	old, next *plan
}

func pairPlans(old, next *Book) []*planPair {
	absent := &plan{provider: &provider{}, timelines: []timeline{nil}}
	pairs := map[string]*planPair{}
	for _, p := range old.plans {
		key := tariffKey(p.provider.key, p.key)
		pairs[key] = &planPair{key, p, absent}
	}
	for _, p := range next.plans {
		key := tariffKey(p.provider.key, p.key)
		pairs[key] = &planPair{key, cmp.Or(pairs[key], &planPair{old: absent}).old, p}
	}
	return sortedValues(pairs)
}
