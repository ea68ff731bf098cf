package report

import (
	"math"
	"slices"
)

// An Axis runs from zero to a round number above its values.
type Axis struct {
	Format func(float64) string // [Number] by default
	Max    float64              // if set, it ends exactly here, and what lies beyond is left out
	Ticks  []float64            // round numbers by default
	// Wide allows it to go by powers of ten, if its values are far enough apart to need that.
	Wide bool
}

// A scale is an axis fitted to its values.
type scale struct {
	Axis
	min float64 // above zero if it is logarithmic
}

type tick struct {
	Text string
	At   float64
}

func (a Axis) fit(values []float64) scale {
	const farApart, mostTicks = 100, 6
	s := scale{Axis: a}
	if s.Format == nil {
		s.Format = Number
	}
	values = slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return v <= 0 || !finite(v) })
	if len(values) == 0 {
		values = []float64{1}
	}
	low, high := slices.Min(values), slices.Max(values)
	if a.Wide && high >= farApart*low {
		first, last := int(math.Floor(math.Log10(low))), int(math.Ceil(math.Log10(high)))
		s.min, s.Max, s.Ticks = math.Pow10(first), math.Pow10(last), nil
		for power := first; power <= last; power += 1 + (last-first)/(mostTicks+1) {
			s.Ticks = append(s.Ticks, math.Pow10(power))
		}
		return s
	}
	if a.Max > 0 {
		high = a.Max
	}
	step := roundUp(high / (mostTicks - 1))
	if a.Max <= 0 {
		s.Max = math.Ceil(high/step) * step
	}
	for i := 0.0; a.Ticks == nil && i < mostTicks && s.holds(i*step); i++ {
		s.Ticks = append(s.Ticks, i*step)
	}
	return s
}

// roundUp returns 1, 2 or 5 times a power of ten.
func roundUp(v float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(v)))
	for _, factor := range []float64{1, 2, 5} {
		if v <= factor*power {
			return factor * power
		}
	}
	return 10 * power
}

func (s scale) holds(v float64) bool { return v >= 0 && v <= s.Max*(1+1e-9) }

// place returns how far along a value lies, from 0 to 100.
func (s scale) place(v float64) float64 {
	part := v / s.Max
	if s.min > 0 {
		part = math.Log(max(v, s.min)/s.min) / math.Log(s.Max/s.min)
	}
	return hundredths(100 * min(max(part, 0), 1))
}

func (s scale) ticks() (ticks []tick) {
	for _, v := range s.Ticks {
		ticks = append(ticks, tick{s.Format(v), s.place(v)})
	}
	return ticks
}
