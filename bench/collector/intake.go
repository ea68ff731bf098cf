package main

import (
	"fmt"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// classicRate is the mark that collectors are known by, with 100 ms for each event.
const classicRate = 80_000

func (b *bench) manyConnections() error {
	ours, nginx, standard, err := b.costs(256, 60_000)
	if err != nil {
		return err
	}
	b.AtMost("Server CPU an event, against nginx", ours.Over(nginx), "x", 1.3, measure.Against(ours, nginx, " µs"))
	b.AtMost("The same, against net/http", ours.Over(standard), "x", 0.6, measure.Against(ours, standard, " µs"))
	b.Chart(measure.Chart{File: "collector", Title: "Server CPU an event", Unit: " µs", Sides: []measure.Side{
		{Name: "Evenkeel, synced to disk", Series: ours, Ours: true}, {Name: "nginx, logged with no sync", Series: nginx}, {Name: "net/http, kept nowhere", Series: standard},
	}})
	perCore := 1e6 / ours.Median()
	b.Note("Events a core-second", measure.Series{perCore}, "", fmt.Sprintf("so %d a second take %.2f cores", classicRate, classicRate/perCore))
	return nil
}

func (b *bench) fewConnections() error {
	ours, nginx, standard, err := b.costs(8, 4000)
	if err != nil {
		return err
	}
	b.Note("Server CPU an event with 8 connections, against nginx", ours.Over(nginx), "x", measure.Against(ours, nginx, " µs"))
	b.Note("The same, against net/http", ours.Over(standard), "x", measure.Against(ours, standard, " µs"))
	return nil
}

// costs returns each server's CPU µs an event: all its threads', in the kernel too.
// That takes in our syncs, but not the kernel's later writing of nginx's log.
func (b *bench) costs(connections, events int) (ours, nginx, standard measure.Series, _ error) {
	var sides []func() (float64, error)
	for _, start := range []func() (*measure.Server, error){func() (*measure.Server, error) { return b.serve("ours") }, b.startNginx, startStandard} {
		s, err := start()
		if err != nil {
			return nil, nil, nil, err
		}
		defer s.Stop()
		if _, err := b.flood(s, connections, events/4); err != nil {
			return nil, nil, nil, err
		}
		sides = append(sides, func() (float64, error) {
			unix.Sync() // so that no turn pays for what the last left unwritten
			seconds, err := s.CPU(func() error { _, err := b.flood(s, connections, events); return err })
			return seconds * 1e6 / float64(events), err
		})
	}
	series, err := measure.Interleave(b.Rounds, sides...)
	if err != nil {
		return nil, nil, nil, err
	}
	return series[0], series[1], series[2], nil
}

// latency is that of one core: flat out, and then on a schedule at half of that rate.
func (b *bench) latency() error {
	s, err := b.serve("ours")
	if err != nil {
		return err
	}
	defer s.Stop()
	var fastest float64
	for _, connections := range []int{256, 8} {
		r, err := b.send(s, "--clients", strconv.Itoa(connections), "--duration", "3s")
		if err != nil {
			return err
		}
		fastest = max(fastest, r.Rates.Good)
		b.Note(fmt.Sprintf("p99 with %d connections, flat out on one core", connections), measure.Series{r.Latency.P99}, " ms", fmt.Sprintf("%.0f events a second", r.Rates.Good))
	}
	r, err := b.send(s, "--rate", strconv.Itoa(int(fastest/2)), "--max-in-flight", "2000", "--duration", "4s")
	if err != nil {
		return err
	}
	b.Note("p99 on a schedule, at half of that", measure.Series{r.Latency.P99}, " ms", fmt.Sprintf("%.0f events a second; p50 %.1f ms", r.Rates.Good, r.Latency.P50))
	return nil
}

// garbage asks the server's own runtime, so it also counts what the connections, the
// new segments and the asking allocate.
func (b *bench) garbage() error {
	const events = 1_000_000
	s, err := b.serve("ours")
	if err != nil {
		return err
	}
	defer s.Stop()
	if _, err := b.flood(s, 256, events/5); err != nil {
		return err
	}
	const mallocs, cycles = "go_memstats_mallocs_total", "go_gc_duration_seconds_count"
	before, err := s.Metrics()
	if err != nil {
		return err
	}
	if _, err := b.flood(s, 256, events); err != nil {
		return err
	}
	after, err := s.Metrics()
	if err != nil {
		return err
	} else if after[mallocs] == 0 {
		return fmt.Errorf("the server has no metric %s", mallocs)
	}
	allocated := after[mallocs] - before[mallocs]
	b.AtMost("Allocations an event", measure.Series{allocated / events}, "", 0.01,
		fmt.Sprintf("%.0f in a million events, for 256 connections, 20 new files and a scrape", allocated))
	b.AtMost("GC cycles in those million events", measure.Series{after[cycles] - before[cycles]}, "", 0, "")
	return nil
}
