package main

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/load"
)

// stall holds p99 to its computed value. Requests are due evenly, and one due
// during the stall waits for its end. So the slowest 1% are those of the
// stall's first hundredth of the test, and p99 is the stall less that long.
func (b *bench) stall(url string) error {
	const length = 5 * time.Second
	truth, round := load.Millis(stallFor-length/100), 0
	p99, err := measure.Interleave(min(b.Rounds, 3), func() (float64, error) {
		round++
		result, err := b.Generator().Run(fmt.Sprint(url, "?", round), "--rate", "1000", "--duration", length.String())
		if err != nil {
			return 0, err
		}
		return result.Latency.P99, result.Err()
	})
	if err != nil {
		return err
	}
	b.AtMost("Error in p99, with a 1 s stall", percentOff(p99[0], truth), "%", 5, measure.Against(p99[0], measure.Series{truth}, " ms"))
	return nil
}

func (b *bench) capacity(url string) error {
	result, err := b.Generator().Run(url, "--find-capacity", "--slo", "p99<50ms,errors<0.1%", "--duration", "5s")
	if err != nil {
		return err
	}
	if !result.Capacity.Confirmed {
		return errors.New("the search confirmed no rate")
	}
	found := measure.Series{result.Capacity.Rate}
	b.AtMost("Error in the capacity found", percentOff(found, knownCapacity), "%", 10, measure.Against(found, measure.Series{knownCapacity}, "/s"))
	return nil
}

func percentOff(found measure.Series, truth float64) (off measure.Series) {
	for _, figure := range found {
		off = append(off, 100*math.Abs(figure/truth-1))
	}
	return off
}

func (b *bench) memory(url string) error {
	const forTimeline = 1.1
	var peaks []measure.Series
	for _, length := range []string{"4s", "40s"} {
		result, usage, err := b.Generator().Cost(url, "--clients", connections, "--duration", length)
		if err != nil {
			return err
		}
		if err := result.Err(); err != nil {
			return err
		}
		peaks = append(peaks, measure.Series{usage.PeakMB})
	}
	b.AtMost("Memory of 40 s at full speed, against 4 s", peaks[1].Over(peaks[0]), "x", forTimeline, measure.Against(peaks[1], peaks[0], " MB"))
	return nil
}
