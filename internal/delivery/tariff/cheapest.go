package tariff

import "slices"

// A destination is a class and an area, in the high and low halves: all that
// the price to a point depends on.
type destination uint64

// A Best is a shipment's best offer to any point in view, if it is served.
type Best struct {
	Offer
	Served bool
}

// Cheapest finds the best offer for each shipment. It looks the points up once
// for them all.
func (b *Book) Cheapest(shipments []Shipment, v *View, r *Result) {
	r.findDestinations(b, v)
	r.Best = r.Best[:0]
	for i := range shipments {
		r.Best = append(r.Best, r.cheapest(b, &shipments[i], v))
	}
}

func (r *Result) findDestinations(b *Book, v *View) {
	found := r.destinations[:0]
	for s := range b.all.within(&v.Box) {
		found = append(found, destination(s.class)<<32|destination(s.area))
	}
	slices.Sort(found)
	r.destinations = slices.Compact(found)
}

func (r *Result) cheapest(b *Book, s *Shipment, v *View) (best Best) {
	p := &r.pricer
	p.start(b, s, v)
	defer p.finish()
	for _, d := range r.destinations {
		p.cheapest(int32(d>>32), Area(d))
	}
	// An offer is only ever made for a destination that it serves.
	for _, o := range p.offers {
		if !best.Served || o.beats(&best.Offer) || !best.beats(&o) && o.MinDays < best.MinDays {
			best = Best{o, true}
		}
	}
	return best
}
