package prefetch

import "testing"

// The assembly must be declared not to keep its pointer, or whatever is
// announced would move to the heap.
func TestHintsAllocateNothingAndChangeNothing(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		values := [100]int{99: 7}
		Slice(values[:])
		Slice(values[:0])
		Slice([]struct{}{{}})
		Value(&values[99])
		if values != [100]int{99: 7} {
			t.Error("the values changed")
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
