package tariff

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"
)

// A plainBook is the twin of a Book: rows as they came, scanned for each
// question, with exact fractions and the haversine formula.
type plainBook struct {
	points  []Point
	tariffs []Tariff
	routes  []plainRoute
	rates   []Rate
	fees    []Fee
}

type plainRoute struct {
	Provider, Tariff, From, To string
	Leg
}

func (p *plainBook) builder() *Builder {
	b := NewBuilder(time.UTC)
	for _, t := range p.tariffs {
		b.AddTariff(t)
	}
	for _, point := range p.points {
		b.AddPoint(point)
	}
	for _, r := range p.rates {
		b.AddRate(r)
	}
	for _, f := range p.fees {
		b.AddFee(f)
	}
	for i, r := range p.routes {
		at := Place{"routes", i + 2}
		if routes := b.Routes(at, r.Provider, r.Tariff); routes != nil {
			routes.Add(at, routes.Area(at, r.From), []Area{routes.Area(at, r.To)}, []Cell{routes.Cell(at, r.Leg)})
		}
	}
	return b
}

type fataler interface{ Fatalf(string, ...any) }

func (p *plainBook) build(t fataler) *Book {
	b := p.builder()
	book := b.Build(0)
	if book == nil {
		t.Fatalf("the book has faults: %v", b.Faults)
	}
	return book
}

type plainQuote struct {
	Provider, ID, Tariff string
	Price                Money
	MinDays, MaxDays     int
}

type plainDropoff struct {
	Provider, Tariff, ID string
	Metres               int
}

type plainReply struct {
	Quotes    []plainQuote
	Dropoffs  []plainDropoff
	Truncated bool
}

func same(a, b string) bool { return strings.EqualFold(a, b) }

func listed(list []string, name string) bool {
	return len(list) == 0 || slices.ContainsFunc(list, func(item string) bool { return same(item, name) })
}

func allowed(f Filter, name string) bool {
	return len(f) == 0 || listed(strings.Fields(strings.ReplaceAll(string(f), ",", " ")), name)
}

func active(p Period, at Instant) bool { return p.From <= at && at <= p.Until }

func haversine(a, b Position) float64 {
	half := func(degrees float64) float64 { return math.Pow(math.Sin(degrees*math.Pi/360), 2) }
	h := half(a.Lat-b.Lat) + math.Cos(a.Lat*math.Pi/180)*math.Cos(b.Lat*math.Pi/180)*half(a.Lon-b.Lon)
	return 2 * 6371008.8 * math.Asin(math.Sqrt(min(h, 1)))
}

func compareDistances(from, a, b Position) int {
	if d := haversine(from, a) - haversine(from, b); math.Abs(d) > 1e-6 {
		return cmp.Compare(d, 0)
	}
	return 0
}

func fits(p Parcel, l Limits) bool {
	sides := []Length{l.MaxLength, l.MaxWidth, l.MaxHeight}
	if !slices.Contains(sides, NoLimits.MaxLength) {
		slices.Sort(sides)
		slices.Reverse(sides)
	}
	s := p.Size
	return l.MinWeight <= p.Weight && p.Weight <= l.MaxWeight && p.Value <= l.MaxValue &&
		s.length <= sides[0] && s.width <= sides[1] && s.height <= sides[2] &&
		s.length+s.width+s.height <= l.MaxSum && s.length+2*(s.width+s.height) <= l.MaxGirth && s.length+s.height <= l.MaxLongPlusShort
}

func (p *plainBook) dropoff(t *Tariff, s *Shipment) (best *Point) {
	for i := range p.points {
		q := &p.points[i]
		if same(q.Provider, t.Provider) && q.Sends && active(q.Period, s.At) && fits(s.Parcel, q.Limits) &&
			listed(t.FromTypes, q.Type) && allowed(s.Country, q.Country) && haversine(s.From, q.Position) <= s.Radius &&
			(best == nil || cmp.Or(compareDistances(s.From, q.Position, best.Position), cmp.Compare(q.ID, best.ID)) < 0) {
			best = q
		}
	}
	return best
}

func (p *plainBook) leg(t *Tariff, from, to string, at Instant) *Leg {
	for _, pair := range [][2]string{{from, to}, {from, "*"}, {"*", to}, {"*", "*"}} {
		for _, r := range p.routes {
			if same(r.Tariff, t.Name) && same(r.Provider, t.Provider) && same(r.From, pair[0]) && same(r.To, pair[1]) && active(r.Period, at) {
				return &r.Leg
			}
		}
	}
	return nil
}

func ratio[T ~int64](n T) *big.Rat { return big.NewRat(int64(n), 1) }

func product(factors ...*big.Rat) *big.Rat {
	r := big.NewRat(1, 1)
	for _, f := range factors {
		r.Mul(r, f)
	}
	return r
}

// roundAway rounds half away from zero, as FloatString does.
func roundAway(r *big.Rat) Money {
	n, _ := new(big.Int).SetString(r.FloatString(0), 10)
	return Money(n.Int64())
}

func (p *plainBook) base(t *Tariff, zone string, billable *big.Rat, at Instant) (Money, bool) {
	var ladder []Rate
	for _, r := range p.rates {
		if same(r.Provider, t.Provider) && same(r.Tariff, t.Name) && same(r.Zone, zone) && active(r.Period, at) {
			ladder = append(ladder, r)
		}
	}
	slices.SortFunc(ladder, func(a, b Rate) int { return cmp.Compare(a.UpTo, b.UpTo) })
	for _, r := range ladder {
		if ratio(r.UpTo).Cmp(billable) >= 0 {
			return r.Price, true
		}
	}
	if len(ladder) == 0 || ladder[len(ladder)-1].Step == 0 {
		return 0, false
	}
	last := ladder[len(ladder)-1]
	for ratio(last.UpTo).Cmp(billable) < 0 {
		last.UpTo, last.Price = last.UpTo+last.Step, last.Price+last.Extra
	}
	return last.Price, true
}

func (p *plainBook) price(t *Tariff, zone string, s *Shipment) (Money, bool) {
	size := s.Parcel.Size
	volume, billable := product(ratio(size.length), ratio(size.width), ratio(size.height)), ratio(s.Parcel.Weight)
	if t.Divisor.Volume > 0 && volume.Cmp(ratio(t.VolumetricOver)) > 0 {
		if w := product(volume, big.NewRat(int64(t.Divisor.Per), int64(t.Divisor.Volume))); w.Cmp(billable) > 0 {
			billable = w
		}
	}
	base, ok := p.base(t, zone, billable, s.At)
	subtotal := base
	for _, f := range p.fees {
		if !same(f.Provider, t.Provider) || f.Tariff != "*" && !same(f.Tariff, t.Name) || !active(f.Period, s.At) ||
			f.Zone != "" && !same(f.Zone, zone) || billable.Cmp(ratio(f.OverWeight)) <= 0 ||
			size.length <= f.OverLength || volume.Cmp(ratio(f.OverVolume)) <= 0 {
			continue
		}
		of := map[Basis]Money{OfBase: base, OfValue: s.Parcel.Value, OfSubtotal: subtotal}[f.Of]
		fee := product(ratio(of), big.NewRat(int64(f.Percent), 100e6))
		if fee.Add(fee, ratio(f.Amount)); f.HasMin && fee.Cmp(ratio(f.Min)) < 0 {
			fee = ratio(f.Min)
		}
		subtotal += roundAway(fee)
	}
	return max(subtotal, 0), ok
}

func (p *plainBook) offers(to *Point, s *Shipment, dropoffs map[*Tariff]*Point) (offers []plainQuote) {
	for t, from := range dropoffs {
		if !same(t.Provider, to.Provider) || !listed(t.ToTypes, to.Type) {
			continue
		}
		if leg := p.leg(t, from.Area, to.Area, s.At); leg != nil && leg.Zone != "-" {
			if price, ok := p.price(t, leg.Zone, s); ok {
				offers = append(offers, plainQuote{fold(t.Provider), to.ID, fold(t.Name), price, leg.MinDays, leg.MaxDays})
			}
		}
	}
	slices.SortFunc(offers, func(a, b plainQuote) int {
		return cmp.Or(cmp.Compare(a.Price, b.Price), cmp.Compare(a.MaxDays, b.MaxDays), cmp.Compare(a.Tariff, b.Tariff))
	})
	return offers
}

func inBox(p Position, b Box) bool {
	if b.West > b.East {
		return inBox(p, Box{b.West, b.South, 180, b.North}) || inBox(p, Box{-180, b.South, b.East, b.North})
	}
	return b.West <= p.Lon && p.Lon <= b.East && b.South <= p.Lat && p.Lat <= b.North
}

func (p *plainBook) quote(s *Shipment, v *View, limit int) (reply plainReply) {
	dropoffs := map[*Tariff]*Point{}
	for i := range p.tariffs {
		if t := &p.tariffs[i]; active(t.Period, s.At) && fits(s.Parcel, t.Limits) {
			if from := p.dropoff(t, s); from != nil {
				dropoffs[t] = from
			}
		}
	}
	middle := Position{(v.Box.South + v.Box.North) / 2, v.Box.West + math.Mod(v.Box.East-v.Box.West+360, 360)/2}
	if v.Box.East-v.Box.West == 360 {
		middle.Lon = 0
	}
	points := slices.DeleteFunc(slices.Clone(p.points), func(to Point) bool {
		return !to.Receives || !active(to.Period, s.At) || !fits(s.Parcel, to.Limits) || !inBox(to.Position, v.Box) ||
			!allowed(v.Providers, to.Provider) || !allowed(v.Types, to.Type)
	})
	slices.SortFunc(points, func(a, b Point) int {
		return cmp.Or(compareDistances(middle, a.Position, b.Position), cmp.Compare(fold(a.Provider), fold(b.Provider)), cmp.Compare(a.ID, b.ID))
	})
	for _, to := range points {
		if offers := p.offers(&to, s, dropoffs); len(offers) > 0 {
			reply.Quotes = append(reply.Quotes, offers[0])
		}
		if len(reply.Quotes) > limit {
			break
		}
	}
	if len(reply.Quotes) > limit {
		reply.Quotes, reply.Truncated = reply.Quotes[:limit], true
	}
	for t, from := range dropoffs {
		if slices.ContainsFunc(reply.Quotes, func(q plainQuote) bool { return same(q.Provider, t.Provider) && same(q.Tariff, t.Name) }) {
			reply.Dropoffs = append(reply.Dropoffs, plainDropoff{fold(t.Provider), fold(t.Name), from.ID, int(math.Round(haversine(s.From, from.Position)))})
		}
	}
	slices.SortFunc(reply.Dropoffs, func(a, b plainDropoff) int {
		return cmp.Or(cmp.Compare(a.Provider, b.Provider), cmp.Compare(a.Tariff, b.Tariff))
	})
	return reply
}

// plain spells a Result as the twin would.
func (b *Book) plain(r *Result) plainReply {
	reply := plainReply{Truncated: r.Truncated}
	for _, q := range r.Quotes {
		reply.Quotes = append(reply.Quotes, b.plainQuote(q.Point, r.Offers[q.Offer]))
	}
	for _, d := range r.Dropoffs {
		provider, name := b.TariffName(d.Tariff)
		reply.Dropoffs = append(reply.Dropoffs, plainDropoff{fold(provider), fold(name), b.Point(d.Point).ID, d.Metres})
	}
	return reply
}

func (b *Book) plainQuote(id PointID, o Offer) plainQuote {
	provider, name := b.TariffName(o.Tariff)
	return plainQuote{fold(provider), b.Point(id).ID, fold(name), o.Price, o.MinDays, o.MaxDays}
}
