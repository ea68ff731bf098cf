package tariff

import "github.com/evenkeel-go/evenkeel/internal/prefetch"

// A Shipment is a parcel, and where and when the seller sends it.
type Shipment struct {
	Parcel  Parcel
	From    Position
	Radius  float64 // metres from there to a drop-off, at most
	Country Filter  // of the drop-off
	At      Instant
}

// A View is the points that the buyer would pick up from.
type View struct {
	Box              Box
	Providers, Types Filter
}

// An Offer is a price and a time, under one tariff.
type Offer struct {
	Tariff           PlanID
	Price            Money
	MinDays, MaxDays int
}

func (o *Offer) beats(rival *Offer) bool {
	switch {
	case o.Price != rival.Price:
		return o.Price < rival.Price
	case o.MaxDays != rival.MaxDays:
		return o.MaxDays < rival.MaxDays
	}
	return o.Tariff < rival.Tariff
}

// An offerID is an index into pricer.offers, or one of the two below.
type offerID int32

const (
	unserved offerID = -1 // the route is closed, or has no price for the parcel
	unrouted offerID = -2 // the cell has no active leg: the next match decides
)

// A pricer prices one shipment to any number of points. It works each thing
// out when a point first needs it, and remembers it for the others.
type pricer struct {
	book     *Book
	shipment *Shipment
	view     *View
	measures Limits
	from     focus
	radius   nearness

	laneOf      memo[int32]    // by PlanID: an index into lanes, or -1
	lanesOf     memo[[2]int32] // by class: a range of serving
	offerOf     memo[offerID]  // by cell
	searchIndex memo[int32]    // by provider: an index into searches
	searches    []dropoffSearch
	lanes       []lane
	serving     []int32
	offers      []Offer
}

// A lane is a tariff that takes the shipment, from its drop-off.
type lane struct {
	plan      *plan
	version   *Tariff
	firstCell int // the plan's
	billable  Weight
	dropoff   *site
	fromArea  *routeRow // the routes from the drop-off's area
	fromAny   *routeRow
	classes   uint64 // those of a destinationGroup that it serves
}

func (p *pricer) start(b *Book, s *Shipment, v *View) {
	p.book, p.shipment, p.view = b, s, v
	p.measures, p.from, p.radius = s.Parcel.tightest(), newFocus(s.From), within(s.Radius)
	p.searchIndex.reset(len(b.providers))
	p.laneOf.reset(len(b.plans))
	p.lanesOf.reset(len(b.classes))
	p.offerOf.reset(b.cells)
	p.serving, p.offers = p.serving[:0], p.offers[:0]
	p.headStart()
}

// finish lets go of the book, so that an idle pricer does not keep a replaced
// one in memory.
func (p *pricer) finish() {
	clear(p.lanes)
	for i := range p.searches {
		s := &p.searches[i]
		s.walk.tree, s.leaf, s.nearest = nil, nil, nil
	}
	p.book, p.shipment, p.view, p.lanes, p.searches = nil, nil, nil, p.lanes[:0], p.searches[:0]
}

// lanesTo returns the lanes that deliver to a class of points.
func (p *pricer) lanesTo(class int32) []int32 {
	span, known := p.lanesOf.slot(int(class))
	if !known {
		*span = p.findLanes(&p.book.classes[class])
	}
	return p.serving[span[0]:span[1]]
}

// announce has the routes to some sites fetched all at once, ahead of cheapest.
// Their neighbours' routes come with them.
func (p *pricer) announce(sites []site) {
	for i := range sites {
		p.lanesTo(sites[i].class)
	}
	for i := range sites {
		for _, l := range p.lanesTo(sites[i].class) {
			p.lanes[l].fromArea.announce(sites[i].area)
		}
	}
}

// cheapest returns the best offer to a point of a class in an area, or unserved.
// For most points, all that it needs is known already, and it calls nothing.
func (p *pricer) cheapest(class int32, to Area) offerID {
	span, known := p.lanesOf.slot(int(class))
	if !known {
		*span = p.findLanes(&p.book.classes[class])
	}
	best := unserved
	for _, index := range p.serving[span[0]:span[1]] {
		l := &p.lanes[index]
		o := p.knownOffer(l, to)
		if o == unrouted {
			o = p.offer(l, to)
		}
		if o >= 0 && (best < 0 || p.offers[o].beats(&p.offers[best])) {
			best = o
		}
	}
	return best
}

// findLanes appends to serving the lanes that deliver to a class of points.
func (p *pricer) findLanes(c *class) [2]int32 {
	start := len(p.serving)
	if c.Receives && p.takes(c.Period, &c.Limits) && p.view.shows(c) {
		for _, plan := range c.provider.plans {
			if v := plan.version(p.shipment.At); v != nil && listsType(v.ToTypes, c) {
				if l := p.lane(plan, v); l >= 0 {
					p.serving = append(p.serving, l)
				}
			}
		}
	}
	return [2]int32{int32(start), int32(len(p.serving))}
}

func (v *View) shows(c *class) bool {
	return v.Providers.allows(c.Provider) && v.Types.allows(c.Type)
}

func (p *pricer) takes(when Period, limits *Limits) bool {
	return when.covers(p.shipment.At) && limits.breach(&p.measures) == ""
}

// lane returns the index of a tariff's lane, or -1 if it has none.
func (p *pricer) lane(plan *plan, v *Tariff) int32 {
	index, known := p.laneOf.slot(int(plan.id))
	if known {
		return *index
	}
	*index = -1
	if !p.takes(v.Period, &v.Limits) {
		return -1
	}
	if from := p.dropoff(plan.provider, v.FromTypes); from != nil {
		prefetch.Value(&plan.routes[from.area])
		*index = int32(len(p.lanes))
		p.lanes = append(p.lanes, lane{
			plan: plan, version: v, firstCell: plan.firstCell, billable: v.billable(&p.shipment.Parcel),
			dropoff: from, fromArea: &plan.routes[from.area], fromAny: &plan.routes[anyArea],
		})
	}
	return *index
}

// knownOffer is the short way to offer: a route that names both areas, whose
// cell has been priced before. Otherwise it returns unrouted.
func (p *pricer) knownOffer(l *lane, to Area) offerID {
	return p.offerOf.peek(l.firstCell+int(l.fromArea.getPacked(to)), unrouted)
}

// offer returns what a lane offers to an area. The first match wins: both
// areas named, the origin named, the destination named, neither.
func (p *pricer) offer(l *lane, to Area) offerID {
	o := p.offerIn(l, l.fromArea.get(to))
	if o == unrouted {
		o = p.offerIn(l, l.fromArea.get(anyArea))
	}
	if o == unrouted {
		o = p.offerIn(l, l.fromAny.get(to))
	}
	if o == unrouted {
		o = p.offerIn(l, l.fromAny.get(anyArea))
	}
	return o
}

func (p *pricer) offerIn(l *lane, cell Cell) offerID {
	o, known := p.offerOf.slot(l.firstCell + int(cell))
	if !known {
		*o = p.priceLeg(l, l.plan.timelines[cell].at(p.shipment.At))
	}
	return *o
}

func (p *pricer) priceLeg(l *lane, leg *leg) offerID {
	if leg == nil {
		return unrouted
	}
	if leg.zone == nil {
		return unserved
	}
	price, ok := l.plan.price(leg.zone, l.billable, p.shipment, nil)
	if !ok {
		return unserved
	}
	p.offers = append(p.offers, Offer{l.plan.id, price, leg.MinDays, leg.MaxDays})
	return offerID(len(p.offers) - 1)
}
