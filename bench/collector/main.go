// Command collector measures the event collector on query strings of 1 KB, and exits 1
// if it misses a target. It needs Linux, two CPUs, nginx, 5 GB of disk, and for the
// part "kafka", .ci/install-parts.
package main

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/load"
)

type bench struct {
	measure.Bench
	tape string
}

func main() {
	b := new(bench)
	part := func(name string, run func() error) measure.Part {
		return measure.Part{Name: name, Run: func() error { return errors.Join(run(), os.RemoveAll(b.DataDir(""))) }}
	}
	b.Main(measure.Suite{
		Rounds: 5,
		Roles:  map[string]func(string) error{"net/http": serveStandard},
		SetUp: func() error {
			b.tape = filepath.Join(b.Dir, "tape")
			return os.WriteFile(b.tape, makeTape(), 0o600)
		},
		Parts: []measure.Part{
			part("cpu", b.manyConnections), part("few", b.fewConnections), part("latency", b.latency),
			part("garbage", b.garbage), part("kafka", b.kafka), part("restart", b.restart),
		},
	})
}

func (b *bench) serve(name string) (*measure.Server, error) {
	return b.Serve(measure.ServerCPU, name, "collector: {}")
}

// send plays the tape to a server, which must acknowledge all of it.
func (b *bench) send(s *measure.Server, flags ...string) (*load.Result, error) {
	result, err := b.Generator().Run(s.Services, append(flags,
		"--tape", b.tape, "--busy-poll", "--expect-status", "204", "-H", "User-Agent: "+userAgent, "-H", "Referer: https://shop.example/")...)
	if err != nil {
		return nil, err
	}
	return result, result.Err()
}

// flood sends events as fast as they are acknowledged.
func (b *bench) flood(s *measure.Server, connections, events int) (*load.Result, error) {
	return b.send(s, "--clients", strconv.Itoa(connections), "--requests", strconv.Itoa(events))
}
