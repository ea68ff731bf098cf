package shop_test

import (
	"testing"

	"example.com/shop.v2/lib"
)

var label any

func BenchmarkOuter(b *testing.B) {
	for i := range b.N {
		label = float64(i) + 0.5 // interface
		label = lib.Wrap(i)
	}
}
