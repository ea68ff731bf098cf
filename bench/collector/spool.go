package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// fill puts events in a replica's spool, kills it, and returns their rate.
func (b *bench) fill(name string, events int) (rate float64, _ error) {
	s, err := b.serve(name)
	if err != nil {
		return 0, err
	}
	defer s.Stop()
	r, err := b.flood(s, 256, events)
	if err != nil {
		return 0, err
	}
	return r.Rates.Good, nil
}

// kafka fills a spool as fast as one core can, and then has that core drain it, as
// JSON, to a real broker on the other.
func (b *bench) kafka() error {
	const events = 200_000
	if err := os.MkdirAll(b.DataDir("broker"), 0o700); err != nil {
		return err
	}
	broker, err := testenv.NewBroker(b.DataDir("broker"))
	if err != nil {
		return err
	}
	broker.Prefix = []string{"taskset", "--cpu-list", measure.LoadCPU}
	defer broker.Kill()
	if err := broker.Start(); err != nil {
		return err
	}
	if err := broker.CreateTopic("events", 4, nil); err != nil {
		return err
	}
	file, err := b.Configure("draining", fmt.Sprintf("collector: {sinks: [{kafka: {brokers: [%q], topic: events, key: data.duid}}]}", broker.Addr))
	if err != nil {
		return err
	}

	var in, out measure.Series
	for range b.Rounds {
		rate, err := b.fill("ours", events)
		if err != nil {
			return err
		}
		start := time.Now()
		if _, _, err := measure.RunOn(measure.ServerCPU, b.Binary, "events", "drain", b.DataDir("ours"), "--config", file); err != nil {
			return err
		}
		in, out = append(in, rate), append(out, events/time.Since(start).Seconds())
	}
	if got, err := broker.Messages("events"); err != nil || got != int64(events*b.Rounds) {
		return errors.Join(fmt.Errorf("the topic has %d messages of %d", got, events*b.Rounds), err)
	}
	b.AtLeast("Draining to Kafka, against the intake rate", out.Over(in), "x", 1, measure.Against(out, in, " events a second"))
	return nil
}

// restart times a start after kill -9 under load, until the server is ready.
func (b *bench) restart() error {
	const events = 100_000
	var sides []func() (float64, error)
	for _, times := range []int{10, 1} {
		name := fmt.Sprint("times", times)
		if _, err := b.fill(name, times*events); err != nil {
			return err
		}
		sides = append(sides, func() (float64, error) {
			start := time.Now()
			s, err := b.serve(name)
			if err != nil {
				return 0, err
			}
			defer s.Stop()
			took := time.Since(start)
			_, err = b.flood(s, 256, 1000)
			return took.Seconds() * 1000, err
		})
	}
	series, err := measure.Interleave(3*b.Rounds, sides...)
	if err != nil {
		return err
	}
	// "The same", within what starting any process varies by.
	b.AtMost("Restart with a spool ten times as large", series[0].Over(series[1]), "x", 1.15,
		measure.Against(series[0], series[1], " ms")+"; 1.2 GB and 120 MB")
	return nil
}
