package lookup

import (
	"bytes"
	"fmt"
	"os"
	"testing"
	"testing/synctest"
)

// snapshotOfOne has two numbers of seller1. It had two of seller0, who was dropped.
func snapshotOfOne(t *testing.T) []byte {
	r := newRig(t, Options{Roster: NewRoster()})
	r.fakes[Real].set(aNumber)
	r.DropSeller("seller1")
	for i := range 4 {
		r.resolve(fmt.Sprint("seller", i/2), []string{"", "work"}[i%2], false)
	}
	r.DropSeller("seller0")
	var snapshot bytes.Buffer
	if err := r.Save(&snapshot); err != nil {
		t.Fatal(err)
	}
	return snapshot.Bytes()
}

func TestASnapshotLeavesOutDroppedSellers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // at the time that the file was written
		versionOne, err := os.ReadFile("../testdata/v1/cache.snapshot")
		if err != nil {
			t.Fatal(err)
		}
		for _, snapshot := range [][]byte{snapshotOfOne(t), versionOne} {
			if n := bytes.Count(snapshot, []byte("(202) 555-0101")); n != 2 {
				t.Errorf("the snapshot has %d numbers, want 2", n)
			}
			r := newRig(t, Options{Roster: NewRoster()})
			if n, err := r.Restore(bytes.NewReader(snapshot), false); n != 2 || err != nil {
				t.Fatal(n, err)
			}
			if kept, dropped := r.resolve("seller1", "work", false), r.resolve("seller0", "work", false); kept.Outcome != Outcome(Real) || dropped.Outcome != NoPhone {
				t.Errorf("got %v and %v", kept.Outcome, dropped.Outcome)
			}
		}
	})
}
