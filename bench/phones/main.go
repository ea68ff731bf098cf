// Command phones measures reveals against the usual build, both warm in front of
// one slow source, and exits 1 if a target is missed. It needs Linux, two CPUs,
// 5 GB of memory and 2 GB of disk.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

var (
	sellers  = flag.Int("sellers", 5_000_000, "how many sellers to cache")
	cycles   = flag.Int("cycles", 3, "how many of the baseline's GC cycles each measurement spans")
	only     = flag.String("only", "", "leave out the tail latencies with `cpu`")
	profile  = flag.String("cpuprofile", "", "write our server's profile, on batches of 50, to this `file`")
	upstream = flag.String("baseline", "", "be the baseline, in front of the source at this `URL`")
)

// A bench is the two servers, warm, and what loads them.
type bench struct {
	*measure.Scorecard
	source         *source
	ours, baseline *measure.Server
	generator      measure.Generator
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() (err error) {
	if *upstream != "" {
		return serveBaseline(*upstream)
	}
	dir, err := os.MkdirTemp("", "evenkeel-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	b := &bench{source: startSource(), generator: measure.Generator{Binary: filepath.Join(dir, "evenkeel"), CPUs: "1"}}
	defer b.source.Close()
	defer b.stopServers()
	if err := b.startServers(dir); err != nil {
		return err
	}

	b.Scorecard = measure.NewScorecard(os.Stdout)
	for _, step := range []func() error{b.stampede, b.warm, b.compare} {
		if err := step(); err != nil {
			return err
		}
	}
	return b.Err()
}
