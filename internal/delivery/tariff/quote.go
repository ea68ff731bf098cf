package tariff

import (
	"cmp"
	"slices"
)

// A Quote is a point and the cheapest offer to it.
type Quote struct {
	nearness nearness // to the middle of the box
	Point    PointID
	Offer    int32 // an index into [Result.Offers]
}

// A Result receives the answer to a query, and holds the memory that it takes
// to find it. Reuse one to avoid allocating; each query overwrites the last.
// The zero Result is ready, and serves any book.
type Result struct {
	Quotes    []Quote   // nearest to the middle of the box first
	Offers    []Offer   // shared by the quotes; some may be unused
	Dropoffs  []Dropoff // of the tariffs quoted, by TariffID
	Truncated bool      // more points were served than the limit

	Clusters []Cluster
	Zoom     int // at which the clusters were made

	Best []Best // by shipment

	pricer       pricer
	sorter       sorter
	quoted       memo[struct{}] // by TariffID
	clusterOf    memo[int32]    // by cell of the grid
	destinations []destination
}

// Quote prices a shipment to the points in view, and keeps the limit nearest
// to the middle of the box. Once it holds that many, it looks at no part of
// the map that is farther out, so a whole country costs little more than a town.
func (b *Book) Quote(s *Shipment, v *View, limit int, r *Result) {
	p := &r.pricer
	p.start(b, s, v)
	defer p.finish()
	r.Quotes, r.Truncated = r.Quotes[:0], false

	middle := newFocus(v.Box.midpoint())
	var w walk
	w.start(&b.all, &v.Box, &middle, everywhere)
	for leaf := w.next(); leaf != nil; leaf = w.next() {
		for i := range leaf {
			site := &leaf[i]
			if !v.Box.contains(site.position) {
				continue
			}
			chord2 := site.vector.chord2(&middle.vector)
			if chord2 > w.reach {
				continue
			}
			if offer := p.cheapest(site.class, site.area); offer >= 0 {
				r.Quotes = append(r.Quotes, Quote{newNearness(chord2, site.rank), site.point, int32(offer)})
			}
		}
		if len(r.Quotes) > limit+limit/2 {
			r.keepNearest(limit)
			w.reach = r.Quotes[limit-1].nearness.reach()
		}
	}
	r.keepNearest(limit)
	r.Offers = p.offers
	r.listDropoffs(len(b.plans))
}

func (r *Result) keepNearest(limit int) {
	r.Quotes = r.sorter.sort(r.Quotes)
	if len(r.Quotes) > limit {
		r.Quotes, r.Truncated = r.Quotes[:limit], true
	}
}

func (r *Result) listDropoffs(tariffs int) {
	r.Dropoffs = r.Dropoffs[:0]
	r.quoted.reset(tariffs)
	for _, q := range r.Quotes {
		r.quoted.slot(int(r.Offers[q.Offer].Tariff))
	}
	for i := range r.pricer.lanes {
		l := &r.pricer.lanes[i]
		if _, quoted := r.quoted.slot(int(l.plan.id)); quoted {
			r.Dropoffs = append(r.Dropoffs, r.pricer.dropoffOf(l))
		}
	}
	slices.SortFunc(r.Dropoffs, func(a, b Dropoff) int { return cmp.Compare(a.Tariff, b.Tariff) })
}
