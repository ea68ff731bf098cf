package main

import (
	"fmt"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

const (
	turn           = 4 * time.Millisecond
	turnsEachRound = 12
)

// A pass handles every listing once, and returns a sum of what it read or wrote.
type pass func() int64

// compare returns each pass's nanoseconds a listing, in each round. Every call of
// a pass must give the same sum.
func (b *bench) compare(passes ...pass) []measure.Series {
	sides := make([]func() (float64, error), len(passes))
	for i, p := range passes {
		sides[i] = timed(p)
	}
	series := must(measure.Interleave(b.Rounds*turnsEachRound, sides...))
	for i := range series {
		series[i] = series[i].Means(turnsEachRound)
	}
	return series
}

func timed(p pass) func() (float64, error) {
	want := p()
	return func() (float64, error) {
		const callsEachClock = 4
		start, calls := time.Now(), 0
		for ; time.Since(start) < turn; calls += callsEachClock {
			for range callsEachClock {
				if got := p(); got != want {
					return 0, fmt.Errorf("a pass gave the sum %d, and then %d", want, got)
				}
			}
		}
		return float64(time.Since(start)) / float64(calls*listingCount), nil
	}
}

// over returns the pass that calls f with each item.
func over[T any](items []T, f func(T) int64) pass {
	return func() (sum int64) {
		for _, item := range items {
			sum += f(item)
		}
		return sum
	}
}

// expecting returns p, once it has given the right sum.
func expecting(want int64, name string, p pass) pass {
	if got := p(); got != want {
		check(fmt.Errorf("%s read the sum %d, want %d", name, got, want))
	}
	return p
}
