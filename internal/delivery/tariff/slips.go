package tariff

import (
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// warnOfSlips looks for what is allowed, but seldom meant.
func (b *Builder) warnOfSlips() {
	b.warnOfCoordinates()
	for _, plan := range b.book.plans {
		for _, z := range plan.zones {
			b.warnOfOddRates(z)
		}
	}
	for _, f := range b.book.fees {
		if f.Amount == 0 && f.Percent == 0 && !f.HasMin {
			b.Warnf(f.Place, "fee %q charges nothing; give it an amount or a percent", f.Name)
		}
	}
	if b.lenient {
		return // a whole table is missing, and all that follows would say so
	}
	b.warnOfLostPoints()
	for _, p := range sortedValues(b.providers) {
		for _, plan := range p.plans {
			b.warnOfMisspeltAreas(p, p.routes[plan.key])
			b.warnOfIdleTariff(p, plan)
		}
	}
}

func (p Position) swapped() Position { return Position{p.Lon, p.Lat} }

// warnOfCoordinates takes a point for swapped if its country has few points
// around it, and many more around a mirror image that is far away.
func (b *Builder) warnOfCoordinates() {
	const degrees = 2
	type square struct {
		country  string
		lat, lon int
	}
	squareOf := func(country string, p Position) square {
		return square{country, int(math.Floor(p.Lat / degrees)), int(math.Floor(p.Lon / degrees))}
	}
	book, counts := b.book, map[square]int{}
	countries := make([]string, len(book.classes))
	for i, c := range book.classes {
		countries[i] = fold(c.Country)
	}
	for _, s := range book.all.sites {
		counts[squareOf(countries[s.class], s.position)]++
	}
	around := func(at square) (n int) {
		for i := range 9 {
			n += counts[square{at.country, at.lat + i/3 - 1, at.lon + i%3 - 1}]
		}
		return n
	}

	for _, s := range book.all.sites {
		p, country := &book.points[s.point], countries[s.class]
		lat, lon := formatDegrees(s.position.Lat), formatDegrees(s.position.Lon)
		if s.position.Lat == 0 || s.position.Lon == 0 {
			b.Warnf(p.place, "point %q has a zero coordinate (lat %s, lon %s), as after a failed address look-up; mend it, or remove the row", p.id, lat, lon)
		} else if math.Abs(s.position.Lat-s.position.Lon) > 5*degrees && around(squareOf(country, s.position.swapped())) >= 2*around(squareOf(country, s.position)) {
			b.Warnf(p.place, "point %q (lat %s, lon %s) is far from the others, and would be among them with lat and lon swapped; swap them if so", p.id, lat, lon)
		}
	}
}

func (b *Builder) warnOfOddRates(z *zone) {
	for i, r := range z.rates {
		for _, lighter := range slices.Backward(z.rates[:i]) {
			if !lighter.Period.overlaps(r.Period) {
				continue
			}
			if c := b.Currency(); r.Price < lighter.Price {
				b.Warnf(r.Place, "the price falls as weight rises, to %s up to %v kg from %s up to %v kg in %v; check both",
					c.Format(r.Price), r.UpTo, c.Format(lighter.Price), lighter.UpTo, lighter.Place)
			}
			if lighter.Step != 0 && r.Step == 0 && r.UpTo == z.upTo[len(z.upTo)-1] {
				b.Warnf(r.Place, "this is the last rate and has no extra_price, so that of %v no longer serves heavier parcels; add one here if it should", lighter.Place)
			}
			break
		}
	}
}

// warnOfLostPoints reports each area that no route reaches or leaves, once, at
// the point that comes first in it.
func (b *Builder) warnOfLostPoints() {
	type problem struct {
		provider *provider
		area     Area
		sending  bool
	}
	reported := map[problem]bool{}
	once := func(p problem) bool {
		defer func() { reported[p] = true }()
		return !reported[p]
	}
	for _, id := range b.book.ranked {
		c, area, at := b.book.classOf(id), b.book.all.sites[id].area, b.book.points[id].place
		p := b.providers[c.provider.key]
		switch {
		case len(p.plans) == 0:
			if once(problem{provider: c.provider}) {
				b.Warnf(at, "provider %q has no tariff, so its points are never quoted; add one, or mend the name", p.text)
			}
		case c.Receives && !p.routed(area, func(r *Routes) []bool { return r.reaches }):
			if once(problem{c.provider, area, false}) {
				b.Warnf(at, "no route of %q reaches %s, so they are never quoted; add a route to it, or to %q", p.text, p.pointsIn(area), Any)
			}
		case c.Sends && !p.routed(area, func(r *Routes) []bool { return r.leaves }):
			if once(problem{c.provider, area, true}) {
				b.Warnf(at, "no route of %q leaves %s, so a seller nearest to one gets no quote; add a route from it or from %q, or set sends to no", p.text, p.pointsIn(area), Any)
			}
		}
	}
}

func (p *providerDraft) routed(area Area, marks func(*Routes) []bool) bool {
	for _, plan := range p.plans {
		if m := marks(p.routes[plan.key]); len(m) > 0 && (m[anyArea] || m[area]) {
			return true
		}
	}
	return false
}

func (p *providerDraft) pointsIn(area Area) string {
	if area == anyArea {
		return "the points with an empty area"
	}
	return "the points of area " + listNames([]string{p.areas[area].text})
}

// warnOfMisspeltAreas looks for an area whose points silently take the route for
// "*": one that the tariff does not name, while it names a like one with no point.
func (b *Builder) warnOfMisspeltAreas(p *providerDraft, r *Routes) {
	budget := 1_000_000 // comparisons
	for _, stray := range slices.Sorted(maps.Keys(r.namedAt)) {
		for area := Area(1); int(stray) >= p.inPoints && int(area) < p.inPoints && budget > 0; area, budget = area+1, budget-1 {
			if _, named := r.namedAt[area]; !named && isSlipOf(p.areas[stray].key, p.areas[area].key) {
				b.Warnf(r.namedAt[stray], "no point is in the area %q, and no route of tariff %q names %q; if they are one, spell them alike",
					p.areas[stray].text, r.plan.text, p.areas[area].text)
				break
			}
		}
	}
}

// isSlipOf takes no two postcodes or numbered districts for one.
func isSlipOf(a, b string) bool {
	letters := func(s string) string { return strings.Trim(s, "0123456789 -") }
	return letters(a) != letters(b) && levenshtein.ComputeDistance(a, b) <= min(utf8.RuneCountInString(b)/3, 2)
}

func (b *Builder) warnOfIdleTariff(p *providerDraft, plan *plan) {
	if len(plan.versions) == 0 {
		return // it was only mentioned
	}
	at := plan.versions[0].Place
	switch {
	case len(p.types) == 0:
		b.Warnf(at, "provider %q has no points, so tariff %q is never quoted; add some, or mend the name", p.text, plan.text)
		return
	case !slices.Contains(p.routes[plan.key].reaches, true):
		b.Warnf(at, "tariff %q has no open route, so it is never quoted; add its routes", plan.text)
	}
	for _, v := range plan.versions {
		for _, key := range slices.Concat(v.FromTypes, v.ToTypes) {
			if !p.types[key] {
				b.Warnf(v.Place, "no point of %q has the type %q; its points have %s", p.text, key, listKeys(p.types))
				break
			}
		}
	}
}
