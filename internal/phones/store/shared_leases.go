package store

import (
	"cmp"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
)

// listed are the numbers that an index has, or has had, under one ID.
type listed struct {
	numbers  []number.Number
	complete bool
}

// readLeases returns those that a clause picks, and remembers them.
func (r *rows) readLeases(clause string, args ...any) []Lease {
	found := query(r, scanLease, selectLeases+clause, args...)
	for _, l := range found {
		r.remember(l)
	}
	return found
}

func (r *rows) remember(l Lease) {
	r.leases[l.Number] = l
	for by := range indexCount {
		if id := by.idOf(l); id != "" {
			entry := r.listedUnder(by, id)
			entry.numbers = append(entry.numbers, l.Number)
		}
	}
}

func (r *rows) listedUnder(by index, id string) *listed {
	if r.indexes[by][id] == nil {
		r.indexes[by][id] = new(listed)
	}
	return r.indexes[by][id]
}

// idOf returns what a lease is listed under, or "" if it is not in this index.
func (by index) idOf(l Lease) string {
	switch {
	case by == anonymousByItem:
		return l.Item
	case (by == trackingBySeller) == (l.Kind == lookup.Tracking):
		return l.User
	}
	return ""
}

var indexClauses = [indexCount]string{
	trackingBySeller:  `where seller = any ($1) and kind = 'tracking'`,
	anonymousBySeller: `where seller = any ($1) and kind = 'anonymous'`,
	anonymousByItem:   `where item = any ($1)`,
}

func (r *rows) readIndex(by index, ids ...string) {
	var unread []string
	for _, id := range ids {
		if entry := r.listedUnder(by, id); !entry.complete {
			unread, entry.complete = append(unread, id), true
		}
	}
	if len(unread) > 0 {
		r.readLeases(indexClauses[by], unread)
	}
}

func (r *rows) readNumbers(numbers ...number.Number) {
	var unread []int64
	for _, n := range numbers {
		if _, known := r.leases[n]; !known {
			unread, r.leases[n] = append(unread, int64(n)), Lease{}
		}
	}
	if len(unread) > 0 {
		r.readLeases(`where number = any ($1)`, unread)
	}
}

func (r *rows) lease(n number.Number) Lease {
	r.readNumbers(n)
	return r.leases[n]
}

func (r *rows) leasesBy(by index, id string) (found []Lease) {
	r.readIndex(by, id)
	for _, n := range slices.Compact(slices.Sorted(slices.Values(r.listedUnder(by, id).numbers))) {
		if l := r.leases[n]; by.idOf(l) == id {
			found = append(found, l)
		}
	}
	return found
}

func (r *rows) frontOfQueue(kind lookup.Kind) Lease {
	return cmp.Or(r.readLeases(`where kind = $1 order by until, number limit 1`, kindNames[kind])...)
}

func (r *rows) setLease(l Lease) {
	r.remember(l)
	r.newLeases[l.Number] = true
}

// selectState is [moment.stateOf], given the present and the start of cooling.
const selectState = `case when until > $2 and not released then 'leased' when until > $3 then 'cooling' else 'free' end`

func (r *rows) countPool(kind lookup.Kind, at moment) PoolCounts {
	type count struct {
		State State
		Count int
	}
	counts := PoolCounts{}
	for _, c := range query(r, pgx.RowToStructByPos[count], `select `+selectState+`, count(*) from evenkeel.phones_numbers where kind = $1 group by 1`,
		kindNames[kind], at.now, at.now-at.cooling) {
		counts[c.State] = c.Count
	}
	return counts
}

func (r *rows) listPool(kind lookup.Kind, at moment, state State, after number.Number, limit int) []Lease {
	return r.readLeases(`where kind = $1 and $4 in ('', `+selectState+`) and number > $5 order by number limit $6`,
		kindNames[kind], at.now, at.now-at.cooling, string(state), int64(after), limit)
}
