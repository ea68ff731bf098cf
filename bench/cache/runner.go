package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// A runner is a child with a workload, and what it has done in each turn.
type runner struct {
	*child
	workload workload
	replies  []reply
}

func runners(children []*child, w workload) (rs []*runner) {
	for _, c := range children {
		rs = append(rs, &runner{child: c, workload: w})
	}
	return rs
}

const (
	turnsPerRound = 2
	// leastHit keeps a cache from winning on Gets by missing, which is quicker.
	leastHit = 97
)

// race has each runner take the same turns, after one that does not count.
func (b *bench) race(t turn, rs []*runner) error {
	var sides []func() (float64, error)
	for _, r := range rs {
		own := t
		own.Workload = r.workload
		sides = append(sides, func() (float64, error) {
			own.Seed++
			reply, err := r.ask(order{Turn: &own})
			if err == nil && (r.workload == gets || r.workload == batches) && reply.Hit < leastHit {
				err = fmt.Errorf("%s found only %.1f%% of the keys", r.name, reply.Hit)
			}
			r.replies = append(r.replies, reply)
			return 0, err
		})
	}
	_, err := measure.Interleave(1+b.Rounds*turnsPerRound, sides...)
	return err
}

// A figure is a field of a reply.
type figure func(reply) float64

func cpu(r reply) float64         { return r.CPU }
func elapsed(r reply) float64     { return r.Elapsed }
func allocations(r reply) float64 { return r.Allocations }

func (r *runner) series(f figure) (s measure.Series) {
	for _, reply := range r.replies[1:] {
		s = append(s, f(reply))
	}
	return s.Means(turnsPerRound)
}

// ahead scores how many times as fast a runner is as the fastest of some peers.
func (b *bench) ahead(name string, f figure, own *runner, peers []*runner, target float64) {
	if len(peers) == 0 {
		return
	}
	fastest := slices.MinFunc(peers, func(a, b *runner) int { return cmp.Compare(a.series(f).Median(), b.series(f).Median()) })
	ours, theirs := own.series(f), fastest.series(f)
	b.AtLeast(name, theirs.Over(ours), "x", target, measure.Against(ours, theirs, " ns")+" for "+fastest.name)
}
