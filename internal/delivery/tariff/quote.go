package tariff

import (
	"cmp"
	"math/bits"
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
	Dropoffs  []Dropoff // of the tariffs quoted, by PlanID
	Truncated bool      // more points were served than the limit

	Clusters []Cluster
	Zoom     int // at which the clusters were made

	Best []Best // by shipment

	pricer       pricer
	walk         walk
	sorter       sorter
	used         []bool      // by offer
	clusterOf    memo[int32] // by cell of the grid
	destinations destinations
}

// Quote prices a shipment to the points in view, and keeps the limit nearest
// to the middle of the box. Once it holds that many, it looks at no part of
// the map that is farther out, so a whole country costs little more than a town.
func (b *Book) Quote(s *Shipment, v *View, limit int, r *Result) {
	p := &r.pricer
	p.start(b, s, v)
	defer p.finish()
	r.Quotes, r.Truncated = r.Quotes[:0], false

	w := &r.walk
	w.start(&b.all, &v.Box, new(newFocus(v.Box.midpoint())), everywhere)
	defer func() { w.tree = nil }()
	var batch [batchLeaves][]site
	for leaves := w.nextBatch(batch[:0]); len(leaves) > 0; leaves = w.nextBatch(batch[:0]) {
		p.announce(leaves[0])
		for _, leaf := range leaves {
			r.quoteLeaf(leaf)
		}
		if len(r.Quotes) > limit+limit/2 {
			r.keepNearest(limit)
			w.reach = r.Quotes[limit-1].nearness.reach()
		}
	}
	r.keepNearest(limit)
	r.Offers = p.offers
	r.listDropoffs()
}

func (r *Result) quoteLeaf(leaf []site) {
	w := &r.walk
	for inside := w.box.mask(leaf); inside != 0; inside &= inside - 1 {
		s := &leaf[bits.TrailingZeros32(inside)]
		chord2 := s.vector.chord2(&w.focus.vector)
		if chord2 > w.reach {
			continue
		}
		nearness := newNearness(chord2, s.rank)
		if offer := r.pricer.cheapest(s.class, s.area); offer >= 0 {
			r.Quotes = append(r.Quotes, Quote{nearness, s.point, int32(offer)})
		}
	}
}

func (r *Result) keepNearest(limit int) {
	r.Quotes = r.sorter.sort(r.Quotes)
	if len(r.Quotes) > limit {
		r.Quotes, r.Truncated = r.Quotes[:limit], true
	}
}

func (r *Result) listDropoffs() {
	r.Dropoffs = r.Dropoffs[:0]
	r.used = resize(r.used, len(r.Offers))
	used := r.used
	clear(used)
	for _, q := range r.Quotes {
		used[q.Offer] = true
	}
	p := &r.pricer
	for i := range r.Offers {
		if id := r.Offers[i].Tariff; used[i] && !slices.ContainsFunc(r.Dropoffs, func(d Dropoff) bool { return d.Tariff == id }) {
			r.Dropoffs = append(r.Dropoffs, p.dropoffOf(&p.lanes[p.laneOf.peek(int(id), -1)]))
		}
	}
	slices.SortFunc(r.Dropoffs, func(a, b Dropoff) int { return cmp.Compare(a.Tariff, b.Tariff) })
}
