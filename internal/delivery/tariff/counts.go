package tariff

import (
	"fmt"
	"iter"
	"maps"
)

// Counts are the rows of each table. A cell of a matrix or a grid is a row.
type Counts struct {
	Points  int `json:"points"`
	Tariffs int `json:"tariffs"`
	Routes  int `json:"routes"`
	Rates   int `json:"rates"`
	Fees    int `json:"fees"`
}

// All yields each table's name and count.
func (c Counts) All() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		_ = yield("points", c.Points) && yield("tariffs", c.Tariffs) && yield("routes", c.Routes) &&
			yield("rates", c.Rates) && yield("fees", c.Fees)
	}
}

// Losses describes the tables that have lost over a tenth of their rows.
func (c Counts) Losses(old Counts) (losses []string) {
	before := maps.Collect(old.All())
	for table, rows := range c.All() {
		if lost := before[table] - rows; lost*10 > before[table] {
			losses = append(losses, fmt.Sprintf("%s from %d to %d", table, before[table], rows))
		}
	}
	return losses
}
