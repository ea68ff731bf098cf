package tariff

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// A dice makes up books and questions. It draws from few values, so that ties,
// edges and fall-throughs are common.
type dice struct {
	*rand.Rand
	centre Position
	spread float64 // in degrees
}

func newDice(seed uint64) *dice {
	d := &dice{Rand: rand.New(rand.NewPCG(seed, 0))}
	d.centre = oneOf(d, Position{59, 25}, Position{-17, 180}, Position{0, 0}, Position{88.5, 10}, Position{-34, -70})
	d.spread = oneOf(d, 0.125, 1, 1, 64)
	return d
}

func oneOf[T any](d *dice, values ...T) T { return values[d.IntN(len(values))] }

func (d *dice) rarely() bool { return d.IntN(8) == 0 }

func (d *dice) position() Position {
	offset := func() float64 {
		if d.IntN(2) == 0 {
			return float64(d.IntN(9)-4) * d.spread / 4 // on a grid
		}
		return (2*d.Float64() - 1) * d.spread
	}
	return Position{max(-90, min(90, d.centre.Lat+offset())), math.Remainder(d.centre.Lon+offset(), 360)}
}

func (d *dice) spelling(name string) string {
	return oneOf(d, name, name, name, strings.ToUpper(name))
}

// periods never overlap. Questions are asked from time 0 to 4.
func (d *dice) periods() []Period {
	if !d.rarely() {
		return []Period{Always}
	}
	return oneOf(d, []Period{{Always.From, 1}, {2, Always.Until}}, []Period{{1, 3}}, []Period{{3, 3}, {0, 1}, {4, 9}})
}

func (d *dice) weight() Weight { return oneOf(d, 500*Gram, Pound, Kilogram, 2*Pound, 5*Kilogram) }
func (d *dice) length() Length { return oneOf(d, 10*Centimetre, 8*Inch, 30*Centimetre, 60*Centimetre) }

func (d *dice) limits() Limits {
	l := NoLimits
	switch d.IntN(20) {
	case 0:
		l.MinWeight = d.weight()
	case 1:
		l.MaxWeight = d.weight()
	case 2:
		l.MaxValue = 4990
	case 3:
		l.MaxLength, l.MaxWidth, l.MaxHeight = d.length(), d.length(), d.length()
	case 4:
		l.MaxLength, l.MaxHeight = d.length(), d.length()
	case 5:
		l.MaxSum = 100 * Centimetre
	case 6:
		l.MaxGirth = 140 * Centimetre
	case 7:
		l.MaxLongPlusShort = 70 * Centimetre
	}
	return l
}

func (d *dice) types() []string {
	return oneOf(d, nil, nil, []string{d.spelling("locker")}, []string{"shop", "locker"})
}

func (d *dice) area(areas int) string { return d.spelling(fmt.Sprint("ärea ", d.IntN(areas))) }

func (d *dice) book() *plainBook {
	p, areas := &plainBook{}, oneOf(d, 2, 5, 100)
	providers := []string{"kite", "kite2", "heron"}[:1+d.IntN(3)]
	for _, provider := range providers {
		for i := range oneOf(d, 1, 10, 120) {
			for _, period := range d.periods() {
				p.points = append(p.points, Point{
					Class: Class{
						d.spelling(provider), oneOf(d, "locker", "Locker", "shop", "office", ""), oneOf(d, "EE", "EE", "lv", ""),
						!d.rarely(), !d.rarely(), d.limits(), period,
					},
					ID: fmt.Sprint(i), Area: oneOf(d, d.area(areas), d.area(areas), d.area(areas), ""), Position: d.position(),
				})
			}
		}
		for _, name := range []string{"slow", "fast", "mid"}[:1+d.IntN(3)] {
			d.addTariff(p, provider, name)
			d.addRoutes(p, provider, name, areas)
		}
		d.addFees(p, provider)
	}
	return p
}

func (d *dice) addTariff(p *plainBook, provider, name string) {
	for _, period := range d.periods() {
		p.tariffs = append(p.tariffs, Tariff{
			Provider: d.spelling(provider), Name: d.spelling(name), Currency: Currency{"EUR", 2},
			FromTypes: d.types(), ToTypes: d.types(), Limits: d.limits(), Period: period,
			Divisor:        oneOf(d, Divisor{}, Divisor{6000 * CubicCentimetre, Kilogram}, Divisor{139 * CubicInch, Pound}),
			VolumetricOver: oneOf(d, 0, 9*Litre, 27*Litre),
		})
	}
	for _, zone := range []string{"a", "b"} {
		for _, upTo := range []Weight{Pound, Kilogram, 3 * Kilogram}[:1+d.IntN(3)] {
			for _, period := range d.periods() {
				r := Rate{Provider: provider, Tariff: d.spelling(name), Zone: d.spelling(zone), UpTo: upTo, Price: oneOf[Money](d, 0, 250, 250, 333), Period: period}
				if !d.rarely() {
					r.Extra, r.Step = oneOf[Money](d, 0, 45), oneOf(d, Kilogram, Pound, 500*Gram)
				}
				p.rates = append(p.rates, r)
			}
		}
	}
}

func (d *dice) addRoutes(p *plainBook, provider, name string, areas int) {
	seen := map[string]bool{}
	for range 3 + 2*areas {
		from, to := oneOf(d, d.area(areas), "*"), oneOf(d, d.area(areas), d.area(areas), "*")
		if key := fold(from + to + from); !seen[key] {
			seen[key] = true
			for _, period := range d.periods() {
				leg := Leg{oneOf(d, "a", "A", "b", "B", "a", "-"), d.IntN(2), 2 + d.IntN(2), period}
				p.routes = append(p.routes, plainRoute{d.spelling(provider), name, from, to, leg})
			}
		}
	}
}

func (d *dice) addFees(p *plainBook, provider string) {
	for i := range d.IntN(5) {
		p.fees = append(p.fees, Fee{
			Provider: provider, Tariff: oneOf(d, "*", "SLOW"), Name: fmt.Sprint("fee ", i), Period: d.periods()[0],
			Amount: oneOf[Money](d, 0, 0, 30, -400), Percent: oneOf[Percent](d, 0, 5e6, -5e6, 1_234_567, 50e6), Of: Basis(d.IntN(3)),
			Min: oneOf[Money](d, 20, -10), HasMin: d.rarely(),
			Zone: oneOf(d, "", "", "A", "none"), OverWeight: oneOf(d, 0, 0, d.weight()),
			OverLength: oneOf(d, 0, 0, d.length()), OverVolume: oneOf(d, 0, 0, 9*Litre),
		})
	}
}

func (d *dice) shipment() *Shipment {
	return &Shipment{
		Parcel: Parcel{d.weight(), NewSize(d.length(), d.length(), d.length()), oneOf[Money](d, 0, 4990, 4991)},
		From:   d.position(), Radius: d.spread * oneOf(d, 30e3, 300e3, 300e3),
		Country: Filter(oneOf(d, "", "", "", "ee", "LV")), At: Instant(d.IntN(5)),
	}
}

func (d *dice) view() *View {
	a, b := d.position(), d.position()
	v := &View{Box: oneOf(d, World, Box{a.Lon, min(a.Lat, b.Lat), b.Lon, max(a.Lat, b.Lat)}, Box{a.Lon, -90, b.Lon, 90})}
	if d.rarely() {
		v.Providers = Filter("KITE, heron")
	}
	if d.rarely() {
		v.Types = Filter("locker")
	}
	return v
}
