// Command collector measures the event collector on query strings of 1 KB, and exits 1
// if it misses a target. It needs Linux, two CPUs, nginx, 5 GB of disk, and for the
// part "kafka", .ci/install-parts.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/load"
)

var (
	rounds = flag.Int("rounds", 5, "how many times to measure each side")
	only   = flag.String("only", "", "run these `parts`: cpu, few, latency, garbage, kafka, restart")
	binary = flag.String("binary", "", "use this build of evenkeel")
	bePeer = flag.Bool("peer", false, "be the net/http peer")
)

// Servers have one CPU, and whatever they talk to has the other.
const serverCPU, clientCPU = "0", "1"

// A bench is the files that the measurements share.
type bench struct {
	*measure.Scorecard
	dir, tape string
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() (err error) {
	if *bePeer {
		return serveStandard()
	}
	b := new(bench)
	if b.dir, err = os.MkdirTemp("", "evenkeel-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if *binary == "" {
		*binary = filepath.Join(b.dir, "evenkeel")
		if err := measure.Build(*binary); err != nil {
			return err
		}
	}
	b.tape = filepath.Join(b.dir, "tape")
	if err := os.WriteFile(b.tape, makeTape(), 0o600); err != nil {
		return err
	}

	b.Scorecard = measure.NewScorecard(os.Stdout)
	for _, part := range []struct {
		name string
		run  func() error
	}{{"cpu", b.manyConnections}, {"few", b.fewConnections}, {"latency", b.latency}, {"garbage", b.garbage}, {"kafka", b.kafka}, {"restart", b.restart}} {
		if *only != "" && !slices.Contains(strings.Split(*only, ","), part.name) {
			continue
		}
		if err := errors.Join(part.run(), os.RemoveAll(b.dataDir(""))); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	return b.Err()
}

func (b *bench) dataDir(name string) string { return filepath.Join(b.dir, "data", name) }

// configure writes the config of a replica, whose collector section is given.
func (b *bench) configure(name, section string) (file string, _ error) {
	file = filepath.Join(b.dir, name+".yaml")
	const settings = "listen: 127.0.0.1:0\nadmin: {listen: '127.0.0.1:0'}\nlog: {level: warn}\ndata_dir: %q\ncollector: %s\n"
	return file, os.WriteFile(file, fmt.Appendf(nil, settings, b.dataDir(name), section), 0o600)
}

func (b *bench) serve(name string) (*measure.Server, error) {
	file, err := b.configure(name, "{}")
	if err != nil {
		return nil, err
	}
	return measure.Start(serverCPU, *binary, "serve", "--config", file, "--json")
}

// send plays the tape to a server, which must acknowledge all of it.
func (b *bench) send(s *measure.Server, flags ...string) (*load.Result, error) {
	result, err := measure.Generator{Binary: *binary, CPUs: clientCPU}.Run(s.Services, append(flags,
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
