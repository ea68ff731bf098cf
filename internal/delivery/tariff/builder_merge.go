package tariff

import (
	"fmt"
	"slices"
)

// A merge is the outcome of adding a leg to a timeline.
type merge struct {
	cell    Cell
	overlap *leg // one that was there already, at the same time
}

// combine returns the cell for two areas that have a second row.
func (r *Routes) combine(at Place, from, to Area, old, added Cell) Cell {
	b, next := r.builder, &r.plan.timelines[added][0]
	if len(r.plan.timelines[old]) >= maxLegs {
		b.Faultf(at, "%s has over %d dated rows; remove those that have expired", r.describe(from, to), maxLegs)
		return old
	}
	m, ok := r.merged[[2]Cell{old, added}]
	if !ok {
		m = r.merge(old, next)
		r.merged[[2]Cell{old, added}] = m
	}
	switch {
	case m.overlap == nil:
	case m.overlap.agrees(next) && b.WarningCount < maxFindings:
		b.Warnf(at, "%s repeats %s; remove one", r.describe(from, to), r.earlier(from, to, m.overlap))
	case m.overlap.agrees(next):
		b.WarningCount++
	case b.FaultCount < maxFindings:
		b.conflict(at, r.earlier(from, to, m.overlap), r.describe(from, to), next.values(), m.overlap.values())
	default:
		b.FaultCount++
	}
	return m.cell
}

func (r *Routes) merge(old Cell, next *leg) merge {
	var m merge
	var t timeline
	joined := *next
	for i := range r.plan.timelines[old] {
		switch l := &r.plan.timelines[old][i]; {
		case !l.Period.overlaps(next.Period):
			t = append(t, *l)
		case !l.agrees(next):
			return merge{old, l}
		default:
			m.overlap = l
			joined.Period = Period{min(joined.Period.From, l.Period.From), max(joined.Period.Until, l.Period.Until)}
		}
	}
	t = append(t, joined)
	slices.SortFunc(t, func(a, b leg) int { return a.Period.compare(b.Period) })
	m.cell = r.newCell(t)
	return m
}

func (l *leg) agrees(other *leg) bool {
	return l.zone == other.zone && l.MinDays == other.MinDays && l.MaxDays == other.MaxDays
}

func (r *Routes) describe(from, to Area) string {
	areas := r.provider.areas
	return fmt.Sprintf("route of %s from %q to %q", tariffKey(r.provider.key, r.plan.key), areas[from].text, areas[to].text)
}

// maxOrigins bounds the rows of routes whose places are kept. They serve only
// to name the earlier of two rows that conflict.
const maxOrigins = 1 << 20

// An origin is the place of a row of routes, or of a whole row of a matrix.
type origin struct {
	place Place
	to    Area // of its first cell
	cell  Cell
	whole bool
}

func (r *Routes) remember(at Place, from Area, to []Area, cells []Cell) {
	first := slices.IndexFunc(cells, func(c Cell) bool { return c != 0 })
	if b := r.builder; first >= 0 && b.origins < maxOrigins {
		b.origins++
		r.origins = extend(r.origins, int(from)+1)
		r.origins[from] = append(r.origins[from], origin{at, to[first], cells[first], len(cells) > 1})
	}
}

// earlier names the row that gave two areas a leg.
func (r *Routes) earlier(from, to Area, l *leg) string {
	name := "an earlier row"
	if int(from) >= len(r.origins) {
		return name
	}
	for _, o := range r.origins[from] {
		switch {
		case !r.plan.timelines[o.cell][0].Period.overlaps(l.Period):
		case o.to == to:
			return o.place.String()
		case o.whole:
			name = o.place.String()
		}
	}
	return name
}
