package tariff

import (
	"cmp"
	"fmt"
	"slices"
)

// A routeGroup is the pairs of areas that go from one cell to another. A new
// matrix changes millions of routes, but in only a few ways.
type routeGroup struct {
	old, next Cell
	count     int
	from, to  string // the first of them
}

func diffRoutes(old, next *Book) (changes []Change) {
	for _, pair := range pairPlans(old, next) {
		first := len(changes)
		alike := map[string]int{} // an index into changes
		for _, g := range pair.routeGroups() {
			for _, c := range diffHistories(pair.old.history(g.old), pair.next.history(g.next)) {
				key := fmt.Sprint(c.Kind, c.Period, c.Fields)
				if _, ok := alike[key]; !ok {
					c.Table, c.Subject = "routes", fmt.Sprintf("route of %s from %q to %q", pair.key, g.from, g.to)
					alike[key], changes = len(changes), append(changes, c)
				}
				changes[alike[key]].Routes += g.count
			}
		}
		slices.SortStableFunc(changes[first:], func(a, b Change) int { return cmp.Compare(b.Routes, a.Routes) })
	}
	return changes
}

func (p *plan) history(cell Cell) (h history) {
	for _, l := range p.timelines[cell] {
		h = append(h, spell{period: l.Period, values: l.values()})
	}
	return h
}

func (p *planPair) routeGroups() (groups []*routeGroup) {
	index := map[uint64]*routeGroup{}
	count := func(old, next Cell, areas []name, from, to Area) {
		key := uint64(old)<<32 | uint64(next)
		g := index[key]
		if g == nil {
			g = &routeGroup{old: old, next: next, from: areas[from].text, to: areas[to].text}
			index[key], groups = g, append(groups, g)
		}
		g.count++
	}
	p.next.eachRoute(p.old, func(from, to Area, next, old Cell) {
		count(old, next, p.next.provider.areas, from, to)
	})
	p.old.eachRoute(p.next, func(from, to Area, old, next Cell) {
		if next == 0 {
			count(old, 0, p.old.provider.areas, from, to)
		}
	})
	return groups
}

// eachRoute visits the plan's routes, with the cell that another book's plan
// has for the areas of the same names.
func (p *plan) eachRoute(other *plan, visit func(from, to Area, cell, others Cell)) {
	byKey := map[string]Area{}
	for area, name := range other.provider.areas {
		byKey[name.key] = Area(area)
	}
	translated := make([]Area, len(p.provider.areas))
	for area, name := range p.provider.areas {
		var ok bool
		if translated[area], ok = byKey[name.key]; !ok {
			translated[area] = Area(len(byKey)) // no route has this one
		}
	}
	for from := range p.routes {
		otherRow := &routeRow{}
		if int(translated[from]) < len(other.routes) {
			otherRow = &other.routes[translated[from]]
		}
		for to, cell := range p.routes[from].all() {
			visit(Area(from), to, cell, otherRow.get(translated[to]))
		}
	}
}
