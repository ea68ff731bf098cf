package tariff

import (
	"cmp"
	"math"
	"slices"
)

// A site is as much of a point as a search needs.
type site struct {
	position Position
	vector   vector
	point    PointID
	rank     int32 // by provider, then id
	class    int32
	area     Area
}

// A tree is a k-d tree of sites, without pointers. Node 1 covers all the
// sites; nodes 2n and 2n+1 cover the two halves of what node n covers.
type tree struct {
	sites  []site
	cuts   []cut    // by node, for all but the leaves
	bounds []bounds // by node, for those of over boundedSize sites
}

const (
	leafSize = 16
	// boundedSize keeps the bounds few enough to stay in the CPU's cache. Below
	// it, looking at the sites costs less than fetching their bounds.
	boundedSize = 4 * leafSize
)

// A cut parts a node's halves. It is the float32 of a latitude or a longitude,
// with the axis in place of its last bit, so that sixteen fit in a cache line.
type cut uint32

// cutSlack is more degrees than a site can lie on the wrong side of a cut.
const cutSlack = 3e-5

func newCut(degrees float64, a axis) cut { return cut(math.Float32bits(float32(degrees)))&^1 | cut(a) }

func (c cut) axis() axis       { return axis(c & 1) }
func (c cut) degrees() float64 { return float64(math.Float32frombits(uint32(c))) }

type axis uint8

const (
	latitude axis = iota
	longitude
)

func (p Position) along(a axis) float64 { return [...]float64{p.Lat, p.Lon}[a&1] }

// bounds are rounded outwards.
type bounds struct {
	west, south, east, north float32
	minCos                   float32 // of any latitude within
}

// newTree reorders sites, and keeps them.
func newTree(sites []site) tree {
	t := tree{sites: sites}
	t.split(1, sites)
	return t
}

func (t *tree) split(node int, sites []site) {
	if len(sites) <= leafSize {
		return
	}
	box := Box{180, 90, -180, -90}
	for i := range sites {
		box.extend(sites[i].position)
	}
	if len(sites) > boundedSize {
		minCos := math.Cos(max(-box.South, box.North) * radian)
		t.bounds = extend(t.bounds, node+1)
		t.bounds[node] = bounds{below(box.West), below(box.South), above(box.East), above(box.North), below(minCos)}
	}
	longer := latitude
	if (box.East-box.West)*math.Cos(box.midpoint().Lat*radian) > box.North-box.South {
		longer = longitude
	}
	slices.SortFunc(sites, func(a, b site) int { return cmp.Compare(a.position.along(longer), b.position.along(longer)) })
	half := len(sites) / 2
	t.cuts = extend(t.cuts, node+1)
	t.cuts[node] = newCut((sites[half-1].position.along(longer)+sites[half].position.along(longer))/2, longer)
	t.split(2*node, sites[:half])
	t.split(2*node+1, sites[half:])
}

func (b *Box) extend(p Position) {
	*b = Box{min(b.West, p.Lon), min(b.South, p.Lat), max(b.East, p.Lon), max(b.North, p.Lat)}
}

func below(f float64) float32 { return math.Nextafter32(float32(f), -math.MaxFloat32) }
func above(f float64) float32 { return math.Nextafter32(float32(f), math.MaxFloat32) }
