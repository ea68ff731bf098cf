package sample

import "github.com/evenkeel-go/evenkeel/internal/delivery/tariff"

// A Town is a place where a made-up buyer or seller may live.
type Town struct {
	Name   string
	Centre tariff.Position
	Box    tariff.Box // holds most of its points
}

// Towns returns them all, largest first.
func (c *Country) Towns() []Town {
	towns := make([]Town, len(c.towns))
	for i, t := range c.towns {
		low, high := offset(t.centre, -2.5*t.km, -2.5*t.km), offset(t.centre, 2.5*t.km, 2.5*t.km)
		towns[i] = Town{t.name, t.centre, tariff.Box{West: low.Lon, South: low.Lat, East: high.Lon, North: high.Lat}}
	}
	return towns
}
