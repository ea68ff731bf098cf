package tariff

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// A sorter orders quotes by nearness. A comparison sort mispredicts every other
// branch, and took longer than the search. Distances spread out well, so this
// one deals the quotes into about as many buckets, which leaves
// an insertion sort almost nothing to move.
type sorter struct {
	spare []Quote
	ends  []int32
}

// crowded is the size of a bucket that is too large for an insertion sort.
const crowded = 32

// sort returns the quotes in order. It may keep their array, and return another.
func (s *sorter) sort(quotes []Quote) []Quote {
	if len(quotes) > 8 {
		quotes, s.spare = s.deal(quotes), quotes
	}
	for i := 1; i < len(quotes); i++ {
		q, j := quotes[i], i
		for ; j > 0 && q.nearness < quotes[j-1].nearness; j-- {
			quotes[j] = quotes[j-1]
		}
		quotes[j] = q
	}
	return quotes
}

func (s *sorter) deal(quotes []Quote) []Quote {
	least, most := nearness(math.MaxUint64), nearness(0)
	for _, q := range quotes {
		least, most = min(least, q.nearness), max(most, q.nearness)
	}
	shift := uint(max(0, bits.Len64(uint64(most-least))-bits.Len(uint(len(quotes))))) & 63
	s.ends = resize(s.ends, int((most-least)>>shift)+1)
	ends := s.ends
	clear(ends)
	for _, q := range quotes {
		ends[(q.nearness-least)>>shift]++
	}

	var total, largest int32
	for i, size := range ends {
		ends[i], total, largest = total, total+size, max(largest, size)
	}
	dealt := resize(s.spare, len(quotes))
	for _, q := range quotes {
		end := &ends[(q.nearness-least)>>shift]
		dealt[*end] = q
		*end++
	}

	if largest >= crowded {
		var start int32
		for _, end := range ends {
			if end-start >= crowded {
				slices.SortFunc(dealt[start:end], func(a, b Quote) int { return cmp.Compare(a.nearness, b.nearness) })
			}
			start = end
		}
	}
	return dealt
}

// resize returns a slice of n elements with any values, in s's array if it fits.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
