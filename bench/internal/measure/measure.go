// Package measure is what the benchmarks share: interleaved rounds, the cost of
// a process, and a table of targets.
package measure

import (
	"fmt"
	"slices"
)

// A Series is one figure from each round.
type Series []float64

// Interleave measures each side once a round, in alternating order, so that a
// slow spell of the machine falls on all of them.
func Interleave(rounds int, sides ...func() (float64, error)) ([]Series, error) {
	series := make([]Series, len(sides))
	for round := range rounds {
		for i := range sides {
			if round%2 == 1 {
				i = len(sides) - 1 - i
			}
			figure, err := sides[i]()
			if err != nil {
				return nil, err
			}
			series[i] = append(series[i], figure)
		}
	}
	return series, nil
}

// Median returns the middle figure.
func (s Series) Median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[(len(s)-1)/2] + sorted[len(s)/2]) / 2
}

// Means returns the mean of each n figures in turn.
func (s Series) Means(n int) (means Series) {
	for chunk := range slices.Chunk(s, n) {
		var sum float64
		for _, figure := range chunk {
			sum += figure
		}
		means = append(means, sum/float64(len(chunk)))
	}
	return means
}

// Over divides each round's figure by the other's in the same round.
func (s Series) Over(other Series) Series {
	ratios := make(Series, len(s))
	for i := range s {
		ratios[i] = s[i] / other[i]
	}
	return ratios
}

// Format gives the median and, if the rounds differ, their range.
func (s Series) Format(unit string) string {
	text := digits(s.Median()) + unit
	if low, high := digits(slices.Min(s)), digits(slices.Max(s)); low != high {
		text += " (" + low + "–" + high + ")"
	}
	return text
}

// Against spells the medians behind a ratio.
func Against(ours, peer Series, unit string) string {
	return digits(ours.Median()) + unit + " against " + digits(peer.Median()) + unit
}

// digits keeps three significant ones, and never uses an exponent for a large figure.
func digits(f float64) string {
	if f >= 100 {
		return fmt.Sprintf("%.0f", f)
	}
	return fmt.Sprintf("%.3g", f)
}
