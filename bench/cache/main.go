// Command cache measures the cache package beside eight others, and exits 1 if it
// misses a target. It needs Linux, two CPUs, and 10 GB of memory.
package main

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

var (
	rounds   = flag.Int("rounds", 7, "how many times to measure each side")
	only     = flag.String("only", "", "run one `part`: speed, hits or bytes")
	traceDir = flag.String("traces", "", "replay the traces named in this `folder`'s hit_ratios.tsv, in place of made-up ones")
	peers    = flag.String("peers", "", "run only these peers, such as `fastcache,phuslu/lru`")
	entries  = flag.Int("entries", 5_000_000, "how many entries the speed part holds")
	isChild  = flag.Bool("child", false, "hold one cache, and obey the orders on standard input")
)

// A bench is what the parts share.
type bench struct {
	*measure.Scorecard
	contenders []contender // ours first
	traces     []trace     // from -traces
	summary    table       // a row a cache
	details    []*table
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	if *isChild {
		return obey(os.Stdin, os.Stdout)
	}
	b := new(bench)
	parts := []part{{"speed", b.speed}, {"hits", b.hitRatios}, {"bytes", b.equalMemory}}
	parts = slices.DeleteFunc(parts, func(p part) bool { return *only != "" && *only != p.name })
	if len(parts) == 0 {
		return fmt.Errorf("-only is %q; give speed, hits or bytes", *only)
	}
	if err := b.prepare(); err != nil {
		return err
	}
	b.Scorecard = measure.NewScorecard(os.Stdout)
	for _, part := range parts {
		if err := part.run(); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	for _, t := range append([]*table{&b.summary}, b.details...) {
		t.print(os.Stdout)
	}
	return b.Err()
}

type part struct {
	name string
	run  func() error
}

func (b *bench) prepare() (err error) {
	if *rounds < 1 || *entries < 1_000_000 {
		return fmt.Errorf("-rounds is %d and -entries %d; give at least 1 and 1000000", *rounds, *entries)
	}
	b.contenders = contenders
	if *peers != "" {
		b.contenders = slices.Clone(contenders[:firstPeer])
		for name := range strings.SplitSeq(*peers, ",") {
			peer, err := contenderNamed(name)
			if err != nil {
				return err
			}
			b.contenders = append(b.contenders, peer)
		}
	}
	if *traceDir != "" {
		b.traces, err = readTraces(*traceDir)
	}
	return err
}

// progress says what a long run is doing.
func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"…\n", args...) }
