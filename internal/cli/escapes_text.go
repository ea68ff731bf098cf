package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/doctor/escapes"
	"github.com/evenkeel-go/evenkeel/internal/report"
)

func (c *escapesCommand) print(w io.Writer, result escapesResult) {
	if len(result.Benchmarks) > 0 {
		table := report.Table{Columns: report.Numbers("benchmark", "B/op", "allocs/op")}
		for _, benchmark := range result.Benchmarks {
			table.Rows = append(table.Rows, []string{benchmarkLabel(result.Report, benchmark.Name), amount(benchmark.Bytes), amount(benchmark.Objects)})
		}
		table.WriteText(w)
		fmt.Fprintln(w)
	}
	if result.Baseline != nil {
		printAgainstBaseline(w, result)
	} else {
		c.printSites(w, result.Report)
	}
	for _, note := range result.Notes {
		report.Note{Title: "note", Text: note}.WriteText(w)
	}
}

func (c *escapesCommand) printSites(w io.Writer, r *escapes.Report) {
	shown := r.Sites
	if c.Top > 0 {
		shown = shown[:min(c.Top, len(shown))]
	}
	for _, site := range shown {
		printSite(w, r, site, "")
	}
	switch {
	case len(r.Sites) == 0:
		fmt.Fprintln(w, "no line allocates")
	case len(r.Sites) == 1:
		fmt.Fprintln(w, "1 line allocates")
	case len(shown) < len(r.Sites):
		fmt.Fprintf(w, "%d lines allocate; --top 0 shows the other %d\n", len(r.Sites), len(r.Sites)-len(shown))
	default:
		fmt.Fprintf(w, "%d lines allocate\n", len(r.Sites))
	}
}

func printAgainstBaseline(w io.Writer, result escapesResult) {
	comparison := result.Baseline
	for _, regression := range comparison.New {
		printSite(w, result.Report, regression.Site, regression.Change)
	}
	if len(comparison.New) == 0 {
		fmt.Fprintln(w, "no new allocation")
	}
	if comparison.Gone > 0 {
		fmt.Fprintf(w, "gone since the baseline: %s; save it again to keep that gain\n", count(comparison.Gone, "line"))
	}
	if len(comparison.NotRun) > 0 {
		fmt.Fprintf(w, "not run: %s of the baseline, such as %s\n", count(len(comparison.NotRun), "benchmark"), report.Printable(comparison.NotRun[0]))
	}
}

func printSite(w io.Writer, r *escapes.Report, site *escapes.Site, change string) {
	cost := fmt.Sprintf("%s bytes in %s objects", amount(site.Bytes), amount(site.Objects))
	if len(r.Benchmarks) > 0 {
		cost = fmt.Sprintf("%s B/op  %s allocs/op", amount(site.Bytes), amount(site.Objects))
	}
	if len(r.Benchmarks) > 1 {
		cost += " in " + benchmarkLabel(r, site.Benchmark)
	}
	fmt.Fprintln(w, report.Printable(fmt.Sprintf("%s:%d  %s  %s", fromHere(site.Path), site.Line, site.Function, cost)))
	fmt.Fprintf(w, "    %.160s\n", report.Printable(site.Source))
	for _, cause := range site.Causes {
		fmt.Fprintf(w, "    why:  %s\n", report.Printable(cause.Text))
	}
	fmt.Fprintf(w, "    mend: %s\n", site.Advice())
	if change != "" {
		fmt.Fprintf(w, "    since the baseline: %s\n", report.Printable(change))
	}
	fmt.Fprintln(w)
}

// benchmarkLabel leaves out the package, if all the benchmarks are in one.
func benchmarkLabel(r *escapes.Report, name string) string {
	pkg, short := escapes.SplitBenchmark(name)
	for _, other := range r.Benchmarks {
		if otherPkg, _ := escapes.SplitBenchmark(other.Name); otherPkg != pkg {
			return pkg[strings.LastIndexByte(pkg, '/')+1:] + "." + short
		}
	}
	return short
}

// fromHere returns a path from the working directory, if the file is below it.
func fromHere(path string) string {
	here, _ := os.Getwd() // without it, Rel fails
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

// amount spells a figure with no commas, as go test does.
func amount(v float64) string { return strings.ReplaceAll(report.Number(v), ",", "") }
