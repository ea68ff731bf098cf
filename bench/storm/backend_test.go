package main

import (
	"testing"
	"time"
)

func TestPoolHasItsStatedCapacity(t *testing.T) {
	for _, w := range works {
		p, start := &pool{work: w}, time.Now()
		var done time.Time
		for range 10 * capacity {
			done = p.book(start)
		}
		if took := done.Sub(start); (took - 10*time.Second).Abs() > 2*meanWork {
			t.Errorf("ten seconds of %s work took %v", w.name, took)
		}
	}
}
