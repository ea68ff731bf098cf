package main

import (
	"fmt"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/load"
)

// sizes keeps pools of several sizes busy in front of one of pgbouncer's. The three
// processes share all the CPUs.
func (b *bench) sizes() error {
	const callers = 256
	bouncer, err := b.startBouncer()
	if err != nil {
		return err
	}
	defer bouncer.Remove()

	type contender struct {
		name string
		open opener
		size int
	}
	var contenders []contender
	for _, size := range []int{poolSize, poolSize / 4, 4 * poolSize, callers} {
		contenders = append(contenders, contender{"a pool of " + fmt.Sprint(size), openOurs, size})
	}
	contenders = append(contenders, contender{"pgxpool, with " + fmt.Sprint(poolSize), openPgx, poolSize})

	var turns []func() (float64, error)
	for _, each := range contenders {
		c, err := each.open(bouncer.URL, each.size)
		if err != nil {
			return err
		}
		defer c.close()
		turn := func() (float64, error) {
			result, err := c.runClean(load.Plan{Clients: callers, Duration: 1500 * time.Millisecond, Timeout: 30 * time.Second})
			if err != nil {
				return 0, fmt.Errorf("%s: %w", each.name, err)
			}
			return result.Rates.Good, nil
		}
		if _, err := turn(); err != nil { // which logs in
			return err
		}
		turns = append(turns, turn)
	}
	rates, err := measure.Interleave(b.Rounds, turns...)
	if err != nil {
		return err
	}
	b.Note(fmt.Sprintf("Reads through a pool of %d, which is pgbouncer's size", poolSize), rates[0], "/s", fmt.Sprintf("%d callers", callers))
	for i, each := range contenders[1:] {
		b.Note("Against that, "+each.name, rates[i+1].Over(rates[0]), "x", measure.Against(rates[i+1], rates[0], "/s"))
	}
	return nil
}
