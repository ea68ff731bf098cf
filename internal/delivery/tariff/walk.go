package tariff

import (
	"iter"
	"math"

	"github.com/evenkeel-go/evenkeel/internal/prefetch"
)

// everywhere is a reach longer than any chord.
const everywhere = math.MaxFloat64

// A walk visits the leaves of a tree that may touch a box, those near its focus
// first. The focus is in the box.
type walk struct {
	tree  *tree
	box   Box
	focus focus
	// reach is the squared chord beyond which leaves are passed over. The
	// caller shortens it as it finds what it wants.
	reach float64

	at     [2]float64    // the focus, by axis
	extent [2][2]float64 // degrees from there to the box's edges, by axis and side
	depth  int32
	stack  [rankBits]branch
}

// A branch is a node yet to be visited.
type branch struct {
	node, start, end int32
	axis             axis
	degrees          float64 // from the focus to the cut that it lies behind
}

func (w *walk) start(t *tree, box *Box, from *focus, reach float64) {
	lat, lon := from.position.Lat, from.position.Lon
	w.tree, w.box, w.focus, w.reach = t, *box, *from, reach
	w.at, w.extent = [2]float64{lat, lon}, [2][2]float64{{lat - box.South, box.North - lat}, {lon - box.West, box.East - lon}}
	if box.West > box.East {
		w.extent[longitude] = [2]float64{360, 360}
	}
	w.stack[0], w.depth = branch{node: 1, end: int32(len(t.sites))}, bit(len(t.sites) > 0)
}

// next returns the sites of the next leaf, or nil at the end. Some of them may
// lie outside the box or beyond reach.
func (w *walk) next() []site {
	for w.depth > 0 {
		w.depth--
		if b := &w.stack[w.depth]; w.worthVisiting(b) {
			return w.descend(b.node, b.start, b.end)
		}
	}
	return nil
}

// batchLeaves is how many leaves are fetched at once: all of a usual view's.
const batchLeaves = 16

// nextBatch appends the next leaves, and has them fetched.
func (w *walk) nextBatch(leaves [][]site) [][]site {
	for len(leaves) < cap(leaves) {
		leaf := w.next()
		if leaf == nil {
			break
		}
		prefetch.Slice(leaf)
		leaves = append(leaves, leaf)
	}
	return leaves
}

func (w *walk) worthVisiting(b *branch) bool {
	if w.reach != everywhere && b.degrees > 0 && w.focus.gapAcross(b.axis, b.degrees) >= w.reach {
		return false
	}
	if b.end-b.start <= boundedSize {
		return true
	}
	n := &w.tree.bounds[b.node]
	return w.box.South <= float64(n.north) && float64(n.south) <= w.box.North &&
		w.box.meets(float64(n.west), float64(n.east)) && w.focus.gap(n) < w.reach
}

// descend follows the focus's side of each cut, and stacks the other side if
// the box reaches it. Which side that is cannot be predicted, so it is worked
// out with arithmetic rather than branches.
func (w *walk) descend(node, start, end int32) []site {
	cuts, depth := w.tree.cuts, w.depth
	for end-start > leafSize {
		a := cuts[node].axis()
		offset := w.at[a] - cuts[node].degrees()
		near := int32(^math.Float64bits(offset) >> 63)
		far, degrees := near^1, math.Abs(offset)-cutSlack

		half := (end - start) >> 1
		rest := end - start - half
		w.stack[depth] = branch{2*node + far, start + far*half, end - near*rest, a, degrees}
		depth += bit(degrees <= w.extent[a][far&1])
		node, start, end = 2*node+near, start+near*half, end-far*rest
	}
	w.depth = depth
	return w.tree.sites[start:end]
}

// within yields the sites in a box, in no useful order.
func (t *tree) within(box *Box) iter.Seq[*site] {
	return func(yield func(*site) bool) {
		var w walk
		w.start(t, box, &focus{position: box.midpoint()}, everywhere)
		for leaf := w.next(); leaf != nil; leaf = w.next() {
			for i := range leaf {
				if box.contains(leaf[i].position) && !yield(&leaf[i]) {
					return
				}
			}
		}
	}
}
