package main

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// Both queries take each provider's nearest sender, and join it to receive. They
// leave prices, order and JSON to the Go server, where those cost less.
//
//	$1-$3    the seller, as a unit vector     $8-$11   the buyer's box, in millionths
//	$4, $5   the seller's lon and lat         $12-$17  the parcel, rounded up to whole units
//	$6, $7   degrees of each to a kilometre
const (
	fits   = `max_kg >= $12::int2 and max_value >= $13::int2 and max_length >= $14::int2 and max_width >= $15::int2 and max_height >= $16::int2 and max_sum >= $17::int2`
	chord2 = `(x - $1) * (x - $1) + (y - $2) * (y - $2) + (z - $3) * (z - $3)`

	joinReceive = `
		select s.provider, s.id, s.chord2, r.id, r.lon, r.lat, r.leg1, r.leg2
		from (%s) s
		join receive r on r.origin = s.origin
		where r.lon between $8::int4 and $10::int4 and r.lat between $9::int4 and $11::int4 and ` + fits

	radiusKM      = 50
	earthRadiusKM = 6371.0088
)

// sendersWithin is the condition for those that take the parcel, within a distance.
func sendersWithin(km float64) string {
	chord := 2 * math.Sin(km/earthRadiusKM/2)
	return fmt.Sprintf(`lon between $4::float8 - $6::float8 * %[1]g and $4 + $6 * %[1]g and lat between $5::float8 - $7::float8 * %[1]g and $5 + $7 * %[1]g
		and active_from <= now() and active_until >= now() and %s and %s <= %g`, km, fits, chord2, chord*chord)
}

// A query is one way to ask.
type query struct{ name, sql string }

var (
	best    = query{"widening circles", widening(1, 8, radiusKM)}
	usual   = query{"`DISTINCT ON`", distinctOn()}
	queries = []query{best, usual}
)

// distinctOn is the usual query. It sorts every sender within the radius, and in a
// large town they are thousands.
func distinctOn() string {
	return fmt.Sprintf(joinReceive, `select distinct on (provider) provider, id, origin, `+chord2+` as chord2 from send where `+
		sendersWithin(radiusKM)+` order by provider, chord2, id`)
}

// widening looks farther only for a provider that has no sender nearer.
func widening(kms ...float64) string {
	var circles []string
	for _, km := range kms {
		circles = append(circles, `(select id, origin, `+chord2+` as chord2 from send where provider = p.provider and `+sendersWithin(km)+` order by chord2, id limit 1)`)
	}
	return fmt.Sprintf(joinReceive, `select p.provider, n.* from unnest('{0,1,2}'::int2[]) p (provider), lateral (`+strings.Join(circles, " union all ")+` limit 1) n`)
}

// A request is the parameters that the tape uses.
type request struct {
	from         tariff.Position
	box          tariff.Box
	grams, cents int64
	sides        [3]int64 // in centimetres, longest first
}

func parseRequest(values url.Values) (r request, err error) {
	numbers := func(name, separator string, into ...*float64) {
		for i, part := range strings.SplitN(values.Get(name), separator, len(into)) {
			if part != "" && err == nil {
				*into[i], err = strconv.ParseFloat(part, 64)
			}
		}
	}
	kg, value, sides := 0.0, 0.0, [3]float64{30, 20, 10}
	numbers("from_lat", ",", &r.from.Lat)
	numbers("from_lon", ",", &r.from.Lon)
	numbers("bbox", ",", &r.box.West, &r.box.South, &r.box.East, &r.box.North)
	numbers("weight_kg", ",", &kg)
	numbers("value", ",", &value)
	numbers("size_cm", "x", &sides[0], &sides[1], &sides[2])
	slices.Sort(sides[:])
	r.grams, r.cents = int64(math.Round(kg*1000)), int64(math.Round(value*100))
	r.sides = [3]int64{int64(sides[2]), int64(sides[1]), int64(sides[0])}
	return r, err
}

func (r *request) arguments() []any {
	const margin = 1.01 // the box is round the circle, whose widest part is not at its middle
	x, y, z := unitVector(r.from)
	degrees := margin * 180 / math.Pi / earthRadiusKM
	return []any{
		x, y, z, r.from.Lon, r.from.Lat, degrees / math.Cos(r.from.Lat*math.Pi/180), degrees,
		millionths(r.box.West), millionths(r.box.South), millionths(r.box.East), millionths(r.box.North),
		int16((r.grams + 999) / 1000), int16(min((r.cents+99)/100, math.MaxInt16)),
		int16(r.sides[0]), int16(r.sides[1]), int16(r.sides[2]), int16(r.sides[0] + r.sides[1] + r.sides[2]),
	}
}

func (r *request) parcel() tariff.Parcel {
	side := func(i int) tariff.Length { return tariff.Length(r.sides[i]) * tariff.Centimetre }
	return tariff.Parcel{Weight: tariff.Weight(r.grams) * tariff.Gram, Size: tariff.NewSize(side(0), side(1), side(2)), Value: tariff.Money(r.cents)}
}
