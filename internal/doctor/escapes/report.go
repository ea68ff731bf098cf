// Package escapes says which lines of a Go module allocate, and why.
//
// It joins three sources. An allocation profile has the lines and their cost.
// The compiler's assembly listing has the call into the runtime that each line
// makes, which tells a growing slice from a string conversion. Its escape
// analysis has the way by which a value came to need the heap.
//
// [Explain] reads a profile that exists, and [Measure] makes one from benchmarks.
package escapes

import (
	"cmp"
	"slices"
	"strings"
)

// Source is the code to examine.
type Source struct {
	Dir      string   // a folder in the module; empty for the working directory
	Packages []string // as the go command takes them; empty for the whole module
	Tags     string   // build tags, separated by commas
}

// A Cost is an amount of allocation: for one operation of a benchmark, or in all of a profile.
type Cost struct {
	Bytes   float64 `json:"bytes"`
	Objects float64 `json:"objects"`
}

func (c Cost) plus(d Cost) Cost { return Cost{c.Bytes + d.Bytes, c.Objects + d.Objects} }

func (c Cost) times(k float64) Cost { return Cost{c.Bytes * k, c.Objects * k} }

// costlierFirst orders costs by their bytes.
func costlierFirst(c, d Cost) int {
	return cmp.Or(cmp.Compare(d.Bytes, c.Bytes), cmp.Compare(d.Objects, c.Objects))
}

// A Report lists the lines that allocate.
type Report struct {
	Sites      []*Site     `json:"sites"`                // costliest first
	Benchmarks []Benchmark `json:"benchmarks,omitempty"` // none if a profile was read
	Notes      []string    `json:"notes"`                // what limits the findings

	period int64 // the mean bytes between a profile's samples
	byLine map[position]*Site
}

// A Benchmark is one that was measured, with all that an operation allocates.
type Benchmark struct {
	Name       string `json:"name"` // after its package's path, as in example.com/shop.BenchmarkCart/big
	Iterations int    `json:"iterations"`
	Cost
}

// A Site is a line that allocates.
type Site struct {
	Package  string `json:"package"`
	Function string `json:"function"` // the declaration around the line, as in Cart.Add
	File     string `json:"file"`     // from the module's root
	Path     string `json:"-"`        // on this machine
	Line     int    `json:"line"`
	Source   string `json:"source"`

	Cost                       // in the benchmark where it is greatest, or in the profile
	Benchmark  string          `json:"benchmark,omitempty"` // that benchmark
	Benchmarks map[string]Cost `json:"benchmarks,omitempty"`

	Reason Reason  `json:"reason"` // of the first cause
	Causes []Cause `json:"causes"` // costliest first, and at least one
}

// A position is a line of a file.
type position struct {
	file string
	line int
}

// At returns the site at a line of a file, named as the profile names it, or nil.
func (r *Report) At(file string, line int) *Site { return r.byLine[position{file, line}] }

// Why says in one line why the site allocates.
func (s *Site) Why() string {
	texts := make([]string, len(s.Causes))
	for i, cause := range s.Causes {
		texts[i] = cause.Text
	}
	return strings.Join(texts, "; ")
}

// Advice is the mend for the site's costliest cause.
func (s *Site) Advice() string { return s.Causes[0].Advice }

func (r *Report) sort() {
	slices.SortFunc(r.Sites, func(a, b *Site) int {
		return cmp.Or(costlierFirst(a.Cost, b.Cost), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
}

// SplitBenchmark returns the two parts of a benchmark's name.
func SplitBenchmark(name string) (importPath, short string) {
	importPath, short, _ = strings.Cut(name, ".Benchmark")
	return importPath, "Benchmark" + short
}
