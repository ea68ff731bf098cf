package tariff

import (
	"cmp"
	"slices"
	"strings"
)

// A keyed is a row with its key and values worked out.
type keyed[R row] struct {
	key    string
	values Fields
	row    R
}

// byKey returns rows in order of key, then time.
func byKey[R row](rows []R, c Currency) []keyed[R] {
	list := make([]keyed[R], len(rows))
	for i, r := range rows {
		list[i] = keyed[R]{r.key(), r.values(c), r}
	}
	slices.SortFunc(list, func(a, b keyed[R]) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Or(a.row.when().compare(*b.row.when()), cmp.Compare(a.row.where().Line, b.row.where().Line))
	})
	return list
}

// settle leaves one row active for each key at each time, and adds what is
// left to the book's digest. Rows that overlap and agree become one; rows that
// overlap and differ are a fault. It returns them in order of key, then time.
func settle[R row](b *Builder, rows []R) []R {
	var kept []keyed[R]
	for _, next := range byKey(rows, b.Currency()) {
		if len(kept) == 0 || !kept[len(kept)-1].overlaps(next) {
			kept = append(kept, next)
			continue
		}
		last := kept[len(kept)-1]
		first, second := inFileOrder(last, next)
		if slices.Equal(last.values, next.values) {
			b.Warnf(second.row.where(), "%s repeats %v; remove one", next.key, first.row.where())
			last.row.when().Until = max(last.row.when().Until, next.row.when().Until)
			continue
		}
		b.conflict(second.row.where(), first.row.where().String(), next.key, second.values, first.values)
		if next.row.when().Until > last.row.when().Until {
			kept = append(kept, next)
		}
	}
	rows = rows[:0]
	for _, k := range kept {
		b.digest += digestRow(k.key, k.values, *k.row.when())
		rows = append(rows, k.row)
	}
	return rows
}

func (k keyed[R]) overlaps(other keyed[R]) bool {
	return k.key == other.key && k.row.when().overlaps(*other.row.when())
}

func inFileOrder[R row](a, b keyed[R]) (first, second keyed[R]) {
	if p, q := a.row.where(), b.row.where(); p.File == q.File && q.Line < p.Line {
		return b, a
	}
	return a, b
}

func (b *Builder) conflict(at Place, other, key string, here, there Fields) {
	var differences []string
	for _, c := range compareFields(there, here) {
		differences = append(differences, c.Name+" "+cmp.Or(c.New, "empty")+" against "+cmp.Or(c.Old, "empty"))
	}
	b.Faultf(at, "%s conflicts with %s (%s); remove one, or give them dates that do not overlap",
		key, other, strings.Join(differences, ", "))
}
