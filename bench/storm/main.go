// Command storm sends a back end twenty times its capacity, through the gateway
// and through its peers, and exits 1 if the gateway misses a target. It needs
// Linux, two CPUs, and nginx, haproxy, traefik and caddy on the PATH.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

var (
	rounds  = flag.Int("rounds", 3, "how many storms to send through the gateway; a peer gets one")
	only    = flag.String("only", "", "run one `part`: storm, cold, calm or peers")
	binary  = flag.String("binary", "", "measure this `evenkeel`, and build none")
	backend = flag.String("backend", "", "be the back end, with this `work`: even or mixed")
)

// The proxy has a CPU to itself. The back end, which mostly sleeps, shares the generator's.
const proxyCPU, otherCPU = "0", "1"

// A bench is what the parts share.
type bench struct {
	*measure.Scorecard
	dir, binary string
}

type part struct {
	name string
	run  func() error
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() (err error) {
	if *backend != "" {
		return serveBackend(*backend)
	}
	b := &bench{binary: *binary}
	parts := slices.DeleteFunc([]part{{"storm", b.storms}, {"cold", b.coldStorms}, {"calm", b.calm}, {"peers", b.peerStorms}},
		func(p part) bool { return *only != "" && *only != p.name })
	if len(parts) == 0 || *rounds < 1 {
		return errors.New("-only takes storm, cold, calm or peers, and -rounds at least 1")
	}
	if b.dir, err = os.MkdirTemp("", "evenkeel-bench-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.binary == "" {
		b.binary = filepath.Join(b.dir, "evenkeel")
		if err := measure.Build(b.binary); err != nil {
			return err
		}
	}
	b.Scorecard = measure.NewScorecard(os.Stdout)
	for _, p := range parts {
		if err := p.run(); err != nil {
			return err
		}
	}
	return b.Err()
}
