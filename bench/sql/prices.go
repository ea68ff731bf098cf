package main

import (
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// A priceList is one tariff's rates and fees, which are small enough for the baseline's
// server to hold. It knows only what the generated book uses.
type priceList struct {
	Tariff tariff.Tariff
	Legs   []tariff.Leg             // by the number in receive
	Rates  map[string][]tariff.Rate // by zone, lightest first
	Fees   []tariff.Fee
}

// priceListsOf returns each provider's.
func priceListsOf(book *tariff.Book, carriers []*carrier) (lists [][]priceList) {
	for _, c := range carriers {
		var own []priceList
		for i, t := range c.tariffs {
			own = append(own, newPriceList(book, t, c.matrices[i]))
		}
		lists = append(lists, own)
	}
	return lists
}

func newPriceList(book *tariff.Book, t tariff.Tariff, m tariff.Matrix) priceList {
	list := priceList{Tariff: t, Legs: make([]tariff.Leg, m.LastCell()+1), Rates: map[string][]tariff.Rate{}}
	for cell := range m.LastCell() + 1 {
		for list.Legs[cell] = range m.Legs(cell) {
			break // the book has no dates
		}
	}
	for r := range book.RateRows() {
		if r.Provider == t.Provider && r.Tariff == t.Name {
			list.Rates[r.Zone] = append(list.Rates[r.Zone], r)
		}
	}
	for f := range book.FeeRows() {
		if f.Provider == t.Provider && (f.Tariff == t.Name || f.Tariff == tariff.Any) {
			list.Fees = append(list.Fees, f)
		}
	}
	return list
}

// price returns false if the tariff does not take the parcel.
func (l *priceList) price(r *request, zone string) (tariff.Money, bool) {
	t, parcel := &l.Tariff, r.parcel()
	if parcel.Weight > t.Limits.MaxWeight || parcel.Value > t.Limits.MaxValue {
		return 0, false
	}
	weight, cm3 := parcel.Weight, r.sides[0]*r.sides[1]*r.sides[2]
	if divisor := int64(t.Divisor.Volume / tariff.CubicCentimetre); divisor > 0 && tariff.Volume(cm3)*tariff.CubicCentimetre > t.VolumetricOver {
		weight = max(weight, tariff.Weight((cm3*int64(tariff.Kilogram)+divisor-1)/divisor))
	}
	base, ok := basePrice(l.Rates[zone], weight)
	total := base
	for _, f := range l.Fees {
		if (f.Zone == "" || f.Zone == zone) && weight > f.OverWeight && tariff.Length(r.sides[0])*tariff.Centimetre > f.OverLength {
			const hundredPercent = 100e6
			of := [...]tariff.Money{tariff.OfBase: base, tariff.OfValue: parcel.Value, tariff.OfSubtotal: total}[f.Of]
			charge := f.Amount + (of*tariff.Money(f.Percent)+hundredPercent/2)/hundredPercent
			if f.HasMin {
				charge = max(charge, f.Min)
			}
			total += charge
		}
	}
	return total, ok
}

func basePrice(rates []tariff.Rate, weight tariff.Weight) (tariff.Money, bool) {
	for _, r := range rates {
		if weight <= r.UpTo {
			return r.Price, true
		}
	}
	last := rates[len(rates)-1]
	if last.Step == 0 {
		return 0, false
	}
	return last.Price + last.Extra*tariff.Money((weight-last.UpTo+last.Step-1)/last.Step), true
}
