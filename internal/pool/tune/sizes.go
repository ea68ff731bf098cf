package tune

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const maxSize, maxSizes = 1000, 64

// Sizes are those of the pools to try, from the smallest.
type Sizes []int

// defaultSizes reach past the best size for most servers.
var defaultSizes = Sizes{1, 2, 4, 8, 16, 32}

// UnmarshalText reads a list such as "1,2,4" or "2..32". A range doubles.
func (s *Sizes) UnmarshalText(text []byte) error {
	*s = nil
	for part := range strings.SplitSeq(strings.ReplaceAll(string(text), "..", "-"), ",") {
		first, last, isRange := strings.Cut(part, "-")
		if !isRange {
			last = first
		}
		from, _ := strconv.Atoi(strings.TrimSpace(first)) // what is no number is out of range
		to, _ := strconv.Atoi(strings.TrimSpace(last))
		if from < 1 || to < from || to > maxSize {
			return fmt.Errorf("write sizes from 1 to %d as a list, such as 2,4,6, or as a range that doubles, such as 1..64", maxSize)
		}
		for size := from; size < to; size *= 2 {
			*s = append(*s, size)
		}
		*s = append(*s, to)
	}
	slices.Sort(*s)
	if *s = slices.Compact(*s); len(*s) > maxSizes {
		return fmt.Errorf("at most %d sizes can be tried in one run", maxSizes)
	}
	return nil
}

func (s Sizes) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint([]int(s)), "[]"), " ", ", ")
}

// upTo splits the sizes at the last that is no larger than most.
func (s Sizes) upTo(most int) (within, beyond Sizes) {
	i, _ := slices.BinarySearch(s, most+1)
	return s[:i], s[i:]
}
