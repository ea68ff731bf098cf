// Command delivery measures the delivery service on the large book and its tape,
// and exits 1 if it misses a target. It needs Linux, two CPUs, and 1 GB of disk.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/delivery/sample"
)

var (
	rounds    = flag.Int("rounds", 7, "how many times to measure each side")
	keep      = flag.String("dir", "", "keep the generated books in this `folder`, and use them again")
	only      = flag.String("only", "", "run one `part`: load, handler, closed, memory or cpu")
	fixedSize = flag.Int("fixed", 0, "be the peer: serve a fixed body of this many `bytes`")
)

// A bench is the files that the measurements share.
type bench struct {
	*measure.Scorecard
	dir, binary string
	large       string // the book's folder
	tape        []string
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() (err error) {
	if *fixedSize > 0 {
		return serveFixed(*fixedSize)
	}
	b := &bench{dir: *keep}
	if b.dir == "" {
		if b.dir, err = os.MkdirTemp("", "evenkeel-bench-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	}
	if err := b.prepare(); err != nil {
		return err
	}
	b.Scorecard = measure.NewScorecard(os.Stdout)
	for _, step := range []struct {
		name string
		run  func() error
	}{{"load", b.loadTime}, {"handler", b.inProcess}, {"closed", b.mostlyClosed}, {"memory", b.memory}, {"cpu", b.serverCPU}} {
		if *only != "" && *only != step.name {
			continue
		}
		if err := step.run(); err != nil {
			return err
		}
	}
	return b.Err()
}

func (b *bench) prepare() error {
	b.binary, b.large = filepath.Join(b.dir, "evenkeel"), filepath.Join(b.dir, "large")
	if err := measure.Build(b.binary); err != nil {
		return err
	}
	tapeFile := filepath.Join(b.large, sample.TapeFile)
	if _, err := os.Stat(tapeFile); err != nil {
		if err := command(b.binary, "delivery", "generate", b.large, "--scale", "large"); err != nil {
			return err
		}
	}
	tape, err := os.ReadFile(tapeFile)
	b.tape = strings.Fields(string(tape))
	return err
}

func command(name string, args ...string) error {
	if out, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", name, err, out)
	}
	return nil
}
