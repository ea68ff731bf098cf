package tariff

import "math"

// A focus is a position from which distances are measured.
type focus struct {
	position Position
	vector   vector
	cosLat   float64
}

func newFocus(p Position) focus {
	v := p.vector()
	return focus{p, v, math.Sqrt(v.x*v.x + v.y*v.y)}
}

// gap returns a squared chord that no site within n is nearer than. It is
// the haversine formula with each term at its least.
func (f *focus) gap(n *bounds) float64 {
	lat := outside(f.position.Lat, n.south, n.north)
	lon := outside(f.position.Lon, n.west, n.east)
	if around := 360 - (float64(n.east) - float64(n.west)) - lon; around < lon {
		lon = positive(around)
	}
	return arcChord2(lat*radian) + f.cosLat*float64(n.minCos)*arcChord2(lon*radian)
}

func outside(x float64, low, high float32) float64 {
	return positive(float64(low)-x) + positive(x-float64(high))
}

// positive is max(x, 0) without a branch to mispredict.
func positive(x float64) float64 { return (x + math.Abs(x)) / 2 }

// arcChord2 is at most the squared chord of an arc, and close for short ones.
func arcChord2(arc float64) float64 { return arc * arc * (1 - arc*arc*(1.0/12)) }

// gapAcross returns a squared chord that no site is nearer than, if it lies at
// least so many degrees away along an axis.
func (f *focus) gapAcross(a axis, degrees float64) float64 {
	if a == latitude {
		return arcChord2(degrees * radian)
	}
	if around := 180 - math.Abs(f.position.Lon); around < degrees {
		degrees = around
	}
	// The nearest point of a meridian is cos(lat) sin(arc) away.
	return f.cosLat * f.cosLat * arcChord2(2*degrees*radian) / 4
}

// bit is 1 for true, and compiles to no branch.
func bit(b bool) int32 {
	if b {
		return 1
	}
	return 0
}
