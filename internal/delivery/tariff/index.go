package tariff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// indexPoints puts the points in their trees. It runs before any route is
// added, and numbers the areas in the order in which the tree meets them, so
// that the cells that one view needs lie close together in a row of routes.
func (b *Builder) indexPoints() {
	if b.indexed {
		return
	}
	b.indexed = true
	rows := settle(b, b.points)
	slices.SortStableFunc(rows, func(p, q *Point) int {
		if p.Provider == q.Provider {
			return cmp.Compare(p.ID, q.ID)
		}
		return cmp.Or(cmp.Compare(fold(p.Provider), fold(q.Provider)), cmp.Compare(p.ID, q.ID))
	})
	sites := make([]site, len(rows))
	for rank, p := range rows {
		sites[rank] = site{position: p.Position, vector: p.Position.vector(), rank: int32(rank)}
	}

	book := b.book
	book.all = newTree(sites)
	book.points, book.ranked, book.tiles = make([]point, len(rows)), make([]PointID, len(rows)), make([]tile, len(rows))
	classes, senders := map[Class]int32{}, map[*provider][]site{}
	for id := range sites {
		s := &sites[id]
		row := rows[s.rank]
		of := b.provider(row.Provider)
		s.point, s.class, s.area = PointID(id), b.classify(row.Class, of, classes), b.area(row.Place, of, row.Area)
		book.points[id] = point{row.Place, row.ID, row.Name, row.Address, row.Extra}
		book.ranked[s.rank], book.tiles[id] = s.point, s.position.tile()
		if row.Sends {
			senders[of.provider] = append(senders[of.provider], *s)
		}
	}
	for _, p := range b.providers {
		p.senders, p.inPoints = newTree(slices.Clone(senders[p.provider])), len(p.areas)
	}
	b.points = nil
}

func (b *Builder) classify(c Class, of *providerDraft, known map[Class]int32) int32 {
	c.Provider = of.text
	id, ok := known[c]
	if !ok {
		id = int32(len(b.book.classes))
		known[c] = id
		b.book.classes = append(b.book.classes, class{c, of.provider, fold(c.Type)})
		of.types[fold(c.Type)] = true
		if c.Sends {
			of.sending = append(of.sending, id)
		}
	}
	return id
}

func (b *Builder) area(at Place, of *providerDraft, text string) Area {
	area := of.area(cmp.Or(text, Any))
	if area > maxAreas && !of.crowded {
		of.crowded = true
		b.Faultf(at, "provider %q has over %d areas; merge those that share their routes", of.text, maxAreas)
	}
	return area
}

// area numbers an area. All past the limit share one number.
func (p *providerDraft) area(text string) Area {
	key := fold(text)
	area, ok := p.areaIDs[key]
	if !ok {
		if area = Area(len(p.areas)); area > maxAreas+1 {
			return maxAreas + 1
		}
		p.areas, p.areaSalts = append(p.areas, newName(text)), append(p.areaSalts, salt(key))
		p.areaIDs[p.areas[area].key] = area
	}
	return area
}

func (b *Builder) indexPlans() {
	for _, t := range b.tariffs {
		known := b.provider(t.Provider).types
		t.FromTypes, t.ToTypes = typeKeys(t.FromTypes, known), typeKeys(t.ToTypes, known)
	}
	for _, t := range settle(b, b.tariffs) {
		plan := b.plan(t.Provider, t.Name).plan
		plan.versions = append(plan.versions, t)
	}
	book := b.book
	for _, p := range sortedValues(b.providers) {
		p.index = len(book.providers)
		book.providers = append(book.providers, p.provider)
		for _, r := range sortedValues(p.routes) {
			plan := r.plan
			plan.id, plan.firstCell, plan.zones = PlanID(len(book.plans)), book.cells, sortedValues(r.zones)
			r.row(Area(p.inPoints - 1)) // a drop-off's area always has a row
			book.cells += len(plan.timelines)
			book.plans, p.plans = append(book.plans, plan), append(p.plans, plan)
		}
	}
}

// typeKeys folds a list of types, and splits at spaces each item that is not a
// type as it stands.
func typeKeys(items []string, known map[string]bool) []string {
	var keys []string
	for _, item := range items {
		if key := fold(item); key != "" && known[key] {
			keys = append(keys, key)
		} else {
			keys = append(keys, strings.Fields(key)...)
		}
	}
	if slices.Contains(keys, Any) {
		return nil
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (b *Builder) indexRates() {
	rates := settle(b, b.rates)
	slices.SortStableFunc(rates, func(r, s *Rate) int { return cmp.Compare(r.UpTo, s.UpTo) })
	for _, r := range rates {
		z := b.plan(r.Provider, r.Tariff).zone(r.Zone)
		z.rates, z.upTo = append(z.rates, r), append(z.upTo, r.UpTo)
	}
}

// indexFees gives each tariff its fees. A repeat is a fault here even if it
// agrees with the first: nothing says whether it is to be charged twice.
func (b *Builder) indexFees() {
	var longest keyed[*Fee] // of those with its key so far
	for _, f := range byKey(b.book.fees, b.Currency()) {
		if longest.overlaps(f) {
			first, second := inFileOrder(longest, f)
			b.Faultf(second.row.Place, "%s conflicts with %v; remove one, give them dates that do not overlap, or rename one to charge both",
				f.key, first.row.Place)
		}
		if longest.key != f.key || f.row.Period.Until > longest.row.Period.Until {
			longest = f
		}
	}

	order := map[*providerDraft]int{}
	for _, f := range b.book.fees {
		p := b.provider(f.Provider)
		order[p]++
		b.digest += digestRow(f.key()+strconv.Itoa(order[p]), f.values(b.Currency()), f.Period)
		plans, list := p.plans, &p.fees
		if f.Tariff != Any {
			only := p.routes[fold(f.Tariff)].plan
			plans, list = []*plan{only}, &only.fees
		}
		key := fold(f.Zone)
		*list = append(*list, fee{f, key, order[p]})
		used := key == "" || slices.ContainsFunc(plans, func(plan *plan) bool { return p.routes[plan.key].zones[key] != nil })
		if !used && !b.lenient {
			b.Warnf(f.Place, "fee %q is for zone %q, which has no rates, so it never applies; name the zone as the rates do", f.Name, f.Zone)
		}
	}
}
