package bookrows

import (
	"iter"
	"math/bits"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// The routes that leave an area are stored a row each, unless they are many: 64 million
// rows would take minutes to write, and as long for every replica to read. Then they
// are one row of a matrix, with a cell for each of the provider's areas.

type plan struct{ provider, tariff string }

// A route is a row of routes.
type route struct {
	plan
	from, to string
	tariff.Leg
}

// A matrixRow is the routes from one area.
type matrixRow struct {
	plan
	from  string
	width int    // bytes a cell
	cells []byte // by the area's number, low byte first; 0 is no route
}

// An area names a column of its provider's matrices.
type area struct {
	provider string
	number   tariff.Area
	name     string
}

// A cellLeg is what a cell of a tariff's matrix means, or one of several with dates.
type cellLeg struct {
	plan
	cell tariff.Cell
	tariff.Leg
}

// maxListed is the most routes from an area that are always stored a row each.
const maxListed = 100

func isDense(m tariff.Matrix, from tariff.Area) bool {
	left := max(maxListed, m.Areas()/64)
	for range m.From(from) {
		if left--; left < 0 {
			return true
		}
	}
	return false
}

// origins yields the tariffs and areas whose routes are dense, or those whose are not.
func origins(book *tariff.Book, dense bool) iter.Seq2[tariff.Matrix, tariff.Area] {
	return func(yield func(tariff.Matrix, tariff.Area) bool) {
		for m := range book.Matrices() {
			for from := range m.Areas() {
				if isDense(m, from) == dense && !yield(m, from) {
					return
				}
			}
		}
	}
}

func denseMatrices(book *tariff.Book) (matrices []tariff.Matrix) {
	for m := range origins(book, true) {
		if len(matrices) == 0 || matrices[len(matrices)-1] != m {
			matrices = append(matrices, m)
		}
	}
	return matrices
}

func routesOf(book *tariff.Book) iter.Seq[route] {
	return func(yield func(route) bool) {
		for m, from := range origins(book, false) {
			for to, cell := range m.From(from) {
				for leg := range m.Legs(cell) {
					if !yield(route{plan{m.Provider, m.Tariff}, m.AreaName(from), m.AreaName(to), leg}) {
						return
					}
				}
			}
		}
	}
}

func areasOf(book *tariff.Book) iter.Seq[area] {
	return func(yield func(area) bool) {
		matrices := denseMatrices(book)
		for i, m := range matrices {
			if i > 0 && matrices[i-1].Provider == m.Provider {
				continue
			}
			for number := range m.Areas() {
				if !yield(area{m.Provider, number, m.AreaName(number)}) {
					return
				}
			}
		}
	}
}

func legsOf(book *tariff.Book) iter.Seq[cellLeg] {
	return func(yield func(cellLeg) bool) {
		for _, m := range denseMatrices(book) {
			for cell := range m.LastCell() + 1 {
				for leg := range m.Legs(cell) {
					if !yield(cellLeg{plan{m.Provider, m.Tariff}, cell, leg}) {
						return
					}
				}
			}
		}
	}
}

func matrixRowsOf(book *tariff.Book) iter.Seq[matrixRow] {
	return func(yield func(matrixRow) bool) {
		var cells []byte
		for m, from := range origins(book, true) {
			width := (bits.Len32(uint32(m.LastCell())) + 7) / 8
			cells = append(cells[:0], make([]byte, width*int(m.Areas()))...)
			for to, cell := range m.From(from) {
				for i := range width {
					cells[int(to)*width+i] = byte(cell >> (8 * i))
				}
			}
			if !yield(matrixRow{plan{m.Provider, m.Tariff}, m.AreaName(from), width, cells}) {
				return
			}
		}
	}
}

// A matrix turns a tariff's stored numbers into the builder's.
type matrix struct {
	routes *tariff.Routes
	areas  []tariff.Area
	cells  []tariff.Cell
}

// matrix returns nil after a fault.
func (l *Loader) matrix(p plan) *matrix {
	if l.matrices[p] == nil {
		if routes := l.builder.Routes(l.place, p.provider, p.tariff); routes != nil {
			l.matrices[p] = &matrix{routes: routes, cells: []tariff.Cell{0}}
		}
	}
	return l.matrices[p]
}

func (l *Loader) addRoute(x *route) {
	if m := l.matrix(x.plan); m != nil {
		r, at := m.routes, l.place
		r.Add(at, r.Area(at, x.from), []tariff.Area{r.Area(at, x.to)}, []tariff.Cell{r.Cell(at, x.Leg)})
	}
}

func (l *Loader) addArea(a *area) {
	if int(a.number) != len(l.areas[a.provider]) {
		l.row.failf("area %d of %q is out of turn", a.number, a.provider)
	}
	l.areas[a.provider] = append(l.areas[a.provider], a.name)
}

func (l *Loader) addLeg(x *cellLeg) {
	m := l.matrix(x.plan)
	if m == nil {
		return
	}
	if int(x.cell) == len(m.cells) {
		m.cells = append(m.cells, 0)
	}
	if x.cell == 0 || int(x.cell) != len(m.cells)-1 {
		l.row.failf("cell %d is out of turn", x.cell)
		return
	}
	m.cells[x.cell] = m.routes.Join(l.place, m.cells[x.cell], x.Leg)
}

func (l *Loader) addMatrixRow(x *matrixRow) {
	m := l.matrix(x.plan)
	if m == nil {
		return
	}
	for _, name := range l.areas[x.provider][len(m.areas):] {
		m.areas = append(m.areas, m.routes.Area(l.place, name))
	}
	if x.width < 1 || x.width > 4 || len(x.cells) != x.width*len(m.areas) {
		l.row.failf("%d bytes are not %d cells of %d", len(x.cells), len(m.areas), x.width)
		return
	}
	l.cells = l.cells[:0]
	for rest := x.cells; len(rest) > 0; rest = rest[x.width:] {
		stored := uint64(rest[0])
		for i := 1; i < x.width; i++ {
			stored |= uint64(rest[i]) << (8 * i)
		}
		if stored >= uint64(len(m.cells)) {
			l.row.failf("cell %d is not in legs", stored)
			return
		}
		l.cells = append(l.cells, m.cells[stored])
	}
	m.routes.Add(l.place, m.routes.Area(l.place, x.from), m.areas, l.cells)
}
