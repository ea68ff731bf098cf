package journal

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
)

// small makes a few records fill a segment, and holds each group until Sync.
var small = Options{MaxBytes: 24 << 10, DropOldest: true, Window: time.Hour}

// live takes a journal through all that it does with files: making, committing,
// rolling, dropping, closing and opening again. It stops at the first error.
func live(disk *crashfs.FS, acknowledged *atomic.Uint64) error {
	for range 2 {
		j, err := Open(disk, dir, small)
		if err != nil {
			return err
		}
		for group := 1; group <= 8 && err == nil; group++ {
			for i := 0; i < group && err == nil; i++ {
				_, err = appendNext(j)
			}
			if err = errors.Join(err, j.Sync()); err == nil {
				acknowledged.Store(j.Stats().Last)
			}
			synctest.Wait()
		}
		if err := errors.Join(err, j.Close()); err != nil {
			return err
		}
	}
	return nil
}

// moment is a disk as a crash found it, and the last record that must be on it.
type moment struct {
	name     string
	disk     *crashfs.FS
	promised uint64
}

// watch notes the state of a disk before each of its calls that changes something.
func watch(disk *crashfs.FS, promised func() uint64) *[]moment {
	moments := new([]moment)
	disk.OnCall(func(op, path string) error {
		if op != "read" && op != "size" && op != "list" {
			*moments = append(*moments, moment{fmt.Sprint("before ", op, " ", path), disk.AfterKill(), promised()})
		}
		return nil
	})
	return moments
}

// shown returns the last record that a reader gets, which is a promise too.
func shown(t *testing.T, disk *crashfs.FS) uint64 {
	if _, err := disk.List(dir); err != nil {
		return 0
	}
	good, lost := collect(t, Read(disk, dir, Range{}))
	if lost != nil {
		t.Fatalf("a crash looks like damage to %v", lost)
	}
	return slices.Max(append(good, 0))
}

// checkRecovery opens a wreck, and expects an unbroken run of records that holds
// the promised ones, takes more, and lasts.
func checkRecovery(t *testing.T, m moment, wreck *crashfs.FS) {
	t.Helper()
	promised := max(m.promised, shown(t, wreck))
	j := open(t, wreck, Options{SegmentBytes: 4096})
	stats := j.Stats()
	// MaxBytes is worth over 25 records, so those cannot have been dropped.
	if stats.Synced < promised || stats.First > max(promised, 26)-25 || stats.DamagedHeaders > 0 {
		t.Fatalf("%s: %d was promised, and recovery found %+v", m.name, promised, stats)
	}
	wantRecords(t, wreck.AfterPowerCut(0), stats.First, stats.Synced)
	add(t, j, 2)
	must(t, j.Close())
	wantRecords(t, wreck.AfterPowerCut(0), stats.First, stats.Synced+2)
	if names, _ := wreck.List(dir); len(names) != j.Stats().Segments+1 {
		t.Fatalf("%s: more than segments and the lock is left: %q", m.name, names)
	}
}

func momentsOfALife(t *testing.T, disk *crashfs.FS) []moment {
	var acknowledged atomic.Uint64
	moments := watch(disk, acknowledged.Load)
	must(t, live(disk, &acknowledged))
	disk.OnCall(nil)
	if good, _ := collect(t, Read(disk, dir, Range{})); good[0] == 1 {
		t.Fatal("the life is too short to drop a segment")
	}
	for i, m := range *moments {
		(*moments)[i].promised = max(m.promised, shown(t, m.disk))
	}
	return *moments
}

func TestCrashAtEveryCall(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		for i, m := range momentsOfALife(t, disk) {
			checkRecovery(t, m, m.disk.AfterPowerCut(0))
			for seed := range 3 {
				checkRecovery(t, m, m.disk.AfterPowerCut(uint64(1+3*i+seed)))
			}
			checkRecovery(t, m, m.disk)
		}
	})
}

func TestCrashAtEveryCallOfRecovery(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		// The first 60 moments hold each kind of work that can be left half done.
		for i, first := range momentsOfALife(t, disk)[:60] {
			for _, wreck := range []*crashfs.FS{first.disk.AfterPowerCut(uint64(i)), first.disk} {
				moments := watch(wreck, func() uint64 { return first.promised })
				must(t, open(t, wreck, small).Close())
				for k, m := range *moments {
					m.promised = max(m.promised, shown(t, m.disk))
					checkRecovery(t, m, m.disk.AfterPowerCut(uint64(k%2*(100*i+k))))
				}
			}
		}
	})
}

func TestErrorAtEveryCall(t *testing.T) {
	for failing, reached := 0, true; reached; failing++ {
		onDisk(t, func(t *testing.T, disk *crashfs.FS) {
			var acknowledged atomic.Uint64
			calls := 0
			disk.OnCall(func(string, string) error {
				if calls++; calls == failing+1 {
					return syscall.EIO
				}
				return nil
			})
			if err := live(disk, &acknowledged); err != nil {
				wantErr(t, err, syscall.EIO)
			}
			disk.OnCall(nil)
			reached = calls > failing
			m := moment{fmt.Sprint("call ", failing), disk, max(acknowledged.Load(), shown(t, disk))}
			checkRecovery(t, m, disk.AfterPowerCut(0))
			checkRecovery(t, m, disk)
		})
	}
}

func TestPassingErrorAtEveryCallIsOutlived(t *testing.T) {
	for failing, reached := 0, true; reached; failing++ {
		onDisk(t, func(t *testing.T, disk *crashfs.FS) {
			j, calls := open(t, disk, Options{SegmentBytes: 2048}), 0
			disk.OnCall(func(op, _ string) error {
				if op == "sync" || op == "syncdir" {
					return nil
				}
				if calls++; calls == failing+1 {
					return syscall.EMFILE
				}
				return nil
			})
			for seq := range uint64(12) {
				_, err := appendNext(j)
				must(t, err)
				j.Release(seq / 2)
				time.Sleep(time.Second)
			}
			synctest.Wait()
			disk.OnCall(nil)
			reached = calls > failing
			must(t, j.Close())
			wantRecords(t, disk.AfterPowerCut(0), j.Stats().First, 12)
		})
	}
}

func TestFailedSyncIsFinal(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		j := open(t, disk, Options{MaxAge: time.Minute})
		add(t, j, 3)
		disk.OnCall(func(op, _ string) error { return map[string]error{"sync": syscall.ENOSPC}[op] })
		seq, err := appendNext(j)
		must(t, err)
		wantErr(t, j.Wait(seq), durable.ErrSync)

		calls := countCalls(disk)
		time.Sleep(time.Hour)
		_, err = appendNext(j)
		for _, err := range []error{err, j.Err(), j.Sync(), j.Close()} {
			if !errors.Is(err, durable.ErrSync) || errors.Is(err, ErrFull) {
				t.Errorf("got %v", err)
			}
		}
		if len(calls) > 0 {
			t.Errorf("went on to %v", calls)
		}
		must(t, j.Wait(3))
		wantRecords(t, disk, 1, 3)
	})
}

func TestFullDiskRefusesAndRecovers(t *testing.T) {
	for capacity := int64(1024); capacity < 20_000; capacity += 701 {
		for _, reserve := range []int64{0, 5000} {
			onDisk(t, func(t *testing.T, disk *crashfs.FS) {
				disk.SetCapacity(capacity + reserve)
				j := open(t, disk, Options{SegmentBytes: 4096, MinFreeBytes: reserve})
				for j.Err() == nil {
					seq, err := appendNext(j)
					must(t, err)
					synctest.Wait()
					if err := j.Wait(seq); err != nil && (reserve > 0 || !errors.Is(err, syscall.ENOSPC)) {
						t.Fatal(err)
					}
				}
				time.Sleep(time.Minute)
				_, err := appendNext(j)
				wantErr(t, err, ErrFull)

				disk.SetCapacity(crashfs.Unlimited)
				time.Sleep(time.Second)
				add(t, j, 1)
				wantRecords(t, disk, 1, j.Stats().Last)
			})
		}
	}
}

func TestCloseOnAFullDiskSaysWhatIsLost(t *testing.T) {
	onDisk(t, func(t *testing.T, disk *crashfs.FS) {
		j := open(t, disk, Options{})
		disk.SetCapacity(disk.Used())
		_, err := appendNext(j)
		must(t, err)
		wantErr(t, j.Close(), syscall.ENOSPC)
		open(t, disk, Options{})
	})
}

func TestStalledDiskTurnsIntoRefusals(t *testing.T) {
	for _, busy := range []bool{false, true} {
		onDisk(t, func(t *testing.T, disk *crashfs.FS) {
			j, answer := open(t, disk, Options{BufferBytes: 10_000}), make(chan struct{})
			add(t, j, 1)
			disk.OnCall(func(op, _ string) error {
				if op == "sync" {
					<-answer
				}
				return nil
			})
			seq, err := appendNext(j)
			must(t, err)
			synctest.Wait()
			for busy && err == nil {
				_, err = appendNext(j)
			}
			if held := j.Stats().UnsyncedBytes; busy && (!errors.Is(err, ErrFull) || held > 11_000) {
				t.Errorf("holds %d bytes: %v", held, err)
			}
			start := time.Now()
			wantErr(t, j.Wait(seq), ErrFull)
			wantErr(t, j.Err(), ErrFull)
			if waited := time.Since(start); waited != 2*time.Second {
				t.Errorf("gave up after %v", waited)
			}
			wantRecords(t, disk, 1, 1)

			close(answer)
			synctest.Wait()
			add(t, j, 1)
			wantRecords(t, disk, 1, j.Stats().Last)
		})
	}
}
