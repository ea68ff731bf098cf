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
	traceDir = flag.String("traces", "", "replay the traces named in this `folder`'s hit_ratios.tsv, in place of made-up ones")
	peers    = flag.String("peers", "", "run only these peers, such as `fastcache,phuslu/lru`")
	entries  = flag.Int("entries", 5_000_000, "how many entries the speed part holds")
)

// A bench is what the parts share.
type bench struct {
	measure.Bench
	contenders []contender // ours first
	traces     []trace     // from -traces
	summary    table       // a row a cache
	details    []*table
}

func main() {
	b := new(bench)
	b.Main(measure.Suite{
		Rounds: 5, NoBinary: true,
		Roles: map[string]func(string) error{"holder": func(string) error { return obey(os.Stdin, os.Stdout) }},
		SetUp: b.prepare, Finish: b.printTables,
		Parts: []measure.Part{{Name: "speed", Run: b.speed}, {Name: "hits", Run: b.hitRatios}, {Name: "bytes", Run: b.equalMemory}},
	})
}

func (b *bench) printTables() error {
	for _, t := range append([]*table{&b.summary}, b.details...) {
		t.print(os.Stdout)
	}
	return nil
}

func (b *bench) prepare() (err error) {
	if *entries < 1_000_000 {
		return fmt.Errorf("-entries is %d; give at least 1000000", *entries)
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
