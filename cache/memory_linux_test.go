//go:build !race

package cache

import (
	"os"
	"runtime"
	"strconv"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// resident returns how much of some memory the kernel has pages for. Its error
// is ENOMEM if that is not mapped.
func resident(memory []byte) (int, unix.Errno) {
	pages := make([]byte, len(memory)/os.Getpagesize())
	_, _, errno := unix.Syscall(unix.SYS_MINCORE, uintptr(unsafe.Pointer(&memory[0])), uintptr(len(memory)), uintptr(unsafe.Pointer(&pages[0])))
	n := 0
	for _, page := range pages {
		n += int(page&1) * os.Getpagesize()
	}
	return n, errno
}

func wantResident(t *testing.T, c *core, pagesAShard int) {
	t.Helper()
	total := 0
	for i := range c.shards {
		n, errno := resident(c.shards[i].memory)
		equal(t, "mincore's error", errno, 0)
		total += n
	}
	if limit := pagesAShard * len(c.shards) * os.Getpagesize(); total > limit {
		t.Errorf("%d of %d bytes are resident, want at most %d", total, c.reserved, limit)
	}
}

func heapBytes() int {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.TotalAlloc)
}

func TestALargeEmptyCacheCostsLittle(t *testing.T) {
	before := heapBytes()
	c := mustNew[int64, [40]byte](t, Options{MaxEntries: 5_000_000, TTL: time.Hour})
	b := mustNewBytes(t, Options{MaxBytes: 256 << 20})
	stats := c.Stats()
	if heap := heapBytes() - before; heap > 2*20<<10+(stats.ReservedBytes+256<<20)/2000 {
		t.Errorf("two empty caches take %d bytes of the heap", heap)
	}
	if !stats.OffHeap || stats.ReservedBytes > 64*5_000_000 {
		t.Errorf("a cache of 5M entries of 48 bytes has %+v", stats)
	}
	wantResident(t, c.core, 0)
	wantResident(t, b.core, 0)
	for key := range 2000 {
		c.Set(int64(key), [40]byte{})
		must(t, b.Set(strconv.Itoa(key), make([]byte, 40)))
	}
	wantResident(t, c.core, 2)
	wantResident(t, b.core, 3)
}

func TestClearAndCloseGiveTheMemoryBack(t *testing.T) {
	c := mustNew[int, [1000]byte](t, Options{MaxEntries: 8000})
	for key := range 8000 {
		c.Set(key, [1000]byte{})
	}
	c.Clear()
	wantResident(t, c.core, 0)
	c.Set(1, [1000]byte{}) // which a huge page would make costly
	wantResident(t, c.core, 5)
	c.Close()
	wantResident(t, c.core, 0)
}

func TestAForgottenCacheIsUnmapped(t *testing.T) {
	c, err := New[int, int](Options{MaxBytes: 64 << 20})
	must(t, err)
	c.Set(1, 1)
	memory := c.shards[len(c.shards)/2].memory
	for range 2000 {
		runtime.GC()
		if _, errno := resident(memory); errno == unix.ENOMEM {
			return
		}
		time.Sleep(5 * time.Millisecond) // cleanups give no sign
	}
	t.Error("the memory is still mapped")
}
