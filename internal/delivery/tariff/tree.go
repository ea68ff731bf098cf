package tariff

import (
	"cmp"
	"iter"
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
	sites []site
	nodes []node
}

// leafSize is the most sites that a node may cover without being split.
const leafSize = 16

// A node bounds its sites, rounded outwards.
type node struct {
	west, south, east, north float32
	minCos                   float32 // of any latitude in it
}

// newTree reorders sites, and keeps them.
func newTree(sites []site) tree {
	leaves := 1
	for leaves*leafSize < len(sites) {
		leaves *= 2
	}
	t := tree{sites, make([]node, 2*leaves)}
	if len(sites) > 0 {
		t.split(1, sites)
	}
	return t
}

func (t *tree) split(n int, sites []site) {
	box := Box{180, 90, -180, -90}
	for i := range sites {
		box.extend(sites[i].position)
	}
	minCos := math.Cos(max(-box.South, box.North) * radian)
	t.nodes[n] = node{below(box.West), below(box.South), above(box.East), above(box.North), below(minCos)}
	if len(sites) <= leafSize {
		return
	}
	if (box.East-box.West)*math.Cos(box.midpoint().Lat*radian) > box.North-box.South {
		slices.SortFunc(sites, func(a, b site) int { return cmp.Compare(a.position.Lon, b.position.Lon) })
	} else {
		slices.SortFunc(sites, func(a, b site) int { return cmp.Compare(a.position.Lat, b.position.Lat) })
	}
	t.split(2*n, sites[:len(sites)/2])
	t.split(2*n+1, sites[len(sites)/2:])
}

func (b *Box) extend(p Position) {
	*b = Box{min(b.West, p.Lon), min(b.South, p.Lat), max(b.East, p.Lon), max(b.North, p.Lat)}
}

func below(f float64) float32 { return math.Nextafter32(float32(f), -math.MaxFloat32) }
func above(f float64) float32 { return math.Nextafter32(float32(f), math.MaxFloat32) }

// A focus is a position from which distances are measured.
type focus struct {
	position Position
	vector   vector
	cosLat   float64
}

func newFocus(p Position) focus {
	v := p.vector()
	return focus{p, v, math.Sqrt(v.x*v.x + v.y*v.y)}
}

// gap returns a squared chord that no site in the node is nearer than. It is
// the haversine formula with each term at its least.
func (f *focus) gap(n *node) float64 {
	lat := outside(f.position.Lat, n.south, n.north)
	lon := outside(f.position.Lon, n.west, n.east)
	if around := 360 - (float64(n.east) - float64(n.west)) - lon; around < lon {
		lon = positive(around)
	}
	return arcChord2(lat*radian) + f.cosLat*float64(n.minCos)*arcChord2(lon*radian)
}

func outside(x float64, low, high float32) float64 {
	return positive(float64(low)-x) + positive(x-float64(high))
}

// positive is max(x, 0) without a branch to mispredict.
func positive(x float64) float64 { return (x + math.Abs(x)) / 2 }

// arcChord2 is at most the squared chord of an arc, and close for short ones.
func arcChord2(arc float64) float64 { return arc * arc * (1 - arc*arc*(1.0/12)) }

// A walk visits the leaves that touch a box, those near the focus first.
type walk struct {
	tree  *tree
	box   *Box
	focus *focus
	// reach is the squared chord beyond which leaves are passed over. The
	// caller shortens it as it finds what it wants.
	reach float64

	depth int
	stack [rankBits]branch
}

// A branch is a node yet to be visited.
type branch struct {
	node, start, end int32
	gap              float64
}

func (w *walk) start(t *tree, box *Box, from *focus, reach float64) {
	w.tree, w.box, w.focus, w.reach, w.depth = t, box, from, reach, 0
	if len(t.sites) > 0 {
		w.stack[0], w.depth = w.branch(1, 0, int32(len(t.sites))), 1
	}
}

// next returns the sites of the next leaf, or nil at the end. Some of them may
// lie outside the box or beyond reach.
func (w *walk) next() []site {
	for w.depth > 0 {
		w.depth--
		for b := w.stack[w.depth]; b.gap < w.reach; {
			if b.end-b.start <= leafSize {
				return w.tree.sites[b.start:b.end]
			}
			middle := b.start + (b.end-b.start)/2
			near, far := w.branch(2*b.node, b.start, middle), w.branch(2*b.node+1, middle, b.end)
			if far.gap < near.gap {
				near, far = far, near
			}
			if far.gap < w.reach {
				w.stack[w.depth] = far
				w.depth++
			}
			b = near
		}
	}
	return nil
}

func (w *walk) branch(index, start, end int32) branch {
	n := &w.tree.nodes[index]
	if float64(n.north) < w.box.South || w.box.North < float64(n.south) || !w.box.meets(float64(n.west), float64(n.east)) {
		return branch{gap: everywhere}
	}
	return branch{index, start, end, w.focus.gap(n)}
}

// everywhere is a reach longer than any chord.
const everywhere = math.MaxFloat64

// within yields the sites in a box, in no useful order.
func (t *tree) within(box *Box) iter.Seq[*site] {
	return func(yield func(*site) bool) {
		var w walk
		w.start(t, box, &focus{}, everywhere)
		for leaf := w.next(); leaf != nil; leaf = w.next() {
			for i := range leaf {
				if box.contains(leaf[i].position) && !yield(&leaf[i]) {
					return
				}
			}
		}
	}
}
