package number

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestAppendAgreesWithStrconv(t *testing.T) {
	numbers, random := []uint64{0, 1e8 - 1, 1e8, 1e16 - 1, 1e16, math.MaxUint64}, rand.New(rand.NewPCG(1, 1))
	for i := range uint64(10_000) {
		numbers = append(numbers, i*1_0001_0001_0001, random.Uint64()>>(i%64))
	}
	for _, n := range numbers {
		if got := string(Number(n).Append([]byte("to "))); got != "to +"+strconv.FormatUint(n, 10) {
			t.Fatalf("%d gives %s", n, got)
		}
	}
}
