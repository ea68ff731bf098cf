package journal

import (
	"testing"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
)

func TestTheWindowStretchesOnlyWhileRecordsKeepComing(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		j := open(t, disk, Options{Window: 2 * time.Millisecond, MaxWindow: 10 * time.Millisecond})
		for range 2000 {
			_, err := appendNext(j)
			must(t, err)
			time.Sleep(50 * time.Microsecond)
		}
		if commits := j.Stats().Commits; commits < 9 || commits > 12 {
			t.Errorf("100 ms of a steady stream took %d commits", commits)
		}

		must(t, j.Sync())
		start := time.Now()
		for range 10 {
			for range 2 * crowd {
				_, err := appendNext(j)
				must(t, err)
			}
			must(t, j.Wait(j.Stats().Last))
		}
		if took := time.Since(start); took > 21*time.Millisecond {
			t.Errorf("ten turns of writers that all wait took %v", took)
		}
	})
}
