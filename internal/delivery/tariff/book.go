package tariff

import (
	"cmp"
	"slices"
	"time"
)

// A Book is a checked tariff book, indexed for quoting.
type Book struct {
	id       string
	currency Currency
	timezone *time.Location
	counts   Counts

	providers []*provider // by key
	plans     []*plan     // by provider, then key
	fees      []*Fee      // in the table's order
	cells     int         // timelines of all plans

	classes []class
	points  []point   // in the order of all.sites, so that neighbours are adjacent
	ranked  []PointID // by provider, id and time
	tiles   []tile    // by PointID
	all     tree
}

// A PointID is the number of a point in its book, from 0 to [Book.Len].
type PointID int32

// A PlanID is the number of a tariff in its book, whatever its dates. IDs
// ascend by provider, then name.
type PlanID int32

type provider struct {
	name
	index   int     // in Book.providers
	plans   []*plan // by key
	fees    []fee   // for all its tariffs
	areas   []name  // by Area
	senders tree
	sending []int32 // the classes of the senders
}

// A plan is all that the book says under one tariff's name.
type plan struct {
	name
	id        PlanID
	provider  *provider
	versions  []*Tariff // by time
	zones     []*zone
	fees      []fee      // for this tariff alone
	routes    []routeRow // by the Area of origin
	timelines []timeline // by Cell
	firstCell int        // of this plan among all of the book's
}

type zone struct {
	name
	rates []*Rate  // by weight, then time
	upTo  []Weight // of each, to search without following pointers
}

type fee struct {
	*Fee
	zoneKey string
	order   int // in the table
}

type class struct {
	Class
	provider *provider
	typeKey  string
}

// A point is what is left of a Point beside its site and its class.
type point struct {
	place             Place
	id, name, address string
	extra             Fields
}

// ID identifies the book's content: the same rows give the same ID, in any
// order and from any kind of file.
func (b *Book) ID() string { return b.id }

// Currency returns the currency of every price in the book.
func (b *Book) Currency() Currency { return b.currency }

// Timezone returns the zone in which the book's dates were read.
func (b *Book) Timezone() *time.Location { return b.timezone }

// Counts returns the size of each table.
func (b *Book) Counts() Counts { return b.counts }

// Len returns the number of points, active or not.
func (b *Book) Len() int { return len(b.points) }

// Point returns a point's row.
func (b *Book) Point(id PointID) Point {
	p, s := &b.points[id], &b.all.sites[id]
	c := &b.classes[s.class]
	row := Point{
		Place: p.place, Class: c.Class, ID: p.id, Position: s.position,
		Name: p.name, Address: p.address, Extra: p.extra,
	}
	if s.area != anyArea {
		row.Area = c.provider.areas[s.area].text
	}
	return row
}

// Tariffs returns the number of tariffs.
func (b *Book) Tariffs() int { return len(b.plans) }

// TariffName returns the names of a tariff and its provider.
func (b *Book) TariffName(id PlanID) (provider, tariff string) {
	p := b.plans[id]
	return p.provider.text, p.text
}

// Find looks a point up by its provider and its id there. Of several rows, it
// returns the one that is active at the time, or else the last.
func (b *Book) Find(provider, id string, at Instant) (found PointID, active, ok bool) {
	key := fold(provider)
	order := func(p PointID, _ struct{}) int {
		return cmp.Or(cmp.Compare(b.classOf(p).provider.key, key), cmp.Compare(b.points[p].id, id))
	}
	first, ok := slices.BinarySearchFunc(b.ranked, struct{}{}, order)
	for _, p := range b.ranked[first:] {
		if active || order(p, struct{}{}) != 0 {
			break
		}
		found, active = p, b.classOf(p).Period.covers(at)
	}
	return found, active, ok
}

func (b *Book) classOf(id PointID) *class { return &b.classes[b.all.sites[id].class] }

// version returns the tariff's row at a time, or nil.
func (p *plan) version(at Instant) *Tariff {
	for _, t := range p.versions {
		if t.Period.covers(at) {
			return t
		}
	}
	return nil
}

// listsType reports whether from_types or to_types takes a point's type.
func listsType(types []string, c *class) bool {
	return len(types) == 0 || slices.Contains(types, c.typeKey)
}
