package cache

import (
	"fmt"
	"hash/maphash"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"strings"
)

// checkType refuses a type that holds a pointer, since the collector would not
// know of it, and would free what it points to.
func checkType(role string, t reflect.Type) error {
	path, culprit := findPointer(t)
	if culprit == nil {
		return nil
	}
	what := "is a pointer, or holds one"
	if path != "" {
		what = fmt.Sprintf("holds a pointer in %s, of type %v", strings.TrimPrefix(path, "."), culprit)
	}
	return fmt.Errorf("cache: the %s type %v %s; use fixed-size fields, such as [16]byte for a string or int64 for a time, or use NewBytes", role, t, what)
}

func findPointer(t reflect.Type) (path string, culprit reflect.Type) {
	switch kind := t.Kind(); {
	case kind == reflect.Array && t.Len() > 0:
		path, culprit = findPointer(t.Elem())
		return "[0]" + path, culprit
	case kind == reflect.Struct:
		for field := range t.Fields() {
			if path, culprit = findPointer(field.Type); culprit != nil {
				return "." + field.Name + path, culprit
			}
		}
	case kind > reflect.Array:
		return "", t
	}
	return "", nil
}

// describe spells a type's name and layout, so that a snapshot is only read back
// into the type that wrote it.
func describe(t reflect.Type) string {
	text := fmt.Appendf(nil, "%s:%v/%d", t.Name(), t.Kind(), t.Size())
	switch t.Kind() {
	case reflect.Array:
		text = fmt.Appendf(text, "[%s]", describe(t.Elem()))
	case reflect.Struct:
		for field := range t.Fields() {
			text = fmt.Appendf(text, "{%s@%d %s}", field.Name, field.Offset, describe(field.Type))
		}
	}
	return string(text)
}

// A hasher hashes keys that are equal under == alike, whatever their padding.
type hasher[K comparable] struct {
	integer bool // of 64 bits, which needs no call
	secrets [2]uint64
	seed    maphash.Seed
}

func newHasher[K comparable]() hasher[K] {
	t := reflect.TypeFor[K]()
	integer := reflect.Int <= t.Kind() && t.Kind() <= reflect.Uintptr && t.Size() == 8
	return hasher[K]{integer, [2]uint64{rand.Uint64(), rand.Uint64()}, maphash.MakeSeed()}
}

func (h *hasher[K]) hash(key K) uint64 {
	if !h.integer {
		return maphash.Comparable(h.seed, key)
	}
	word := wordOf(&key)
	return fold(fold(word^h.secrets[0], bits.RotateLeft64(word, 32)^h.secrets[1]), 0x9e3779b97f4a7c15)
}

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}
