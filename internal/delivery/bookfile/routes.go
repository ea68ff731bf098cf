package bookfile

import (
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// A routeReader holds what consecutive rows of routes have in common, which is
// nearly everything: there can be millions of them.
type routeReader struct {
	*sheet
	shared [4]string // the cells from which the next two were read
	routes *tariff.Routes
	active tariff.Period
}

// sync reads the row's tariff and dates, and reports whether they are new.
// After a fault, routes is nil.
func (r *routeReader) sync() (changed bool) {
	shared := [...]string{r.cell(colProvider).text, r.cell(colTariff).text, r.cell(colActiveFrom).text, r.cell(colActiveUntil).text}
	if r.routes != nil && shared == r.shared {
		return false
	}
	provider, name := r.cell(colProvider).needed().name(), r.cell(colTariff).needed().name()
	r.shared, r.routes, r.active = shared, nil, r.period()
	if !r.faulty {
		r.routes = r.Routes(r.place, provider, name)
	}
	return true
}

// leg completes a zone with its days: those of the row, or else those that the
// manifest gives the zone.
func (r *routeReader) leg(zone string) tariff.Leg {
	leg := tariff.Leg{Zone: zone, Period: r.active}
	if isClosed(zone) {
		leg.Zone = tariff.Closed
		return leg
	}
	least, most := r.cell(colMinDays), r.cell(colMaxDays)
	if least.empty() && most.empty() {
		for name, days := range r.src.Days {
			if strings.EqualFold(strings.TrimSpace(name), zone) {
				leg.MinDays, leg.MaxDays, _ = parseDays(days)
				return leg
			}
		}
		if !r.has(colMinDays) || !r.has(colMaxDays) {
			r.faultf("zone %q has no days; write its cells like %q, or give its days in %s", zone, zone+" 2-4", manifestName)
			return leg
		}
	}
	leg.MinDays, leg.MaxDays = least.needed().days(), most.needed().days()
	return leg
}

// isClosed takes the dashes that word processors make of a hyphen, too.
func isClosed(zone string) bool {
	return zone == tariff.Closed || zone == "–" || zone == "—" || zone == "−"
}

// A routeList reads routes with one pair of areas in each row.
type routeList struct {
	routeReader
	known map[[3]string]tariff.Cell // by zone and days
}

func newRouteList(s *sheet) *routeList {
	return &routeList{routeReader{sheet: s}, map[[3]string]tariff.Cell{}}
}

func (l *routeList) readRow() {
	if l.sync() {
		clear(l.known)
	}
	from, to := l.cell(colFromArea).neededArea(), l.cell(colToArea).neededArea()
	key := [...]string{l.cell(colZone).needed().name(), l.cell(colMinDays).text, l.cell(colMaxDays).text}
	if l.routes == nil || key[0] == "" {
		return
	}
	cell := l.known[key]
	if cell == 0 {
		if leg := l.leg(key[0]); !l.faulty {
			cell = l.routes.Cell(l.place, leg)
			l.known[[...]string{strings.Clone(key[0]), strings.Clone(key[1]), strings.Clone(key[2])}] = cell
		}
	}
	if !l.faulty {
		l.routes.Add(l.place, l.routes.Area(l.place, from), []tariff.Area{l.routes.Area(l.place, to)}, []tariff.Cell{cell})
	}
}

func (c cell) neededArea() string {
	if c.empty() {
		c.sheet.faultf("%s is empty; name an area, or write %s for any", c.heading(), tariff.Any)
	}
	return c.name()
}
