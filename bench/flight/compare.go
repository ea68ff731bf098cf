package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/load/httpload"
	"github.com/evenkeel-go/evenkeel/internal/load/tape"
)

const (
	connections     = 64
	allocatedMetric = "go_memstats_alloc_bytes_total"

	// The machine's speed drifts within a second, so the sides take short turns.
	turns = 12
)

// A side is a server on one CPU, and the connections to it from the other.
type side struct {
	server *measure.Server
	target *httpload.Service
}

// compare runs the same server with the recorder off and on. A turn has n requests.
func (b *bench) compare(name string, commands [2][]string, requests []tape.Request, n int64) error {
	var off, on side
	for i, s := range []*side{&off, &on} {
		var err error
		if s.server, err = measure.Start(measure.ServerCPU, commands[i]...); err != nil {
			return err
		}
		defer s.server.Stop()
		if s.target, err = httpload.Open(context.Background(), httpload.Options{URL: s.server.Services, Tape: requests, BusyPoll: true}); err != nil {
			return err
		}
		defer s.target.Close()
		if err := s.play(n * turns); err != nil {
			return err
		}
	}

	micros := func(s side) func() (float64, error) {
		return func() (float64, error) {
			seconds, err := s.server.CPU(func() error { return s.play(n) })
			return seconds * 1e6 / float64(n), err
		}
	}
	cpu, err := measure.Interleave(b.Rounds*turns, micros(off), micros(on))
	if err != nil {
		return err
	}
	without, with := cpu[0].Means(turns), cpu[1].Means(turns)
	b.Note(name+": CPU a request", with.Over(without), "x", measure.Against(with, without, " µs"))

	plain, plainErr := off.garbage(3 * n * turns)
	recorded, err := on.garbage(3 * n * turns)
	b.Note(name+": garbage a request", measure.Series{recorded}, " B", fmt.Sprintf("%.1f B without", plain))
	return errors.Join(plainErr, err)
}

func (s side) play(n int64) error {
	result, err := load.Run(context.Background(), s.target.Target, load.Plan{Clients: connections, Requests: n, Timeout: time.Minute, Threads: 1})
	if err == nil && result.OK != n {
		err = fmt.Errorf("%d of %d requests were answered: %v", result.OK, n, result.Errors)
	}
	return err
}

// garbage returns the bytes allocated for each of n requests, with those of asking.
func (s side) garbage(n int64) (float64, error) {
	before, err := s.allocated()
	if err = errors.Join(err, s.play(n)); err != nil {
		return 0, err
	}
	after, err := s.allocated()
	return (after - before) / float64(n), err
}

func (s side) allocated() (float64, error) {
	metrics, err := s.server.Metrics()
	if err == nil && metrics[allocatedMetric] == 0 {
		err = errors.New("the server has no " + allocatedMetric)
	}
	return metrics[allocatedMetric], err
}
