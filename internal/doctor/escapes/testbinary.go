package escapes

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/google/pprof/profile"
)

// A testBinary runs the benchmarks of one package, with every allocation profiled.
type testBinary struct {
	pkg     *listedPackage
	path    string
	timeout time.Duration // of one run
}

// A result is a benchmark's line of output.
type result struct {
	name       string
	iterations int
}

func (t *tree) buildTests(ctx context.Context, p *listedPackage, scratch string) (*testBinary, error) {
	path := filepath.Join(scratch, "bench.exe") // Windows needs the suffix, and others do not mind
	if _, err := output(t.build(ctx, "test", "-c", "-vet=off", "-o", path, p.ImportPath)); err != nil {
		return nil, fmt.Errorf("the code does not compile:\n%w", err)
	}
	return &testBinary{pkg: p, path: path}, nil
}

var resultLine = regexp.MustCompile(`(?m)(Benchmark\S*) *\t *(\d+)(\t|$)`)

// run returns the results of the benchmarks that match.
func (b *testBinary) run(ctx context.Context, pattern, benchtime string) (results []result, err error) {
	limited, cancel := context.WithTimeout(ctx, b.timeout)
	defer cancel()
	procs := strconv.Itoa(runtime.GOMAXPROCS(0))
	// Under -test.v a result is printed in one piece, whatever its benchmark prints.
	cmd := exec.CommandContext(limited, b.path, "-test.run=^$", "-test.v", "-test.bench="+pattern, "-test.benchtime="+benchtime,
		"-test.cpu="+procs, "-test.memprofilerate=1", "-test.memprofile="+b.profilePath())
	out := new(resultWriter)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = b.pkg.Dir, out, out, time.Second
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, fmt.Errorf("the benchmarks %s of %s ran for over %s: narrow them, or raise the timeout", pattern, b.pkg.ImportPath, b.timeout)
	case err != nil:
		return nil, fmt.Errorf("a benchmark of %s failed (%w):\n%s", b.pkg.ImportPath, err, out.ending())
	}
	for _, m := range out.results {
		name := m[1]
		if procs != "1" {
			name = strings.TrimSuffix(name, "-"+procs)
		}
		results = append(results, result{name, number(m[2])})
	}
	return results, nil
}

func (b *testBinary) profilePath() string { return b.path + ".pprof" }

// profile runs one benchmark for n iterations.
func (b *testBinary) profile(ctx context.Context, name string, n int) (*profile.Profile, error) {
	exactly := "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
	_ = os.Remove(b.profilePath()) // there is none before the first run
	results, err := b.run(ctx, exactly, strconv.Itoa(n)+"x")
	if err != nil {
		return nil, err
	}
	if len(results) == 0 {
		return nil, fmt.Errorf("%s of %s did not run when asked for by name: its name must be the same in every run", name, b.pkg.ImportPath)
	}
	data, err := os.ReadFile(b.profilePath())
	if err != nil {
		return nil, fmt.Errorf("%s of %s wrote no profile: %w", name, b.pkg.ImportPath, err)
	}
	return profile.ParseData(data)
}

// A resultWriter keeps the results in a test binary's output, and its end, however much is printed.
type resultWriter struct {
	results [][]string
	text    []byte
	scanned int // how much of text has been searched
}

func (w *resultWriter) Write(p []byte) (int, error) {
	const keep = 16 << 10
	w.text = append(w.text, p...)
	fresh := string(w.text[w.scanned:])
	fresh = fresh[:strings.LastIndexByte(fresh, '\n')+1]
	w.results = append(w.results, resultLine.FindAllStringSubmatch(fresh, -1)...)
	w.scanned += len(fresh)
	if over := len(w.text) - keep; over > keep {
		w.text, w.scanned = append(w.text[:0], w.text[over:]...), max(w.scanned-over, 0)
	}
	return len(p), nil
}

// ending returns the output from its panic, if there is one, or else its last lines.
func (w *resultWriter) ending() string {
	if _, crash, ok := strings.Cut(string(w.text), "panic: "); ok {
		lines := strings.SplitAfter(crash, "\n")
		return "panic: " + strings.TrimSpace(strings.Join(lines[:min(len(lines), 12)], ""))
	}
	return lastLines(string(w.text))
}
