package sample

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

const (
	// TapeLength is enough requests that no cache holds their answers.
	TapeLength = 150_000
	meanPoints = 75
)

// A visit is a buyer opening the map on a listing.
type visit struct {
	seller, buyer tariff.Position
	zoom          float64 // the map's height, against the usual one
	grams         int
	sides         [3]int // in centimetres; zeros for none
	cents         int
}

// Both people live where the points are.
func (c *Country) newVisit(r *rand.Rand) visit {
	v := visit{
		seller: scatter(r, pick(r, c.points...).position, 0.5),
		buyer:  scatter(r, pick(r, c.points...).position, 0.3),
		zoom:   pick(r, 0.5, 1, 1, 2),
		grams:  min(50+int(1200*math.Exp(r.NormFloat64())), 30_000),
	}
	if r.IntN(2) == 0 {
		v.sides = [3]int{10 + r.IntN(55), 8 + r.IntN(30), 2 + r.IntN(25)}
	}
	if r.IntN(4) > 0 {
		v.cents = 100 + int(4000*math.Exp(r.NormFloat64()))
	}
	return v
}

func (v *visit) box(km float64) tariff.Box {
	height, width := km*v.zoom, 1.5*km*v.zoom
	southWest, northEast := offset(v.buyer, -height/2, -width/2), offset(v.buyer, height/2, width/2)
	return tariff.Box{West: southWest.Lon, South: southWest.Lat, East: northEast.Lon, North: northEast.Lat}
}

func (v *visit) path(km float64) string {
	box := v.box(km)
	path := fmt.Sprintf("/v1/delivery/quotes?from_lat=%.5f&from_lon=%.5f&bbox=%.5f,%.5f,%.5f,%.5f&weight_kg=%g",
		v.seller.Lat, v.seller.Lon, box.West, box.South, box.East, box.North, float64(v.grams)/1000)
	if v.sides[0] > 0 {
		path += fmt.Sprintf("&size_cm=%dx%dx%d", v.sides[0], v.sides[1], v.sides[2])
	}
	if v.cents > 0 {
		path += "&value=" + euros(v.cents)
	}
	return path
}

func (v *visit) shipment() *tariff.Shipment {
	sides := v.sides
	if sides[0] == 0 {
		sides = [3]int{30, 20, 10}
	}
	const cm = tariff.Centimetre
	size := tariff.NewSize(tariff.Length(sides[0])*cm, tariff.Length(sides[1])*cm, tariff.Length(sides[2])*cm)
	return &tariff.Shipment{
		From: v.seller, Radius: 50_000,
		Parcel: tariff.Parcel{Weight: tariff.Weight(v.grams) * tariff.Gram, Size: size, Value: tariff.Money(v.cents)},
	}
}

// WriteTape writes distinct request paths into dir, one a line. book is the
// country's own: it serves to size the maps, for a mean of about 75 points.
func (c *Country) WriteTape(dir string, book *tariff.Book) error {
	km, r := c.mapHeight(book), c.spec.random(4)
	return writeFile(filepath.Join(dir, TapeFile), func(w *bufio.Writer) {
		for seen := map[string]bool{}; len(seen) < TapeLength; {
			if path := new(c.newVisit(r)).path(km); !seen[path] {
				seen[path] = true
				fmt.Fprintln(w, path)
			}
		}
	})
}

// mapHeight finds it by halving the interval, on the tape's first visits.
func (c *Country) mapHeight(book *tariff.Book) (km float64) {
	const visits, limit = 10_000, 1000
	var result tariff.Result
	low, high := 0.5, 100.0
	for range 10 {
		km = math.Sqrt(low * high)
		points, r := 0, c.spec.random(4)
		for range visits {
			v := c.newVisit(r)
			book.Quote(v.shipment(), &tariff.View{Box: v.box(km)}, limit, &result)
			points += len(result.Quotes)
		}
		if points < meanPoints*visits {
			low = km
		} else {
			high = km
		}
	}
	return km
}

// Example returns a request path whose answer is a few points: from the largest
// town to the middle of the next.
func (c *Country) Example() string {
	v := visit{seller: c.Capital(), buyer: c.towns[1].centre, zoom: 1, grams: 1500}
	return v.path(2*c.towns[1].km) + "&limit=5"
}
