package main

import (
	"cmp"
	"fmt"
	"math"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

var policies = []struct {
	name, column string
	open         func(capacity int) func(int32) bool
}{{"LRU", "lru", newLRU}, {"S3-FIFO", "s3fifo", newS3FIFO}}

// hitRatios replays each trace in each cache, made to hold the trace's capacity.
func (b *bench) hitRatios() error {
	traces := b.traces
	if traces == nil {
		traces = syntheticTraces()
	}
	detail, ratios := b.newTable("Hit %, by trace and capacity"), map[string]measure.Series{}
	note := func(t trace, name string, ratio float64) {
		detail.set(t.String(), name, "%.1f", ratio)
		ratios[name] = append(ratios[name], ratio)
	}
	for _, t := range traces {
		progress("replaying %v", t)
		for _, policy := range policies {
			ratio := percentHit(t.requests, policy.open(t.capacity))
			if known, ok := t.known[policy.name]; ok && math.Abs(ratio-known) > 0.05 {
				return fmt.Errorf("%v: %s hits %.2f%% here, and %.2f%% in hit_ratios.tsv", t, policy.name, ratio, known)
			}
			note(t, policy.name, ratio)
		}
		for _, c := range b.contenders {
			ratio, err := c.hitRatio(t)
			if err != nil {
				return fmt.Errorf("%s on %v: %w", c.name, t, err)
			}
			note(t, c.name, ratio)
		}
	}
	for _, name := range detail.columns {
		b.summary.set(name, "Hit %", "%.1f", mean(ratios[name]))
	}
	b.scoreHits(traces, ratios[b.contenders[ours].name], ratios["LRU"], ratios["S3-FIFO"])
	return nil
}

func (b *bench) scoreHits(traces []trace, own, lru, s3 measure.Series) {
	b.AtLeast("Mean hit ratio, above S3-FIFO's", measure.Series{mean(own) - mean(s3)}, " points", 0,
		fmt.Sprintf("%.2f%% against %.2f%%", mean(own), mean(s3)))
	worst := 0
	for i := range traces {
		if own[i]-lru[i] < own[worst]-lru[worst] {
			worst = i
		}
	}
	b.AtLeast("Hit ratio above LRU's, at worst", measure.Series{own[worst] - lru[worst]}, " points", -2,
		fmt.Sprintf("%.2f%% against %.2f%% on %v", own[worst], lru[worst], traces[worst]))
}

func mean(s measure.Series) float64 { return s.Means(len(s))[0] }

func (c contender) hitRatio(t trace) (ratio float64, err error) {
	asked, err := c.calibrate(t.capacity)
	if err != nil {
		return 0, err
	}
	var excess error
	err = c.holding(asked).replaying(func(client *client) {
		ratio = client.replay(t.requests)
		if s, ok := client.store.(*ourStore); ok && s.cache.Len() > t.capacity {
			excess = fmt.Errorf("it holds %d entries", s.cache.Len())
		}
	})
	return ratio, cmp.Or(err, excess)
}

// calibrate returns how many entries to ask a cache for, so that it holds as near
// to capacity as it can. Asked for that, some hold more and some fewer.
func (c contender) calibrate(capacity int) (best int, err error) {
	asked, leastOff := capacity, math.MaxInt
	for range 6 {
		var held int
		if err := c.holding(asked).replaying(func(client *client) { client.pour(3 * capacity); held = client.held(3 * capacity) }); err != nil {
			return 0, err
		}
		if off := max(held-capacity, capacity-held); off < leastOff {
			best, leastOff = asked, off
		}
		if leastOff <= capacity/100 {
			break
		}
		asked = max(asked*capacity/max(held, 1), leastCapacity)
	}
	return best, nil
}

// replaying opens a cache for a replay, in this process.
func (s setup) replaying(f func(*client)) error {
	s.Replay = true
	store, err := s.open()
	if err != nil {
		return err
	}
	defer store.close()
	client := newClient(store, s.Sizing)
	f(client)
	return client.err()
}
