package execution

import (
	"iter"
	"math"
)

const mostSlices = 200

// A timeline has slices of one width, which doubles whenever there would be too many.
type timeline struct {
	width  float64
	slices []Slice
}

func newTimeline() timeline { return timeline{width: 0.0125, slices: make([]Slice, 1, mostSlices)} }

func (t *timeline) last() *Slice { return &t.slices[len(t.slices)-1] }

// over yields each slice between two moments, with how much of it lies between them.
func (t *timeline) over(from, to float64) iter.Seq2[*Slice, float64] {
	return func(yield func(*Slice, float64) bool) {
		for to >= t.width*mostSlices {
			t.coarsen()
		}
		for {
			end := float64(len(t.slices)) * t.width
			if !yield(t.last(), max(0, min(to, end)-from)) || to <= end {
				return
			}
			from, t.slices = end, append(t.slices, Slice{At: end})
		}
	}
}

func (t *timeline) coarsen() {
	for i, s := range t.slices {
		into := &t.slices[i/2]
		if i%2 == 0 {
			*into = s
			continue
		}
		into.Seconds += s.Seconds
		into.Collecting += s.Collecting
		into.Running += s.Running
		into.Marking += s.Marking
		into.Assisting += s.Assisting
		into.MaxDelay, into.MaxHeap, into.Goal = max(into.MaxDelay, s.MaxDelay), max(into.MaxHeap, s.MaxHeap), s.Goal
	}
	t.width, t.slices = 2*t.width, t.slices[:(len(t.slices)+1)/2]
}

// A histogram counts times from a microsecond up, in four steps to each doubling.
type histogram struct {
	counts [128]int
	total  int
}

func (h *histogram) add(seconds float64) {
	h.counts[min(int(4*math.Log2(max(seconds*1e6, 1))), len(h.counts)-1)]++
	h.total++
}

func (h *histogram) quantile(q float64) float64 {
	seen := 0
	for i, n := range h.counts {
		if seen += n; n > 0 && float64(seen) >= q*float64(h.total) {
			return math.Exp2((float64(i)+0.5)/4) / 1e6
		}
	}
	return 0
}
