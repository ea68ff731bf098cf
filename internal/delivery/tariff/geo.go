package tariff

import (
	"math"
	"strconv"
)

const (
	earthRadius = 6_371_008.8 // metres, the mean
	radian      = math.Pi / 180
)

// A Position is a place on Earth, in degrees.
type Position struct{ Lat, Lon float64 }

func formatDegrees(d float64) string { return strconv.FormatFloat(d, 'f', -1, 64) }

// A Box is a part of the map, edges included. It crosses the antimeridian if
// West is greater than East.
type Box struct{ West, South, East, North float64 }

// World is the box that holds every point.
var World = Box{-180, -90, 180, 90}

func (b *Box) contains(p Position) bool {
	return b.South <= p.Lat && p.Lat <= b.North && b.meets(p.Lon, p.Lon)
}

// mask has a bit set for each site of a leaf that the box contains. It takes no
// branch on a site: a point is outside an edge if its offset from it is negative.
func (b *Box) mask(leaf []site) (inside uint32) {
	west, south, east, north := b.West, b.South, b.East+0, b.North+0 // -0 + 0 is 0
	crossing := -uint64(bit(west > east))                            // then it must be outside both
	for i := range leaf {
		p := leaf[i].position
		w, e := math.Float64bits(p.Lon-west), math.Float64bits(east-p.Lon)
		outside := math.Float64bits(p.Lat-south) | math.Float64bits(north-p.Lat) | w&e | (w|e)&^crossing
		inside |= uint32(^outside>>63) << (i & 31)
	}
	return inside
}

// meets reports whether the box has any longitude from west to east.
func (b *Box) meets(west, east float64) bool {
	if b.West > b.East {
		return b.West <= east || west <= b.East
	}
	return b.West <= east && west <= b.East
}

func (b *Box) midpoint() Position {
	lon := (b.West + b.East) / 2
	if b.West > b.East {
		lon -= math.Copysign(180, lon)
	}
	return Position{(b.South + b.North) / 2, lon}
}

// A vector points from the centre of the unit sphere to a position. The
// straight line between two of them, their chord, orders positions as the
// great circle does, and takes no trigonometry.
type vector struct{ x, y, z float64 }

func (p Position) vector() vector {
	sinLat, cosLat := math.Sincos(p.Lat * radian)
	sinLon, cosLon := math.Sincos(p.Lon * radian)
	return vector{cosLat * cosLon, cosLat * sinLon, sinLat}
}

// chord2 returns the square of the chord to w.
func (v *vector) chord2(w *vector) float64 {
	x, y, z := v.x-w.x, v.y-w.y, v.z-w.z
	return x*x + y*y + z*z
}

// metres returns the great-circle distance to w.
func (v *vector) metres(w *vector) int {
	return int(math.Round(2 * earthRadius * math.Asin(min(math.Sqrt(v.chord2(w))/2, 1))))
}

// A nearness orders points by distance, then by provider and id, in one
// comparison. Its high bits are the chord, in steps of about 0.02 mm; that is
// far above rounding error, so points that lie equally far away do tie. Its
// low bits are the point's rank.
type nearness uint64

const (
	rankBits   = 24
	chordSteps = 1 << 38
)

func newNearness(chord2 float64, rank int32) nearness {
	return nearness(int64(math.Sqrt(chord2)*chordSteps+0.5))<<rankBits | nearness(rank)
}

// within returns the last nearness that is no more than metres away.
func within(metres float64) nearness {
	chord := 2 * math.Sin(min(metres/earthRadius, math.Pi)/2)
	return newNearness(chord*chord, 1<<rankBits-1)
}

// reach returns a squared chord beyond which nothing comes before n.
func (n nearness) reach() float64 {
	chord := float64(int64(n>>rankBits)+2) / chordSteps
	return chord * chord
}
