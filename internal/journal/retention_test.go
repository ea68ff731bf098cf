package journal

import (
	"bytes"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
)

const day = 24 * time.Hour

func TestDropOldestKeepsTheBound(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		const bound = 64 << 10
		j := open(t, disk, Options{MaxBytes: bound, DropOldest: true})
		disk.OnCall(func(string, string) error {
			if used := disk.Used(); used > bound+headerSize {
				t.Errorf("takes %d bytes", used)
			}
			return nil
		})
		for group := range 30 {
			add(t, j, 1+group*group%400)
		}
		must(t, j.Close())
		stats := j.Stats()
		if stats.Dropped != stats.First-1 || stats.Bytes != disk.Used() || stats.Bytes < bound*3/4 {
			t.Errorf("%+v in %d bytes", stats, disk.Used())
		}
		wantRecords(t, disk, stats.First, stats.Last)
	})
}

func TestBoundRefusesUntilRelease(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		opts := Options{MaxBytes: 64 << 10}
		j := open(t, disk, opts)
		for j.Err() == nil {
			add(t, j, 1)
		}
		if used := disk.Used(); used < opts.MaxBytes || used > opts.MaxBytes+2048 {
			t.Errorf("refuses at %d bytes", used)
		}
		must(t, j.Close())
		j = open(t, disk, opts)
		_, err := appendNext(j)
		wantErr(t, err, ErrFull)
		wantRecords(t, disk, 1, j.Stats().Last)

		j.Release(50)
		synctest.Wait()
		add(t, j, 1)
		stats := j.Stats()
		if stats.First == 1 || stats.First > 51 || stats.Refused != 1 || stats.Dropped+stats.Expired > 0 {
			t.Errorf("after Release(50): %+v", stats)
		}
		wantRecords(t, disk, stats.First, stats.Last)
	})
}

func TestOneHugeRecordCanBeReleased(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		j := open(t, disk, Options{MaxBytes: 16 << 10})
		seq, err := j.Append(make([]byte, 20<<10))
		must(t, err)
		must(t, j.Wait(seq))
		wantErr(t, j.Err(), ErrFull)
		j.Release(seq)
		synctest.Wait()
		add(t, j, 1)
		wantRecords(t, disk, 2, 2)
	})
}

func TestMaxAge(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		const records, keep = 100, 32
		j := open(t, disk, Options{MaxAge: keep * time.Hour})
		for hour := range uint64(records + keep + 2) {
			if hour < records {
				add(t, j, 1) // number hour+1
			}
			time.Sleep(time.Hour)
			synctest.Wait()
			due := min(max(hour+1, keep)-keep, records) // how many are over keep hours old
			if stats := j.Stats(); stats.Expired > due || stats.Expired+2 < due || stats.Expired != stats.First-1 {
				t.Fatalf("%d are due, and %+v", due, stats)
			}
		}
		wantRecords(t, disk, records+1, records)
		must(t, j.Close())
		again := open(t, disk, Options{})
		add(t, again, 1)
		wantRecords(t, disk, records+1, records+1)
		if again.ID() != j.ID() || j.Stats().ClockJumps > 0 {
			t.Errorf("%v became %v: %+v", j.ID(), again.ID(), j.Stats())
		}
	})
}

// wallClock can be set while the monotonic clock runs on.
type wallClock struct{ offset atomic.Int64 }

func (c *wallClock) now() time.Time       { return time.Now().Add(time.Duration(c.offset.Load())) }
func (c *wallClock) jump(d time.Duration) { c.offset.Add(int64(d)) }

func TestClockJumpsDeleteNothing(t *testing.T) {
	for _, jump := range []time.Duration{3650 * day, 91 * day, -3650 * day} {
		for _, whileStopped := range []bool{false, true} {
			onDisk(t, func(t *testing.T, disk *crashfs.FS) {
				var clock wallClock
				var log bytes.Buffer
				opts := Options{MaxAge: 90 * day, Now: clock.now, Log: slog.New(slog.NewTextHandler(&log, nil))}
				j := open(t, disk, opts)
				add(t, j, 5)
				if whileStopped {
					must(t, j.Close())
				}
				if clock.jump(jump); whileStopped {
					j = open(t, disk, opts)
				}
				add(t, j, 5)
				time.Sleep(day)
				must(t, j.Close())
				if j.Stats().ClockJumps != 1 || !strings.Contains(log.String(), "clock has jumped") {
					t.Errorf("a jump of %v gave %+v, and the log %q", jump, j.Stats(), &log)
				}

				j = open(t, disk, opts) // the new records' times must not pass for the truth
				time.Sleep(day)
				clock.jump(-jump)
				add(t, j, 5)
				time.Sleep(day)
				wantRecords(t, disk, 1, 15)
			})
		}
	}
}

func TestExpiryCatchesUpWithAStop(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		opts := Options{MaxAge: 12 * time.Hour}
		j := open(t, disk, opts)
		add(t, j, 5)
		must(t, j.Close())
		time.Sleep(10 * day)
		for range 4 { // an hour at a time, at four times real speed
			wantRecords(t, disk, 1, 5)
			j = open(t, disk, opts)
			time.Sleep(59 * time.Minute)
			must(t, j.Close())
		}
		wantRecords(t, disk, 6, 5)
	})
}

func TestClockThatBeganDecadesEarly(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		var clock wallClock
		clock.jump(-10_000 * day)
		j := open(t, disk, Options{MaxAge: day, Now: clock.now})
		add(t, j, 1)
		clock.jump(10_000 * day)
		add(t, j, 1)
		time.Sleep(day - time.Hour)
		wantRecords(t, disk, 2, 2)
		time.Sleep(2 * time.Hour)
		wantRecords(t, disk, 3, 2)
	})
}

func TestCommitsGoOnWhileABacklogIsDeleted(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		j := open(t, disk, Options{SegmentBytes: 2048})
		add(t, j, 200)
		disk.OnCall(func(op, _ string) error {
			time.Sleep(map[string]time.Duration{"remove": 100 * time.Millisecond}[op])
			return nil
		})
		j.Release(200)
		for j.Stats().Segments > 10 {
			start := time.Now()
			if add(t, j, 1); time.Since(start) > 100*time.Millisecond {
				t.Fatalf("a commit waited %v", time.Since(start))
			}
			j.Release(j.Stats().Last)
		}
	})
}
