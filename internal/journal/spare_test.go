package journal

import (
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
)

func TestSparedRecordsGoOnlyForRoom(t *testing.T) {
	for name, opts := range map[string]Options{"bound": {MaxBytes: 64 << 10}, "disk": {SegmentBytes: 8 << 10, MinFreeBytes: 100 << 10}} {
		t.Run(name, func(t *testing.T) {
			onDisk(t, func(t *testing.T, disk *crashfs.FS) {
				disk.SetCapacity(164 << 10)
				j := open(t, disk, opts)
				j.Spare(50)
				add(t, j, 60)
				wantRecords(t, disk, 1, 60)

				for synctest.Wait(); j.Err() == nil; synctest.Wait() {
					add(t, j, 1)
				}
				if s := j.Stats(); s.First == 1 || s.First > 51 || s.Dropped != s.First-1 {
					t.Fatalf("when full: %+v", s)
				}

				j.Spare(math.MaxUint64)
				for range 1000 {
					synctest.Wait()
					add(t, j, 1)
				}
			})
		})
	}
}

func TestDiscardKeepsTheNumbering(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		j := open(t, disk, Options{SegmentBytes: 4096})
		add(t, j, 50)
		must(t, j.Discard())
		wantRecords(t, disk, 1, 0)
		add(t, open(t, disk, Options{}), 1)
		wantRecords(t, disk, 51, 51)
	})
}

func TestSeekingReadsLittle(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		const records = 20_000 // 9 MB, or 36 reads from the start
		j, start := open(t, disk, Options{}), time.Now()
		for range records / 100 {
			add(t, j, 100)
			time.Sleep(time.Second)
		}
		reads := 0
		disk.OnCall(func(op, _ string) error {
			if op == "read" {
				reads++
			}
			return nil
		})
		r := NewReader(disk, dir, Range{})
		for _, want := range []Range{{From: records - 99}, {Since: start.Add((records/100 - 1) * time.Second)}} {
			reads = 0
			r.Reset(want)
			if good, lost := collect(t, r.Records()); !slices.Equal(good, span(records-99, records)) || lost != nil || reads > 15 {
				t.Errorf("%+v: read %d records and lost %d, in %d calls", want, len(good), len(lost), reads)
			}
		}
		disk.OnCall(nil)
	})
}
