package tariff

import "iter"

// The rows that a book yields are those that it was built from, with repeats made
// one and each name spelt in one way. A [Builder] makes the same book of them.

// TariffRows yields the tariffs table.
func (b *Book) TariffRows() iter.Seq[Tariff] {
	return func(yield func(Tariff) bool) {
		for _, p := range b.plans {
			for _, version := range p.versions {
				row := *version
				row.Provider, row.Name = p.provider.text, p.text
				if !yield(row) {
					return
				}
			}
		}
	}
}

// PointRows yields the points table, by provider and id.
func (b *Book) PointRows() iter.Seq[Point] {
	return func(yield func(Point) bool) {
		for _, id := range b.ranked {
			if !yield(b.Point(id)) {
				return
			}
		}
	}
}

// RateRows yields the rates table. Those of a zone come lightest first.
func (b *Book) RateRows() iter.Seq[Rate] {
	return func(yield func(Rate) bool) {
		for _, p := range b.plans {
			for _, z := range p.zones {
				for _, rate := range z.rates {
					row := *rate
					row.Provider, row.Tariff, row.Zone = p.provider.text, p.text, z.text
					if !yield(row) {
						return
					}
				}
			}
		}
	}
}

// FeeRows yields the fees table, in its order.
func (b *Book) FeeRows() iter.Seq[Fee] {
	providers, plans := map[string]string{}, map[[2]string]string{}
	for _, p := range b.plans {
		providers[p.provider.key], plans[[2]string{p.provider.key, p.key}] = p.provider.text, p.text
	}
	return func(yield func(Fee) bool) {
		for _, fee := range b.fees {
			row, key := *fee, fold(fee.Provider)
			if row.Provider = providers[key]; row.Tariff != Any {
				row.Tariff = plans[[2]string{key, fold(row.Tariff)}]
			}
			if !yield(row) {
				return
			}
		}
	}
}

// A Matrix is the routes of one tariff: a [Cell] for each pair of areas.
type Matrix struct {
	Provider, Tariff string
	plan             *plan
}

// Matrices yields the routes table, a tariff at a time, by provider.
func (b *Book) Matrices() iter.Seq[Matrix] {
	return func(yield func(Matrix) bool) {
		for _, p := range b.plans {
			if !yield(Matrix{p.provider.text, p.text, p}) {
				return
			}
		}
	}
}

// Areas returns how many the provider has, counting [Any], which is number 0.
func (m Matrix) Areas() Area { return Area(len(m.plan.provider.areas)) }

// AreaName spells an area.
func (m Matrix) AreaName(a Area) string { return m.plan.provider.areas[a].text }

// LastCell returns the greatest.
func (m Matrix) LastCell() Cell { return Cell(len(m.plan.timelines) - 1) }

// Legs yields what a cell says, in order of time.
func (m Matrix) Legs(c Cell) iter.Seq[Leg] {
	return func(yield func(Leg) bool) {
		for _, l := range m.plan.timelines[c] {
			if !yield(l.Leg) {
				return
			}
		}
	}
}

// From yields the routes that leave an area.
func (m Matrix) From(from Area) iter.Seq2[Area, Cell] {
	row := &routeRow{}
	if int(from) < len(m.plan.routes) {
		row = &m.plan.routes[from]
	}
	return row.all()
}

// Join returns a cell with the legs of old, which may be zero, and one more.
func (r *Routes) Join(at Place, old Cell, l Leg) Cell {
	added := r.Cell(at, l)
	if old == 0 || added == 0 {
		return max(old, added)
	}
	return r.combine(at, anyArea, anyArea, old, added)
}

// Rebuild is [Builder.Build] for the rows that a book yielded. It looks for no
// slips, and takes that book's counts, in which repeats were not yet one.
func (b *Builder) Rebuild(counts Counts) *Book {
	b.index()
	b.book.counts = counts
	return b.finish()
}
