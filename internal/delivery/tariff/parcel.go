package tariff

import (
	"fmt"
	"math"
)

// MaxSide is the longest side that a parcel may have.
const MaxSide = 100 * Metre

// A Size is the three sides of a parcel, longest first.
type Size struct{ length, width, height Length }

// NewSize sorts three sides, each of which is at most [MaxSide].
func NewSize(a, b, c Length) Size {
	return Size{max(a, b, c), max(min(a, b), min(max(a, b), c)), min(a, b, c)}
}

// String gives centimetres, such as "30x20x10".
func (s Size) String() string {
	return fmt.Sprintf("%vx%vx%v", s.length, s.width, s.height)
}

func (s Size) volume() wide {
	return multiply(uint64(s.length), uint64(s.width)).times(uint64(s.height))
}

func (s Size) over(v Volume) bool { return Volume(s.volume().saturate()) > v }

// A Parcel is what is sent.
type Parcel struct {
	Weight Weight
	Size   Size
	Value  Money
}

// Limits say which parcels a point or a tariff takes. Each includes its edge.
// Start from [NoLimits]: a zero limit lets nothing through.
type Limits struct {
	MinWeight, MaxWeight               Weight
	MaxValue                           Money
	MaxLength, MaxWidth, MaxHeight     Length
	MaxSum, MaxGirth, MaxLongPlusShort Length
}

const unlimited = math.MaxInt64

// NoLimits takes every parcel.
var NoLimits = Limits{0, unlimited, unlimited, unlimited, unlimited, unlimited, unlimited, unlimited, unlimited}

// sorted orders the side limits as a parcel's sides are, if all are given.
func (l Limits) sorted() Limits {
	if max(l.MaxLength, l.MaxWidth, l.MaxHeight) != unlimited {
		s := NewSize(l.MaxLength, l.MaxWidth, l.MaxHeight)
		l.MaxLength, l.MaxWidth, l.MaxHeight = s.length, s.width, s.height
	}
	return l
}

// tightest returns the narrowest limits that let the parcel through: its own
// measure for each.
func (p *Parcel) tightest() Limits {
	l, w, h := p.Size.length, p.Size.width, p.Size.height
	return Limits{p.Weight, p.Weight, p.Value, l, w, h, l + w + h, l + 2*w + 2*h, l + h}
}

// breach names the first limit that the measures of a parcel break, or "".
func (l *Limits) breach(m *Limits) string {
	switch {
	case m.MinWeight < l.MinWeight:
		return "min_weight_kg"
	case m.MaxWeight > l.MaxWeight:
		return "max_weight_kg"
	case m.MaxValue > l.MaxValue:
		return "max_value"
	case m.MaxLength > l.MaxLength:
		return "max_length_cm"
	case m.MaxWidth > l.MaxWidth:
		return "max_width_cm"
	case m.MaxHeight > l.MaxHeight:
		return "max_height_cm"
	case m.MaxSum > l.MaxSum:
		return "max_sum_cm"
	case m.MaxGirth > l.MaxGirth:
		return "max_girth_cm"
	case m.MaxLongPlusShort > l.MaxLongPlusShort:
		return "max_long_plus_short_cm"
	}
	return ""
}

// Fields lists the limits that are set, under their column names.
func (l *Limits) Fields(c Currency) Fields {
	var f Fields
	f.addIf(l.MinWeight != 0, "min_weight_kg", l.MinWeight)
	f.addIf(l.MaxWeight != unlimited, "max_weight_kg", l.MaxWeight)
	f.addIf(l.MaxValue != unlimited, "max_value", c.Format(l.MaxValue))
	f.addIf(l.MaxLength != unlimited, "max_length_cm", l.MaxLength)
	f.addIf(l.MaxWidth != unlimited, "max_width_cm", l.MaxWidth)
	f.addIf(l.MaxHeight != unlimited, "max_height_cm", l.MaxHeight)
	f.addIf(l.MaxSum != unlimited, "max_sum_cm", l.MaxSum)
	f.addIf(l.MaxGirth != unlimited, "max_girth_cm", l.MaxGirth)
	f.addIf(l.MaxLongPlusShort != unlimited, "max_long_plus_short_cm", l.MaxLongPlusShort)
	return f
}
