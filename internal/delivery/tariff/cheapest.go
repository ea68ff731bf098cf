package tariff

import (
	"math/bits"
	"slices"
)

// A Best is a shipment's best offer to any point in view, if it is served.
type Best struct {
	Offer
	Served bool
}

// Cheapest finds the best offer for each shipment. A price depends only on a
// point's class and area, so it lists those once for all the shipments, and then
// reads one route for each area and tariff.
func (b *Book) Cheapest(shipments []Shipment, v *View, r *Result) {
	r.destinations.find(b, &v.Box)
	r.Best = r.Best[:0]
	for i := range shipments {
		r.Best = append(r.Best, r.pricer.best(b, &shipments[i], v, &r.destinations))
	}
}

// destinations are the areas in a box, each with the classes of its points there.
type destinations struct {
	groups []destinationGroup
	areas  []destination
	keys   []uint64
}

// A destinationGroup is the destinations of up to 64 classes of one provider.
type destinationGroup struct {
	firstClass int32
	classes    uint64 // as in a destination, of them all
	start, end int
}

type destination struct {
	area    Area
	classes uint64 // a bit for each, from the group's first
}

func (d *destinations) find(b *Book, box *Box) {
	// A key sorts by provider, the class's 64, area, and its place in the 64.
	const field = 1<<19 - 1
	d.groups, d.areas, d.keys = d.groups[:0], d.areas[:0], d.keys[:0]
	for s := range b.all.within(box) {
		if c := &b.classes[s.class]; len(c.provider.plans) > 0 {
			d.keys = append(d.keys, uint64(c.provider.plans[0].id)<<44|uint64(s.class/64)<<25|uint64(s.area)<<6|uint64(s.class%64))
		}
	}
	slices.Sort(d.keys)
	for i, key := range d.keys {
		if i == 0 || key>>25 != d.keys[i-1]>>25 {
			d.groups = append(d.groups, destinationGroup{firstClass: int32(key>>25&field) * 64, start: len(d.areas)})
		}
		if i == 0 || key>>6 != d.keys[i-1]>>6 {
			d.areas = append(d.areas, destination{area: Area(key >> 6 & field)})
		}
		group := &d.groups[len(d.groups)-1]
		group.end = len(d.areas)
		group.classes |= 1 << (key % 64)
		d.areas[group.end-1].classes |= 1 << (key % 64)
	}
}

func (p *pricer) best(b *Book, s *Shipment, v *View, d *destinations) (best Best) {
	p.start(b, s, v)
	defer p.finish()
	for _, group := range d.groups {
		for rest := group.classes; rest != 0; rest &= rest - 1 {
			for _, l := range p.lanesTo(group.firstClass + int32(bits.TrailingZeros64(rest))) {
				p.lanes[l].classes |= rest & -rest
			}
		}
		for i := range p.lanes {
			if l := &p.lanes[i]; l.classes != 0 {
				p.offerToAll(l, d.areas[group.start:group.end])
				l.classes = 0
			}
		}
	}
	// An offer is only ever made for a destination that it serves.
	for _, o := range p.offers {
		if !best.Served || o.beats(&best.Offer) || !best.beats(&o) && o.MinDays < best.MinDays {
			best = Best{o, true}
		}
	}
	return best
}

func (p *pricer) offerToAll(l *lane, areas []destination) {
	for _, to := range areas {
		if p.knownOffer(l, to.area) == unrouted && to.classes&l.classes != 0 {
			p.offer(l, to.area)
		}
	}
}
