package sample

import (
	"bufio"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

const kmPerDegree = 111.2

// A Country is towns, their areas, and the points in them.
type Country struct {
	spec   Spec
	towns  []town // largest first
	areas  []area
	points []point
}

type town struct {
	name   string
	centre tariff.Position
	km     float64 // how far its points spread
}

type area struct {
	name   string
	town   int
	centre tariff.Position
	remote bool
}

type point struct {
	position tariff.Position
	area     int
}

// New lays a country out. As with real ones, the town of rank n has about 1/n
// of the largest's points, and they thin out from its centre.
func New(spec Spec) *Country {
	c, r := &Country{spec: spec}, spec.random(1)
	points, areas := share(spec.Points, spec.Towns), share(spec.Areas, spec.Towns)
	for i := range spec.Towns {
		land := spec.Land
		t := town{
			name:   townName(i),
			centre: tariff.Position{Lat: land.South + r.Float64()*(land.North-land.South), Lon: land.West + r.Float64()*(land.East-land.West)},
			km:     0.4 + 0.15*math.Sqrt(float64(points[i])),
		}
		c.towns = append(c.towns, t)
		first := len(c.areas)
		for district := range areas[i] {
			a := area{t.name, i, scatter(r, t.centre, t.km), points[i] < 8 && r.IntN(4) == 0}
			if areas[i] > 1 {
				a.name = fmt.Sprintf("%s %d", t.name, district+1)
			}
			c.areas = append(c.areas, a)
		}
		for n := range points[i] {
			at := scatter(r, t.centre, t.km)
			if n < areas[i] { // leave no area empty
				at = c.areas[first+n].centre
			}
			c.points = append(c.points, point{at, first + nearest(c.areas[first:], at)})
		}
	}
	return c
}

// Capital returns the centre of the largest town.
func (c *Country) Capital() tariff.Position { return c.towns[0].centre }

// share gives each of n parts one, and the rest of total by Zipf's law.
func share(total, n int) []int {
	var harmonic float64
	for rank := 1; rank <= n; rank++ {
		harmonic += 1 / float64(rank)
	}
	parts, given, due := make([]int, n), 0, 0.0
	for i := range parts {
		due += float64(total-n) / harmonic / float64(i+1)
		extra := int(math.Round(due)) - given
		parts[i], given = 1+extra, given+extra
	}
	return parts
}

func townName(i int) string {
	starts := strings.Fields("Al Bel Cor Dun El Fen Gar Hol Is Jor Kel Lin Mar Nor Os Pel Ros Sal Tor Vel")
	middles := []string{"", "a", "en", "i", "ol", "er", "un", "es", "ar", "ov"}
	ends := strings.Fields("by ford holm vik stad mere port dale burg haven wick field ness")
	n := len(starts) * len(ends) // which share no factor, so no pair repeats within n
	name := starts[i%len(starts)] + middles[i/n%len(middles)] + ends[i%len(ends)]
	if round := i / (n * len(middles)); round > 0 {
		name = fmt.Sprintf("%s-%d", name, round+1)
	}
	return name
}

func scatter(r *rand.Rand, centre tariff.Position, km float64) tariff.Position {
	return offset(centre, r.NormFloat64()*km, r.NormFloat64()*km)
}

func offset(p tariff.Position, northKM, eastKM float64) tariff.Position {
	return tariff.Position{Lat: p.Lat + northKM/kmPerDegree, Lon: p.Lon + eastKM/kmPerDegree/math.Cos(p.Lat*math.Pi/180)}
}

// distanceKM is rough, which is enough to draw zones by.
func distanceKM(p, q tariff.Position) float64 {
	const cosLat = 0.6
	north, east := p.Lat-q.Lat, (p.Lon-q.Lon)*cosLat
	return kmPerDegree * math.Sqrt(north*north+east*east)
}

func nearest(areas []area, to tariff.Position) (best int) {
	for i := range areas {
		if distanceKM(areas[i].centre, to) < distanceKM(areas[best].centre, to) {
			best = i
		}
	}
	return best
}

func (c *Country) writePoints(w *bufio.Writer) {
	// Each is a provider, a type, and the limits in the header below.
	kinds := [][3]string{
		{"kite", "locker", "20,,60,36,36,"}, {"kite", "locker", "20,,60,36,36,"}, {"kite", "locker", "15,,60,36,19,"},
		{"kite", "office", "30,,,,,250"}, {"kite", "office", "30,,,,,250"},
		{"heron", "office", "50,,175,,,"}, {"heron", "office", "50,,175,,,"}, {"heron", "shop", "20,1000,100,,,"},
		{"lark", "locker", "25,,64,38,41,"}, {"lark", "shop", "10,500,,,,150"},
	}
	r := c.spec.random(2)
	serials := map[string]int{}
	fmt.Fprintln(w, "provider,id,lat,lon,area,name,address,type,sends,"+
		"max_weight_kg,max_value,max_length_cm,max_width_cm,max_height_cm,max_sum_cm,hours")
	for _, p := range c.points {
		kind, a := pick(r, kinds...), c.areas[p.area]
		serials[kind[0]]++
		street := pick(r, "Mill", "Station", "Market", "Harbour", "Birch", "School", "Quarry", "Orchard", "Bridge", "Tower")
		hours := "00-24"
		if kind[1] != "locker" {
			hours = pick(r, "08-20", "09-18", "10-22")
		}
		fmt.Fprintf(w, "%s,%05d,%.6f,%.6f,%s,%s %s,\"%d %s Street, %s\",%s,%s,%s,%s\n",
			kind[0], serials[kind[0]], p.position.Lat, p.position.Lon, a.name, street, kind[1],
			1+r.IntN(120), street, c.towns[a.town].name, kind[1], pick(r, "yes", "yes", "yes", "no"), kind[2], hours)
	}
}
