package tariff

import (
	"slices"
)

// maxLegs bounds the dated rows that one pair of areas may have.
const maxLegs = 400

// Routes takes the rows of the routes table for one tariff. Names are looked up
// apart from adding, so that a matrix pays for each column and leg only once.
type Routes struct {
	builder  *Builder
	provider *providerDraft
	plan     *plan
	salt     digest

	namedAt map[Area]Place   // the first route that names each
	zones   map[string]*zone // by key
	cells   map[leg]Cell     // of the timelines with one leg
	merged  map[[2]Cell]merge
	digests []digest   // by Cell
	open    []bool     // by Cell: whether any of its legs is
	reaches []bool     // by Area: whether an open route leads there
	leaves  []bool     // by Area: whether one leads from there
	origins [][]origin // by the Area from which they lead
}

func newRoutes(b *Builder, p *providerDraft, name string) *Routes {
	return &Routes{
		builder: b, provider: p, salt: salt(tariffKey(p.key, name)),
		plan:    &plan{name: newName(name), provider: p.provider, timelines: []timeline{nil}},
		namedAt: map[Area]Place{}, zones: map[string]*zone{}, cells: map[leg]Cell{}, merged: map[[2]Cell]merge{},
		digests: []digest{0}, open: []bool{false},
	}
}

func (r *Routes) zone(text string) *zone {
	z := r.zones[fold(text)]
	if z == nil {
		z = &zone{name: newName(text)}
		r.zones[z.key] = z
	}
	return z
}

// HasZone reports whether the tariff has rates for a zone.
func (r *Routes) HasZone(text string) bool { return r.zones[fold(text)] != nil }

// Area numbers an area, or [Any].
func (r *Routes) Area(at Place, text string) Area {
	area := r.builder.area(at, r.provider, text)
	if _, named := r.namedAt[area]; !named {
		r.namedAt[area] = at
	}
	return area
}

// Cell checks a leg and numbers it. After a fault it returns the zero Cell.
func (r *Routes) Cell(at Place, l Leg) Cell {
	b := r.builder
	key := leg{Leg: Leg{Zone: Closed, Period: l.Period}}
	switch {
	case !b.checkPeriod(at, l.Period):
		return 0
	case l.Zone == Closed:
	case !r.HasZone(l.Zone) && !b.lenient:
		b.Faultf(at, "zone %q of tariff %q has no price; add it to rates, or write %q to close the route%s",
			l.Zone, r.plan.text, Closed, r.knownZones())
		return 0
	case l.MinDays > l.MaxDays:
		b.Faultf(at, "min_days %d is above max_days %d; swap them", l.MinDays, l.MaxDays)
		return 0
	default:
		key = leg{l, r.zone(l.Zone)}
		key.Zone = key.zone.text
	}
	cell, ok := r.cells[key]
	if !ok {
		cell = r.newCell(timeline{key})
		r.cells[key] = cell
	}
	return cell
}

func (r *Routes) knownZones() string {
	if len(r.zones) == 0 {
		return ""
	}
	return " (the priced zones are " + listKeys(r.zones) + ")"
}

func (r *Routes) newCell(t timeline) Cell {
	var sum digest
	for _, l := range t {
		sum += digestRow("", l.values(), l.Period)
	}
	r.plan.timelines, r.digests = append(r.plan.timelines, t), append(r.digests, sum)
	r.open = append(r.open, slices.ContainsFunc(t, func(l leg) bool { return l.zone != nil }))
	return Cell(len(r.digests) - 1)
}

func (r *Routes) row(from Area) *routeRow {
	r.plan.routes = extend(r.plan.routes, int(from)+1)
	return &r.plan.routes[from]
}

// extend appends zeros to s until it has n elements.
func extend[T any](s []T, n int) []T { return append(s, make([]T, max(0, n-len(s)))...) }

// Add adds routes from one area: cells[i] leads to to[i]. Zero cells are
// passed over.
func (r *Routes) Add(at Place, from Area, to []Area, cells []Cell) {
	areas := len(r.provider.areas)
	r.reaches, r.leaves = extend(r.reaches, areas), extend(r.leaves, areas)
	filled := 0
	for _, cell := range cells {
		if cell != 0 {
			filled++
		}
	}
	row := r.row(from)
	row.reserve(filled, Area(areas-1), Cell(len(r.digests)-1))

	var sum digest
	for i, cell := range cells {
		if cell == 0 {
			continue
		}
		old := row.get(to[i])
		if old != 0 {
			cell = r.combine(at, from, to[i], old, cell)
		}
		row.set(to[i], cell)
		sum += r.provider.areaSalts[to[i]] * (r.digests[cell] - r.digests[old])
		if r.open[cell] {
			r.reaches[to[i]], r.leaves[from] = true, true
		}
	}

	b := r.builder
	b.digest += sum * r.salt * r.provider.areaSalts[from].asOrigin()
	b.book.counts.Routes += filled
	r.remember(at, from, to, cells)
}
