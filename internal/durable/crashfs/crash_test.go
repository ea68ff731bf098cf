package crashfs

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/durable"
)

func create(t *testing.T, disk *FS, text string) durable.File {
	f, err := disk.OpenFile("f", os.O_RDWR|os.O_CREATE, 0o600)
	if err == nil {
		_, err = f.WriteAt([]byte(text), 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func contents(disk *FS) string {
	if n := disk.root.entries["f"]; n != nil {
		return string(n.data)
	}
	return "no file"
}

func TestBytesAndNamesAreSyncedApart(t *testing.T) {
	for _, tt := range []struct {
		file, folder bool
		want         string
	}{{false, false, "no file"}, {true, false, "no file"}, {false, true, ""}, {true, true, "text"}} {
		disk := New()
		f := create(t, disk, "text")
		if tt.file && f.Sync() != nil || tt.folder && disk.SyncDir(".") != nil {
			t.Fatal("a sync failed")
		}
		killed := disk.AfterKill()
		if got := contents(killed); got != "text" {
			t.Errorf("%+v: a kill left %q", tt, got)
		}
		for _, d := range []*FS{disk, killed} {
			if got := contents(d.AfterPowerCut(0)); got != tt.want {
				t.Errorf("%+v: a power cut left %q", tt, got)
			}
		}
	}
}

func TestPowerCutsTearInEveryWay(t *testing.T) {
	disk, text := New(), strings.Repeat("x", 3*sector)
	create(t, disk, text)
	seen := map[string]bool{}
	for seed := range uint64(200) {
		switch got := contents(disk.AfterPowerCut(seed)); {
		case got != contents(disk.AfterPowerCut(seed)):
			t.Fatalf("seed %d gave two results", seed)
		case got == "no file" || got == text:
			seen[got] = true
		case strings.Contains(got, "\x00x"):
			seen["hole"] = true
		case len(got)%sector != 0:
			seen["part of a sector"] = true
		}
	}
	if len(seen) != 4 {
		t.Errorf("saw %d of 4 outcomes", len(seen))
	}
}

func TestRetriedSyncStoresNothing(t *testing.T) {
	disk := New()
	f := create(t, disk, "text")
	disk.OnCall(func(string, string) error { return syscall.EIO })
	if err := f.Sync(); !errors.Is(err, syscall.EIO) {
		t.Fatal(err)
	}
	disk.OnCall(nil)
	if err := errors.Join(f.Sync(), disk.SyncDir(".")); err != nil {
		t.Fatal(err)
	}
	if seen, stored := contents(disk), contents(disk.AfterPowerCut(0)); seen != "text" || stored != "" {
		t.Errorf("shows %q and stores %q", seen, stored)
	}
}

func TestFullDiskTakesWhatFits(t *testing.T) {
	disk := New()
	disk.SetCapacity(6)
	n, err := create(t, disk, "text").WriteAt([]byte("12345"), 3)
	if n != 3 || !errors.Is(err, syscall.ENOSPC) || contents(disk) != "tex123" || disk.Used() != 6 {
		t.Errorf("wrote %d (%v), leaving %q", n, err, contents(disk))
	}
}
