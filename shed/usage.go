package shed

import (
	"math"
	"time"
)

// usage is the slot time that each client has had of late, in seconds. It is a
// count-min sketch, so any number of clients fit in 16 KiB, and one is mistaken
// for a heavy client only if it shares both of its cells with such.
type usage struct {
	cells *[2][usageCells]float32 // made when a request first waits
	faded time.Duration           // when
}

const usageCells = 2048

func (u *usage) of(client uint64) float32 {
	a, b := u.cellsOf(client)
	return min(*a, *b)
}

// charge takes a negative time for a refund.
func (u *usage) charge(client uint64, d time.Duration) {
	a, b := u.cellsOf(client)
	*a = max(0, *a+float32(d.Seconds()))
	*b = max(0, *b+float32(d.Seconds()))
}

func (u *usage) cellsOf(client uint64) (a, b *float32) {
	if u.cells == nil {
		u.cells = new([2][usageCells]float32)
	}
	return &u.cells[0][client%usageCells], &u.cells[1][client>>32%usageCells]
}

// fade halves all usage for each half-life gone by, and returns the factor.
func (u *usage) fade(now, halfLife time.Duration) float32 {
	halvings := (now - u.faded) / halfLife
	if halvings == 0 || u.cells == nil {
		return 1
	}
	u.faded = now
	factor := float32(math.Exp2(-float64(halvings)))
	for row := range u.cells {
		for i := range u.cells[row] {
			u.cells[row][i] *= factor
		}
	}
	return factor
}
