// Command gateway measures the gateway's CPU beside other proxies, counts its calls
// in a storm on a cached URL, and runs h2spec and http-cache-tests against it. It exits
// 1 if it misses a target. It needs Linux and two CPUs.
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
	only       = flag.String("only", "", "run one `part`: cpu, cached, h2spec or cache-tests")
	rounds     = flag.Int("rounds", 7, "how many times to measure each proxy's CPU")
	requests   = flag.Int("requests", 20_000, "in each of those rounds")
	binary     = flag.String("binary", "", "measure this `file`, and build none")
	cacheTests = flag.String("cache-tests", "node_modules/http-cache-tests", "the `folder` where npm installed that suite")
	beBackend  = flag.Bool("backend", false, "be the back end that answers with 1 KB")
)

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
	if *beBackend {
		return serveFixed()
	}
	b := &bench{binary: *binary}
	parts := []part{{"h2spec", b.h2spec}, {"cache-tests", b.cacheTests}, {"cached", b.cachedStorm}, {"cpu", b.cpu}}
	if parts = slices.DeleteFunc(parts, func(p part) bool { return *only != "" && *only != p.name }); len(parts) == 0 {
		return fmt.Errorf("there is no part %q; see -help", *only)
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
			return fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return b.Err()
}

// serve starts a gateway with one route, and with any other settings given.
func (b *bench) serve(cpus, route, settings string) (*measure.Server, error) {
	file := filepath.Join(b.dir, "evenkeel.yaml")
	text := fmt.Appendf(nil, `
listen: 127.0.0.1:0
admin: {listen: "127.0.0.1:0"}
log: {level: error}
gateway: {listen: "127.0.0.1:0", routes: [{path: /, %s}], %s}
`, route, settings)
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return nil, err
	}
	return measure.Start(cpus, b.binary, "serve", "--config", file, "--json")
}
