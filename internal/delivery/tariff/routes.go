package tariff

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/prefetch"
)

// An Area is the number of an area among those of its provider.
type Area int32

// anyArea is "*" in a route, and the area of a point that has none: such a
// point then finds only the routes written for "*".
const anyArea Area = 0

// A Cell is the number of a timeline among those of its tariff. The zero Cell
// says nothing about its two areas.
type Cell uint32

// A timeline is all that the routes table says about two areas: legs in order
// of time, which never overlap. Most have one leg, shared by many cells.
type timeline []leg

type leg struct {
	Leg
	zone *zone // nil if closed
}

func (t timeline) at(when Instant) *leg {
	for i := range t {
		if t[i].Period.covers(when) {
			return &t[i]
		}
	}
	return nil
}

// A routeRow holds the cells of the routes from one area. A row with few of
// them lists them; a fuller one packs a cell for every area into as few bits
// as its greatest needs. 4,000 areas and 60 legs make 3 kB.
type routeRow struct {
	packed []byte // ends in spare bytes, so that any cell can be read as a word
	width  uint32 // bits a cell; 0 if the row is a list
	areas  uint32 // cells in packed
	listed []listedCell
}

type listedCell struct {
	to   Area
	cell Cell
}

func (r *routeRow) get(to Area) Cell {
	if r.width != 0 {
		return r.getPacked(to)
	}
	if i, ok := r.search(to); ok {
		return r.listed[i].cell
	}
	return 0
}

// getPacked is small enough to inline. It finds nothing in a listed row.
func (r *routeRow) getPacked(to Area) Cell {
	if uint32(to) >= r.areas {
		return 0
	}
	bit := uint32(to) * r.width
	return Cell(binary.LittleEndian.Uint64(r.packed[bit/8:]) >> (bit % 8) & (1<<(r.width&63) - 1))
}

func (r *routeRow) announce(to Area) {
	if uint32(to) < r.areas {
		prefetch.Value(&r.packed[uint32(to)*r.width/8])
	}
}

func (r *routeRow) search(to Area) (int, bool) {
	return slices.BinarySearchFunc(r.listed, to, func(c listedCell, to Area) int { return cmp.Compare(c.to, to) })
}

// all yields the cells that are not zero.
func (r *routeRow) all() iter.Seq2[Area, Cell] {
	return func(yield func(Area, Cell) bool) {
		for to := range Area(r.areas) {
			if cell := r.get(to); cell != 0 && !yield(to, cell) {
				return
			}
		}
		for _, c := range r.listed {
			if !yield(c.to, c.cell) {
				return
			}
		}
	}
}

// reserve readies the row for n more cells, packing it if that takes less
// memory than listing them. No area or cell is yet beyond the two given.
func (r *routeRow) reserve(n int, lastArea Area, lastCell Cell) {
	const listedBits = 64
	if r.width == 0 && (len(r.listed)+n)*listedBits > int(lastArea)*bits.Len32(uint32(lastCell)) {
		r.repack(uint32(lastArea)+1, lastCell)
	}
}

func (r *routeRow) set(to Area, cell Cell) {
	if r.width == 0 {
		if i, ok := r.search(to); ok {
			r.listed[i].cell = cell
		} else {
			r.listed = slices.Insert(r.listed, i, listedCell{to, cell})
		}
		return
	}
	if uint32(to) >= r.areas {
		r.repack(uint32(to+to/4)+1, cell)
	} else if uint64(cell)>>r.width != 0 {
		r.repack(r.areas, cell)
	}
	bit := uint32(to) * r.width
	word := binary.LittleEndian.Uint64(r.packed[bit/8:])
	word &^= (1<<(r.width&63) - 1) << (bit % 8)
	binary.LittleEndian.PutUint64(r.packed[bit/8:], word|uint64(cell)<<(bit%8))
}

func (r *routeRow) repack(areas uint32, widest Cell) {
	old := *r
	width := max(old.width, uint32(bits.Len32(uint32(widest))), 1)
	*r = routeRow{packed: make([]byte, areas*width/8+8), width: width, areas: areas}
	for to, cell := range old.all() {
		r.set(to, cell)
	}
}
