package cache

import (
	"math"
	"testing"
	"time"
	"unsafe"
)

func refusal[K comparable, V any]() error {
	_, err := New[K, V](Options{MaxEntries: 1})
	return err
}

func TestPointersAreRefusedByName(t *testing.T) {
	type line struct {
		Price int
		Name  string
	}
	type order struct{ Lines [2]line }
	type visit struct{ At time.Time }
	wantMessage(t, refusal[int, order](), "value type cache.order", "Lines[0].Name", "string", "NewBytes")
	wantMessage(t, refusal[visit, int](), "key type cache.visit", "At.loc", "NewBytes")
	for _, err := range []error{
		refusal[string, int](), refusal[*int, int](), refusal[any, int](), refusal[chan int, int](), refusal[[1]unsafe.Pointer, int](),
		refusal[int, []byte](), refusal[int, map[int]int](), refusal[int, func()](), refusal[int, error](), refusal[int, struct{ _ *int }](),
	} {
		wantMessage(t, err, "pointer", "NewBytes")
	}
	must(t, refusal[complex128, struct {
		_ [0]func()
		A uintptr
		B [3]bool
		C time.Duration
	}]())
}

// wantOneKey checks that two keys are the same to a cache.
func wantOneKey[K comparable](t *testing.T, a, b K) {
	t.Helper()
	c := mustNew[K, int](t, Options{MaxEntries: 10_000})
	c.Set(a, 1)
	c.Set(b, 2)
	value, _ := c.Get(a)
	equal(t, "the value and Len", [2]int{value, c.Len()}, [2]int{2, 1})
	c.Delete(a)
	equal(t, "Len after Delete", c.Len(), 0)
}

// dirty returns a value with all its bits set, those of its padding too.
func dirty[T any]() *T {
	value := new(T)
	for i := range bytesOf(value) {
		bytesOf(value)[i] = 0xff
	}
	return value
}

func TestKeysCompareAsGoDoes(t *testing.T) {
	type padded struct { // of the size of an integer key
		A int8
		B int32
	}
	one, many := dirty[padded](), dirty[[4]padded]()
	one.A, one.B = 1, 2
	wantOneKey(t, *one, padded{1, 2})
	for i := range many {
		many[i].A, many[i].B = 0, 0
	}
	wantOneKey(t, *many, [4]padded{})

	type blank struct {
		A int32
		_ [9]int32
	}
	wantOneKey(t, *dirty[blank](), blank{A: -1})

	minusZero := math.Copysign(0, -1)
	wantOneKey(t, 0, minusZero)
	wantOneKey(t, [2]float32{0, 1}, [2]float32{float32(minusZero), 1})
	wantOneKey(t, complex(0, minusZero), complex(minusZero, 0))
}

func TestANaNKeyIsNotStored(t *testing.T) {
	c, key := mustNew[[2]float64, int](t, Options{MaxEntries: 10}), [2]float64{1, math.NaN()}
	c.Set(key, 1)
	_, ok := c.Get(key)
	equal(t, "found", ok, false)
	equal(t, "Len", c.Len(), 0)
}

func TestTypesOfNoSize(t *testing.T) {
	wantOneKey(t, struct{}{}, struct{}{})

	set := mustNew[uint16, struct{}](t, Options{MaxEntries: 1000})
	for key := range uint16(800) {
		set.Set(key, struct{}{})
	}
	equal(t, "the keys found", set.GetMany([]uint16{0, 799, 800}, make([]struct{}, 3), make([]bool, 3)), 2)

	nothing := mustNew[struct{}, struct{}](t, Options{MaxEntries: 1})
	nothing.Set(struct{}{}, struct{}{})
	restored := mustNew[struct{}, struct{}](t, Options{MaxEntries: 1})
	must(t, restoreFrom(restored, saved(t, nothing)))
	equal(t, "the keys found", restored.GetMany(make([]struct{}, 1), make([]struct{}, 1), make([]bool, 1)), 1)
}

func TestEachCacheHasItsOwnHash(t *testing.T) {
	o := Options{MaxBytes: 1 << 16}
	for name, hash := range map[string]func() uint64{
		"integer": func() uint64 { return mustNew[int64, int](t, o).probeOf(0).hash },
		"array":   func() uint64 { return mustNew[[3]byte, int](t, o).probeOf([3]byte{}).hash },
		"string":  func() uint64 { return mustNewBytes(t, o).probeOf("key").hash },
	} {
		if first, second := hash(), hash(); first == second {
			t.Errorf("two caches hash a key of type %s alike", name)
		}
	}
}
