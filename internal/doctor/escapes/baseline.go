package escapes

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	baselineFormat   = "evenkeel escapes baseline"
	baselineVersion  = 1
	maxBaselineBytes = 64 << 20
)

// A Baseline is the allocations that are accepted. It knows a line by its
// function and its code, and not by its number, so lines may move.
type Baseline struct {
	Format     string         `json:"format"`
	Version    int            `json:"version"`
	Iterations map[string]int `json:"iterations,omitempty"` // by benchmark; none if it is of a profile
	Entries    []*entry       `json:"allocations"`
}

// An entry is the lines of a function that have the same code, usually one.
type entry struct {
	Package  string             `json:"package"`
	Function string             `json:"function"`
	Code     string             `json:"code"`
	Lines    int                `json:"lines"`
	Reasons  []Reason           `json:"reasons"`
	Objects  map[string]float64 `json:"objects_per_op,omitempty"` // by benchmark

	sites []*Site // costliest first
}

// Baseline returns the baseline that accepts all of the report.
func (r *Report) Baseline() *Baseline {
	b := &Baseline{Format: baselineFormat, Version: baselineVersion, Iterations: map[string]int{}, Entries: []*entry{}}
	for _, benchmark := range r.Benchmarks {
		b.Iterations[benchmark.Name] = benchmark.Iterations
	}
	entries := map[[3]string]*entry{}
	for _, site := range r.Sites {
		key := [3]string{site.Package, site.Function, withoutComments(site.Source)}
		if entries[key] == nil {
			entries[key] = &entry{Package: key[0], Function: key[1], Code: key[2], Objects: map[string]float64{}}
		}
		entries[key].add(site)
	}
	for _, key := range slices.SortedFunc(maps.Keys(entries), func(a, b [3]string) int { return slices.Compare(a[:], b[:]) }) {
		b.Entries = append(b.Entries, entries[key])
	}
	return b
}

func (e *entry) add(site *Site) {
	e.sites, e.Lines = append(e.sites, site), e.Lines+1
	for _, cause := range site.Causes {
		e.Reasons = append(e.Reasons, cause.Reason)
	}
	slices.Sort(e.Reasons)
	e.Reasons = slices.Compact(e.Reasons)
	for benchmark, cost := range site.Benchmarks {
		e.Objects[benchmark] = math.Round(100*(e.Objects[benchmark]+cost.Objects)) / 100
	}
}

// withoutComments returns a line of Go without its comments, and with single spaces, which gofmt's alignment leaves alone.
func withoutComments(line string) string {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(line))
	s.Init(file, []byte(line), nil, scanner.ScanComments)
	code := []byte(line)
	for pos, kind, text := s.Scan(); kind != token.EOF; pos, kind, text = s.Scan() {
		if kind == token.COMMENT {
			copy(code[file.Offset(pos):], strings.Repeat(" ", len(text)))
		}
	}
	return strings.Join(strings.Fields(string(code)), " ")
}

// Write writes the baseline as JSON, in an order that keeps its diffs small.
func (b *Baseline) Write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(b)
}

// ReadBaseline reads what [Baseline.Write] wrote.
func ReadBaseline(r io.Reader) (*Baseline, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxBaselineBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxBaselineBytes {
		return nil, fmt.Errorf("a baseline is at most %d MiB", maxBaselineBytes>>20)
	}
	b := new(Baseline)
	// A field of another type is skipped, so a newer version still shows.
	err = json.Unmarshal(text, b)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(text[:min(syntax.Offset, int64(len(text)))], []byte("\n")), err)
	}
	switch {
	case b.Format != baselineFormat || b.Version < 1:
		return nil, errors.New("not a baseline of allocations")
	case b.Version > baselineVersion:
		return nil, fmt.Errorf("it is from a newer evenkeel: its version is %d, and this one reads up to %d", b.Version, baselineVersion)
	case err != nil:
		return nil, err
	case slices.Contains(b.Entries, nil):
		return nil, errors.New("one of its allocations is null")
	}
	for _, benchmark := range slices.Sorted(maps.Keys(b.Iterations)) {
		if n := b.Iterations[benchmark]; n < 1 || n > MaxIterations {
			return nil, fmt.Errorf("%s has %d iterations, which is not from 1 to %d", benchmark, n, MaxIterations)
		}
	}
	return b, nil
}

// iterations returns 0 for a benchmark that is not in the baseline, or if there is none.
func (b *Baseline) iterations(benchmark string) int {
	return cmp.Or(b, new(Baseline)).Iterations[benchmark]
}
