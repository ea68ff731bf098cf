package tariff

import (
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/prefetch"
)

// A Dropoff is the point at which the seller hands a parcel in.
type Dropoff struct {
	Tariff PlanID
	Point  PointID
	Metres int
}

// A dropoffSearch looks for a provider's nearest sender of any type, which is
// the drop-off for most of its tariffs. It pauses at its first leaf, so that
// the leaf can be fetched while other work goes on.
type dropoffSearch struct {
	walk    walk
	leaf    []site // nil once the search is over
	nearest *site
}

// maxHeadStarts bounds the work that is wasted on providers not in view.
const maxHeadStarts = 6

// headStart begins the drop-off searches of a book with few providers.
func (p *pricer) headStart() {
	if len(p.book.providers) <= maxHeadStarts {
		for _, of := range p.book.providers {
			p.searchOf(of)
		}
	}
}

func (p *pricer) searchOf(of *provider) *dropoffSearch {
	index, known := p.searchIndex.slot(of.index)
	if !known {
		*index = int32(len(p.searches))
		p.searches = resize(p.searches, len(p.searches)+1)
		s := &p.searches[*index]
		s.walk.start(&of.senders, &World, &p.from, p.radius.reach())
		s.leaf, s.nearest = s.walk.next(), nil
		prefetch.Slice(s.leaf)
	}
	return &p.searches[*index]
}

// dropoff finds the provider's nearest point, of one of the types, that takes
// the parcel from the seller.
func (p *pricer) dropoff(of *provider, types []string) *site {
	s := p.searchOf(of)
	if s.leaf != nil {
		of.announceRoutes(s.leaf[0].area)
		s.nearest, s.leaf = p.nearestSender(of, nil, &s.walk, s.leaf, p.radius), nil
	}
	if s.nearest == nil || listsType(types, &p.book.classes[s.nearest.class]) {
		return s.nearest
	}
	return p.searchAgain(of, types, p.radius)
}

// announceRoutes bets that the drop-off is in the area of a sender near it.
func (of *provider) announceRoutes(from Area) {
	for _, plan := range of.plans[:min(len(of.plans), 4)] {
		prefetch.Value(&plan.routes[from])
	}
}

func (p *pricer) searchAgain(of *provider, types []string, radius nearness) *site {
	w := &p.searchOf(of).walk
	w.start(&of.senders, &World, &p.from, radius.reach())
	return p.nearestSender(of, types, w, w.next(), radius)
}

// nearestSender takes a walk from its first leaf to its end.
func (p *pricer) nearestSender(of *provider, types []string, w *walk, leaf []site, bound nearness) (nearest *site) {
	accepts := func(class int32) bool {
		c := &p.book.classes[class]
		return listsType(types, c) && p.takes(c.Period, &c.Limits) && p.shipment.Country.allows(c.Country)
	}
	if !slices.ContainsFunc(of.sending, accepts) {
		return nil // or else every sender within the radius would be tried
	}
	for ; leaf != nil; leaf = w.next() {
		for i := range leaf {
			s := &leaf[i]
			chord2 := s.vector.chord2(&p.from.vector)
			if chord2 > w.reach {
				continue
			}
			if n := newNearness(chord2, s.rank); n <= bound && accepts(s.class) {
				nearest, bound, w.reach = s, n, n.reach()
			}
		}
	}
	return nearest
}

func (p *pricer) dropoffOf(l *lane) Dropoff {
	return Dropoff{l.plan.id, l.dropoff.point, l.dropoff.vector.metres(&p.from.vector)}
}
