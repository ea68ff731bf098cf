package tariff

import (
	"fmt"
	"slices"
	"strings"
)

// A Refusal says why a point or a tariff does not serve a shipment.
type Refusal struct {
	Code   string // stable, for programs
	Detail string // for people
}

// An Explanation shows every step of the way to a point's price.
type Explanation struct {
	Refusal *Refusal // nil if the point is quoted
	Options []Option // a tariff each: those that serve, best first, then the rest
}

// An Option is what one tariff does for a shipment to one point. Its fields
// are filled in order, as far as the tariff got.
type Option struct {
	Tariff   PlanID
	Billable Weight
	Dropoff  *Dropoff
	Route    *Route
	Sum      *Sum
	Offer    Offer
	Refusal  *Refusal // nil if it serves
}

// A Route is the row of the routes table that matched.
type Route struct {
	From, To string
	Leg      Leg
}

// Explain says what [Book.Quote] makes of one point, and why. It takes the same
// steps, but keeps the reasons, and allocates. A limit of 0 is none.
func (b *Book) Explain(s *Shipment, v *View, limit int, to PointID, r *Result) Explanation {
	e := r.pricer.explain(b, s, to)
	switch {
	case e.Refusal != nil:
	case e.Options[0].Refusal != nil:
		e.Refusal = refuse("not_served", "no tariff takes the parcel to the point")
	default:
		e.Refusal = b.whyHidden(s, v, limit, to, r)
	}
	return e
}

func (p *pricer) explain(b *Book, s *Shipment, to PointID) Explanation {
	p.start(b, s, &View{})
	defer p.finish()

	c := b.classOf(to)
	if refusal := p.whyNotPoint(c); refusal != nil {
		return Explanation{Refusal: refusal}
	}
	options := make([]Option, len(c.provider.plans))
	for i, plan := range c.provider.plans {
		options[i].Tariff = plan.id
		options[i].Refusal = p.follow(plan, &b.all.sites[to], &options[i])
	}
	slices.SortStableFunc(options, func(a, b Option) int {
		switch {
		case a.Refusal == nil && (b.Refusal != nil || a.Offer.beats(&b.Offer)):
			return -1
		case b.Refusal == nil:
			return +1
		}
		return 0
	})
	return Explanation{Options: options}
}

func refuse(code, format string, args ...any) *Refusal {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}

func (p *pricer) whyNotPoint(c *class) *Refusal {
	switch {
	case !c.Period.covers(p.shipment.At):
		return refuse("point_inactive", "the point is active only%s", c.Period.phrase(p.book.timezone))
	case !c.Receives:
		return refuse("point_not_receiving", "the point does not receive parcels")
	case len(c.provider.plans) == 0:
		return refuse("no_tariff", "provider %q has no tariff", c.Provider)
	}
	return p.whyNotFit("point", &c.Limits)
}

func (p *pricer) whyNotFit(what string, limits *Limits) *Refusal {
	column := limits.breach(&p.measures)
	if column == "" {
		return nil
	}
	return refuse(what+"_limit", "the %s has %s %s, and the parcel measures %s",
		what, column, limits.Fields(p.book.currency).get(column), p.measures.Fields(p.book.currency).get(column))
}

// follow takes one tariff as far towards a price as it goes.
func (p *pricer) follow(plan *plan, to *site, o *Option) *Refusal {
	v, c := plan.version(p.shipment.At), &p.book.classes[to.class]
	if v == nil {
		return refuse("tariff_inactive", "the tariff has no row that is active at this time")
	}
	if refusal := p.whyNotFit("tariff", &v.Limits); refusal != nil {
		return refusal
	}
	if !listsType(v.ToTypes, c) {
		return refuse("point_type", "the tariff delivers to %s, and the point's type is %q", strings.Join(v.ToTypes, " or "), c.Type)
	}
	index := p.lane(plan, v)
	if index < 0 {
		return p.whyNoDropoff(plan, v)
	}
	l := &p.lanes[index]
	o.Billable, o.Dropoff = l.billable, new(p.dropoffOf(l))

	areas := plan.provider.areas
	from, dest, leg := plan.route(l.dropoff.area, to.area, p.shipment.At)
	if leg == nil {
		return refuse("no_route", "no active route leads from area %q to area %q", areas[l.dropoff.area].text, areas[to.area].text)
	}
	o.Route = &Route{areas[from].text, areas[dest].text, leg.Leg}
	if leg.zone == nil {
		return refuse("route_closed", "the route from %q to %q is closed", o.Route.From, o.Route.To)
	}

	var sum Sum
	price, ok := plan.price(leg.zone, l.billable, p.shipment, &sum)
	if !ok {
		return p.whyNoPrice(leg.zone, l.billable)
	}
	o.Sum, o.Offer = &sum, Offer{plan.id, price, leg.MinDays, leg.MaxDays}
	return nil
}

// route returns the first match between two areas, and the areas as it names them.
func (p *plan) route(from, to Area, at Instant) (Area, Area, *leg) {
	for _, pair := range [...][2]Area{{from, to}, {from, anyArea}, {anyArea, to}, {anyArea, anyArea}} {
		if leg := p.timelines[p.routes[pair[0]].get(pair[1])].at(at); leg != nil {
			return pair[0], pair[1], leg
		}
	}
	return from, to, nil
}

func (p *pricer) whyNoDropoff(plan *plan, v *Tariff) *Refusal {
	wanted := "sending point"
	if len(v.FromTypes) > 0 {
		wanted += " of type " + strings.Join(v.FromTypes, " or ")
	}
	if len(p.shipment.Country) > 0 {
		wanted += fmt.Sprintf(" in country %q", p.shipment.Country)
	}
	nearest := p.searchAgain(plan.provider, v.FromTypes, within(everywhere))
	if nearest == nil {
		return refuse("no_dropoff", "no active %s takes the parcel", wanted)
	}
	return refuse("no_dropoff", "the nearest %s that takes the parcel is %q, %.1f km away, beyond the radius of %g km",
		wanted, p.book.points[nearest.point].id, float64(nearest.vector.metres(&p.from.vector))/1000, p.shipment.Radius/1000)
}

func (p *pricer) whyNoPrice(z *zone, billable Weight) *Refusal {
	switch rate := z.rate(billable, p.shipment.At); {
	case rate == nil:
		return refuse("no_rate", "zone %q has no rate that is active at this time", z.text)
	case rate.UpTo < billable && rate.Step == 0:
		return refuse("too_heavy", "the billable weight is %v kg, and the last rate of zone %q (%v) ends at %v kg with no extra_price",
			billable, z.text, rate.Place, rate.UpTo)
	}
	return refuse("too_heavy", "the price is beyond %s", p.book.currency.Format(maxMoney))
}

func (b *Book) whyHidden(s *Shipment, v *View, limit int, id PointID, r *Result) *Refusal {
	switch {
	case !v.Box.contains(b.all.sites[id].position):
		return refuse("outside_box", "the point is outside bbox")
	case !v.shows(b.classOf(id)):
		return refuse("filtered", "the provider or type filter leaves the point out")
	case limit == 0:
		return nil
	}
	b.Quote(s, v, limit, r)
	if !slices.ContainsFunc(r.Quotes, func(q Quote) bool { return q.Point == id }) {
		return refuse("beyond_limit", "the limit of %d is filled by points nearer to the middle of bbox", limit)
	}
	return nil
}
