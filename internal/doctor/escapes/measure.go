package escapes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Bench says which benchmarks to run, and how.
type Bench struct {
	Pattern    string        // as go test's -bench
	Iterations int           // of each; 0 for the baseline's, or else for as many as take a moment
	Baseline   *Baseline     // may be nil
	Timeout    time.Duration // of each run; 0 for ten minutes
	Progress   func(doing string)
}

const (
	mostIterations = 10_000 // that are chosen
	trialTime      = "20ms" // a measurement takes up to thirty times this

	// A line that allocates less than both of these in an operation is noise.
	leastObjects = 0.005
	leastBytes   = 1
)

// MaxIterations is the most that may be asked for.
const MaxIterations = 100_000_000

// Measure runs benchmarks, and says what each line allocates in one operation, and why.
//
// Each runs twice, for n and 2n iterations. The difference is n operations,
// without the set-up or anything else that happens once.
func Measure(ctx context.Context, source Source, bench Bench) (*Report, error) {
	first, _, _ := strings.Cut(bench.Pattern, "/")
	if _, err := regexp.Compile(bench.Pattern); err != nil {
		return nil, fmt.Errorf("the pattern of benchmarks: %w", err)
	}
	t, err := loadTree(ctx, source)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "evenkeel-escapes-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	unpacked, err := t.unpackTiny(ctx, scratch)
	if err != nil {
		return nil, err
	}

	m := measurement{tree: t, Bench: bench, scratch: scratch, costs: map[string]map[origin]Cost{}}
	var declared []string
	for _, p := range t.named {
		names, mayMatch := t.benchmarksOf(p, first)
		declared = append(declared, names...)
		if mayMatch {
			if err := m.measurePackage(ctx, p); err != nil {
				return nil, err
			}
		}
	}
	if len(m.benchmarks) == 0 {
		return nil, noBenchmark(bench.Pattern, declared)
	}
	m.report("asking the compiler")
	report, err := t.explain(ctx, m.costs)
	if err != nil {
		return nil, err
	}
	report.Benchmarks, report.Notes = m.benchmarks, append(report.Notes, m.notes...)
	if !unpacked {
		report.Notes = append(report.Notes, "objects under 16 bytes share blocks, and only the first in each was counted: counting all needs a Go that is installed outside the module cache, and no -overlay in GOFLAGS")
	}
	return report, nil
}

// benchmarksOf returns the benchmarks that a package declares, and whether it is
// worth building for the first part of a pattern. One that cannot be parsed is, for the compiler's error.
func (t *tree) benchmarksOf(p *listedPackage, pattern string) (names []string, mayMatch bool) {
	matcher, err := regexp.Compile(pattern)
	mayMatch = err != nil && p.hasTests() // the slash was within brackets
	for _, name := range slices.Concat(p.TestGoFiles, p.XTestGoFiles) {
		file := t.fileOf(p, name)
		file.read()
		mayMatch = mayMatch || file.broken
		for _, decl := range file.syntax.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok && function.Recv == nil && strings.HasPrefix(function.Name.Name, "Benchmark") {
				names = append(names, function.Name.Name)
			}
		}
	}
	return names, mayMatch || err == nil && slices.ContainsFunc(names, matcher.MatchString)
}

func noBenchmark(pattern string, declared []string) error {
	const most = 12
	if len(declared) == 0 {
		return errors.New("there is no benchmark in these packages: write one, or give a profile")
	}
	slices.Sort(declared)
	if declared = slices.Compact(declared); len(declared) > most {
		declared = append(declared[:most], fmt.Sprintf("and %d more", len(declared)-most))
	}
	return fmt.Errorf("no benchmark that matches %q ran; these packages have %s", pattern, strings.Join(declared, ", "))
}

type measurement struct {
	*tree
	Bench
	scratch string

	benchmarks []Benchmark
	costs      map[string]map[origin]Cost // of one operation, by benchmark
	notes      []string
}

func (m *measurement) report(doing string) {
	if m.Progress != nil {
		m.Progress(doing)
	}
}

func (m *measurement) measurePackage(ctx context.Context, p *listedPackage) error {
	m.report("building " + p.ImportPath)
	binary, err := m.buildTests(ctx, p, m.scratch)
	if err != nil {
		return err
	}
	binary.timeout = cmp.Or(m.Timeout, 10*time.Minute)
	trials, err := binary.run(ctx, m.Pattern, trialTime)
	if err != nil {
		return err
	}
	for _, trial := range trials {
		benchmark := Benchmark{Name: p.ImportPath + "." + trial.name}
		m.report("measuring " + benchmark.Name)
		benchmark.Iterations = cmp.Or(m.Iterations, m.Baseline.iterations(benchmark.Name), iterationsAfter(trial.iterations))
		costs, err := m.perOperation(ctx, binary, trial.name, benchmark.Iterations)
		if err != nil {
			return err
		}
		m.add(benchmark, costs)
	}
	return nil
}

// iterationsAfter returns a power of ten, so that most runs choose the same.
func iterationsAfter(trial int) int {
	n := 10
	for n <= trial && n < mostIterations {
		n *= 10
	}
	return n
}

func (m *measurement) perOperation(ctx context.Context, binary *testBinary, name string, n int) (map[origin]Cost, error) {
	// Asked for one iteration, the testing package skips its usual first run of one.
	n = max(n, 2)
	difference := map[origin]Cost{}
	for _, run := range []struct{ iterations, sign int }{{n, -1}, {2 * n, 1}} {
		p, err := binary.profile(ctx, name, run.iterations)
		if err != nil {
			return nil, err
		}
		costs, err := m.origins(p)
		if err != nil {
			return nil, err
		}
		for o, cost := range costs {
			difference[o] = difference[o].plus(cost.times(float64(run.sign)))
		}
	}
	for o, cost := range difference {
		difference[o] = Cost{cost.Bytes / float64(n), cost.Objects / float64(n)}
	}
	return difference, nil
}

// add keeps a benchmark's costs, without the noise.
func (m *measurement) add(benchmark Benchmark, costs map[origin]Cost) {
	lines := map[place]Cost{}
	for o, cost := range costs {
		lines[o.place] = lines[o.place].plus(cost)
	}
	maps.DeleteFunc(costs, func(o origin, cost Cost) bool {
		// Whether a library finds its sync.Pool empty, and sets itself up again, is chance.
		if all := cost.times(float64(benchmark.Iterations)); o.library != "" && cost.Objects < 0.5 && all.Objects <= 32 && all.Bytes <= 4<<10 {
			return true
		}
		line := lines[o.place]
		return cost.Objects <= 0 || cost.Bytes <= 0 || line.Objects <= 0 || line.Objects < leastObjects && line.Bytes < leastBytes
	})
	// The runtime and the profiler make a few objects of their own, and never the same number.
	const strays = 200
	if elsewhere := costs[origin{}]; elsewhere.Objects >= 0.5 && elsewhere.Objects*float64(benchmark.Iterations) > strays {
		m.notes = append(m.notes, fmt.Sprintf("%s also makes %.1f objects an operation, of %.0f bytes, in goroutines that run none of your code",
			benchmark.Name, elsewhere.Objects, elsewhere.Bytes))
	}
	delete(costs, origin{})
	for _, cost := range costs {
		benchmark.Cost = benchmark.plus(cost)
	}
	m.benchmarks, m.costs[benchmark.Name] = append(m.benchmarks, benchmark), costs
}
