package tariff

import "slices"

// billable returns the weight that a tariff charges for.
func (t *Tariff) billable(p *Parcel) Weight {
	if !p.Size.over(t.VolumetricOver) {
		return p.Weight
	}
	return max(p.Weight, t.Divisor.weigh(p.Size.volume()))
}

// rate returns the lightest active rate that covers a weight, or else the
// heaviest active one, or nil.
func (z *zone) rate(w Weight, at Instant) *Rate {
	first, _ := slices.BinarySearch(z.upTo, w)
	for _, r := range z.rates[first:] {
		if r.Period.covers(at) {
			return r
		}
	}
	for i := first - 1; i >= 0; i-- {
		if r := z.rates[i]; r.Period.covers(at) {
			return r
		}
	}
	return nil
}

// steps returns how many extra steps a weight starts above the rate.
func (r *Rate) steps(w Weight) int64 {
	if w <= r.UpTo {
		return 0
	}
	return int64((w-r.UpTo-1)/r.Step) + 1
}

// base returns the price of a weight before fees, if the rate has one.
func (r *Rate) base(w Weight) (Money, bool) {
	if w > r.UpTo && (r.Step == 0 || w == unlimited) {
		return 0, false
	}
	extra := Money(multiply(uint64(r.steps(w)), uint64(r.Extra)).saturate())
	return r.Price + extra, extra <= maxMoney-r.Price
}

// allFees yields the tariff's own fees and its provider's, in the table's order.
func (p *plan) allFees(yield func(*fee) bool) {
	for own, shared := p.fees, p.provider.fees; len(own)+len(shared) > 0; {
		var next *fee
		if len(own) == 0 || len(shared) > 0 && shared[0].order < own[0].order {
			next, shared = &shared[0], shared[1:]
		} else {
			next, own = &own[0], own[1:]
		}
		if !yield(next) {
			return
		}
	}
}

func (f *fee) applies(z *zone, billable Weight, s *Shipment) bool {
	return f.Period.covers(s.At) &&
		(f.zoneKey == "" || f.zoneKey == z.key) &&
		billable > f.OverWeight &&
		s.Parcel.Size.length > f.OverLength &&
		s.Parcel.Size.over(f.OverVolume)
}

func (f *Fee) charge(base, value, subtotal Money) Money {
	of := [...]Money{OfBase: base, OfValue: value, OfSubtotal: subtotal}[f.Of]
	charge := f.Amount.plusPercent(f.Percent, of)
	if f.HasMin {
		return max(charge, f.Min)
	}
	return charge
}

// A Charge is a fee as it applied to one parcel.
type Charge struct {
	Fee    *Fee
	Amount Money
}

// A Sum shows how a price came about.
type Sum struct {
	Rate    *Rate
	Steps   int64 // of the rate's extra price
	Base    Money // with those steps
	Charges []Charge
}

// price returns what a shipment costs in a zone, or false if the rates do not
// reach its weight. It shows its work in sum, unless that is nil.
func (p *plan) price(z *zone, billable Weight, s *Shipment, sum *Sum) (Money, bool) {
	rate := z.rate(billable, s.At)
	if rate == nil {
		return 0, false
	}
	base, ok := rate.base(billable)
	if !ok {
		return 0, false
	}
	if sum != nil {
		*sum = Sum{Rate: rate, Steps: rate.steps(billable), Base: base}
	}
	subtotal := base
	for f := range p.allFees {
		if !f.applies(z, billable, s) {
			continue
		}
		charge := f.charge(base, s.Parcel.Value, subtotal)
		if subtotal += charge; subtotal > maxMoney || subtotal < -maxMoney {
			return 0, false
		}
		if sum != nil {
			sum.Charges = append(sum.Charges, Charge{f.Fee, charge})
		}
	}
	return max(subtotal, 0), true
}
