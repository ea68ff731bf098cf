package gctune

import (
	"testing"

	"golang.org/x/sys/unix"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMeasuresRealMemoryOutsideTheHeap(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector has much memory of its own")
	}
	tuner, err := Start(Options{MemoryLimit: 256 * mib})
	if err != nil {
		t.Fatal(err)
	}
	defer tuner.Stop()
	memory, err := unix.Mmap(-1, 0, 200*mib, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_POPULATE)
	if err != nil {
		t.Fatal(err)
	}
	if stats := await(t, tuner, Limit); stats.Outside < 150*mib || stats.Outside > 220*mib {
		t.Errorf("with 200 MiB mapped: %+v", stats)
	}
	if err := unix.Munmap(memory); err != nil {
		t.Fatal(err)
	}
	await(t, tuner, Floor)
}
