// Command load measures "evenkeel load" beside wrk and vegeta, and against
// servers whose truth is known. It exits 1 if it misses a target. It needs
// Linux, two CPUs, and both peers on the PATH.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

const serverCPU, generatorCPU = "0", "1"

var (
	rounds = flag.Int("rounds", 5, "how many times to measure each side")
	only   = flag.String("only", "", "run these `parts`, of closed,open,stall,capacity,memory")
	binary = flag.String("binary", "", "measure this `file`, and build none")
	role   = flag.String("serve", "", "be the `server`: fixed, stalling or limited")
)

type bench struct {
	*measure.Scorecard
	ours measure.Generator
	dir  string
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() (err error) {
	if *role != "" {
		return serve(*role)
	}
	b := &bench{ours: measure.Generator{Binary: *binary, CPUs: generatorCPU}}
	if b.dir, err = os.MkdirTemp("", "evenkeel-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if *binary == "" {
		b.ours.Binary = filepath.Join(b.dir, "evenkeel")
		if err := measure.Build(b.ours.Binary); err != nil {
			return err
		}
	}
	b.Scorecard = measure.NewScorecard(os.Stdout)
	for _, part := range []struct {
		name, server string
		run          func(url string) error
	}{
		{"closed", "fixed", b.closed}, {"open", "fixed", b.open}, {"stall", "stalling", b.stall},
		{"capacity", "limited", b.capacity}, {"memory", "fixed", b.memory},
	} {
		if *only == "" || slices.Contains(strings.Split(*only, ","), part.name) {
			if err := withServer(part.server, part.run); err != nil {
				return fmt.Errorf("%s: %w", part.name, err)
			}
		}
	}
	return b.Err()
}

func withServer(role string, run func(url string) error) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	server, err := measure.Start(serverCPU, self, "-serve", role)
	if err != nil {
		return err
	}
	defer server.Stop()
	return run(server.Services + "/")
}
