package doctor

import "testing"

func TestACaptureThatShowedNothingIsNotCalledWell(t *testing.T) {
	for before, want := range map[State]string{
		Healthy: "Nothing was wrong in either capture.",
		Idle:    "Nothing is wrong in the second capture, but the first shows too little to compare.",
		Unknown: "Nothing is wrong in the second capture, but the first shows too little to compare.",
	} {
		if got := Compare(&Report{State: before}, &Report{State: Healthy}).Verdict; got != want {
			t.Errorf("from %s to healthy, got %q", before, got)
		}
	}
}
