package shop

import (
	"fmt"
	"testing"
)

var setUp []byte

func BenchmarkAll(b *testing.B) {
	setUp = make([]byte, 1<<20)
	for i := 0; i < b.N; i++ {
		All(i)
	}
}

func BenchmarkSizes(b *testing.B) {
	for _, n := range []int{1, 3} {
		b.Run(fmt.Sprintf("n=%d (a+b)", n), func(b *testing.B) {
			fmt.Print("noise without an end of line")
			for b.Loop() {
				for range n {
					setUp = make([]byte, 32) // stored
				}
			}
		})
	}
}

func BenchmarkNothing(b *testing.B) {
	for i := 0; i < b.N; i++ {
		stays(i)
	}
}
