package tariff

import (
	"cmp"
	"math"
	"slices"
)

// MaxZoom is the closest zoom level at which points are clustered.
const MaxZoom = 22

const (
	// A cluster gathers a square of 64 pixels: a quarter of a map tile's side.
	cellsPerTileLog = 2
	// maxCells is enough for a 4K screen.
	maxCells = 4096
	// autoCells is about what a laptop's map shows.
	autoCells = 256
)

// A Cluster stands for the served points in one square of the map.
type Cluster struct {
	Centre Position // the mean of its points
	Bounds Box
	Count  int
	Price  Money // the lowest
	cell   int
}

// A tile is a position on the Web Mercator map, from the north-west corner, in
// 2^32 steps a side.
type tile struct{ x, y uint32 }

func (p Position) tile() tile {
	step := func(fraction float64) uint32 { return uint32(min(max(fraction*(1<<32), 0), math.MaxUint32)) }
	return tile{step(p.Lon/360 + 0.5), step(0.5 - math.Atanh(math.Sin(p.Lat*radian))/(2*math.Pi))}
}

// A grid numbers the squares that a box touches, row by row. Squares are fixed
// to the map, not to the box, so clusters stay still as the map is dragged.
type grid struct {
	shift         int
	corner        tile
	columns, rows int
}

func newGrid(box *Box, zoom int) grid {
	g := grid{shift: 32 - zoom - cellsPerTileLog}
	first, last := Position{box.North, box.West}.tile(), Position{box.South, box.East}.tile()
	g.corner = tile{first.x >> g.shift << g.shift, first.y >> g.shift << g.shift}
	g.columns, g.rows = int((last.x-g.corner.x)>>g.shift)+1, int((last.y-g.corner.y)>>g.shift)+1
	if box.West > box.East && last.x >= g.corner.x {
		g.columns = 1 << (32 - g.shift) // it wraps all the way into its first square
	}
	return g
}

// cell relies on uint32 wrapping around, as the map does at the antimeridian.
func (g *grid) cell(t tile) int {
	row := min(int((max(t.y, g.corner.y)-g.corner.y)>>g.shift), g.rows-1)
	return row*g.columns + int((t.x-g.corner.x)>>g.shift)
}

// Clusters gathers the served points in view for a map at a zoom level. It
// zooms out as far as it must to keep the squares within a limit; a negative
// zoom leaves it the choice.
func (b *Book) Clusters(s *Shipment, v *View, zoom int, r *Result) {
	p := &r.pricer
	p.start(b, s, v)
	defer p.finish()

	limit := maxCells
	if zoom < 0 {
		zoom, limit = MaxZoom, autoCells
	}
	g := newGrid(&v.Box, zoom)
	for g.columns*g.rows > limit {
		zoom--
		g = newGrid(&v.Box, zoom)
	}

	r.Clusters, r.Zoom = r.Clusters[:0], zoom
	r.clusterOf.reset(maxCells)
	for site := range b.all.within(&v.Box) {
		if offer := p.cheapest(site.class, site.area); offer >= 0 {
			r.gather(g.cell(b.tiles[site.point]), site.position, p.offers[offer].Price)
		}
	}
	for i := range r.Clusters {
		c := &r.Clusters[i]
		c.Centre = Position{c.Centre.Lat / float64(c.Count), c.Centre.Lon / float64(c.Count)}
	}
	slices.SortFunc(r.Clusters, func(a, b Cluster) int { return cmp.Compare(a.cell, b.cell) })
}

func (r *Result) gather(cell int, at Position, price Money) {
	index, known := r.clusterOf.slot(cell)
	if !known {
		*index = int32(len(r.Clusters))
		r.Clusters = append(r.Clusters, Cluster{Bounds: Box{at.Lon, at.Lat, at.Lon, at.Lat}, Price: price, cell: cell})
	}
	c := &r.Clusters[*index]
	c.Centre.Lat += at.Lat
	c.Centre.Lon += at.Lon
	c.Count++
	c.Price = min(c.Price, price)
	c.Bounds.extend(at)
}
