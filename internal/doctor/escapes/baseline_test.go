package escapes

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

const cart = "shop.BenchmarkCart"

func line(function, source string, reason Reason, objects float64) *Site {
	cost := Cost{24 * objects, objects}
	return &Site{
		Package: "shop", Function: function, Source: source, Cost: cost, Benchmarks: map[string]Cost{cart: cost},
		Reason: reason, Causes: []Cause{reason.because("")},
	}
}

func measured(sites ...*Site) *Report {
	return &Report{Sites: sites, Benchmarks: []Benchmark{{Name: cart, Iterations: 1000}}}
}

func accepted() (boxed, grown *Site) {
	return line("Cart.Add", `log("// added", id) // why`, inInterface, 1), line("Cart.Add", "c.ids = append(c.ids, id)", sliceGrowth, 40)
}

func TestGoldenBaseline(t *testing.T) {
	golden, err := os.ReadFile("testdata/baseline-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	report := measured(accepted())
	var written bytes.Buffer
	if err := report.Baseline().Write(&written); err != nil || written.String() != string(golden) {
		t.Errorf("wrote %s, %v", &written, err)
	}
	for _, text := range []string{string(golden), "\ufeff" + strings.ReplaceAll(string(golden), "\n", "\r\n")} {
		baseline, err := ReadBaseline(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if c, err := baseline.Compare(report); err != nil || len(c.New)+c.Gone > 0 || baseline.iterations(cart) != 1000 {
			t.Errorf("against itself: %+v, %v", c, err)
		}
	}
}

func TestCompare(t *testing.T) {
	boxed, grown := accepted()
	for _, tt := range []struct {
		name string
		now  []*Site
		want string // the changes, and how many lines are gone
	}{
		{"a comment and spaces", []*Site{line("Cart.Add", `log("// added",  id) /* so */`, inInterface, 1), grown}, "[] 0"},
		{"a function renamed", []*Site{line("Cart.Put", boxed.Source, inInterface, 1), grown}, "[] 0"},
		{"a variable renamed", []*Site{line("Cart.Add", `log("// added", key)`, inInterface, 1), grown}, "[] 0"},
		{"a mend", []*Site{grown}, "[] 1"},
		{"noise", []*Site{boxed, line("Cart.Add", grown.Source, sliceGrowth, 41), line("get", "return new(T)", returned, 0.006)}, "[] 0"},
		{"a new line", []*Site{boxed, grown, line("Cart.Add", "log(n)", inInterface, 1)}, "[new] 0"},
		{"one for another", []*Site{grown, line("Cart.Add", "s = a + b", concatenation, 1)}, "[new] 1"},
		{"one operation in fifty", []*Site{boxed, grown, line("get", "return new(T)", returned, 0.02)}, "[new] 0"},
		{"a slice that only grows", []*Site{boxed, grown, line("get", "all = append(all, x)", sliceGrowth, 0.002)}, "[new] 0"},
		{"a copy in another function", []*Site{boxed, grown, line("Cart.Put", boxed.Source, inInterface, 1)}, "[new] 0"},
		{"a line twice", []*Site{boxed, boxed, grown}, "[from 1 to 2 objects an operation in BenchmarkCart] 0"},
		{"called more", []*Site{boxed, line("Cart.Add", grown.Source, sliceGrowth, 42)}, "[from 40 to 42 objects an operation in BenchmarkCart] 0"},
	} {
		c, err := measured(boxed, grown).Baseline().Compare(measured(tt.now...))
		if err != nil {
			t.Fatal(err)
		}
		var changes []string
		for _, regression := range c.New {
			changes = append(changes, regression.Change)
		}
		if got := fmt.Sprint(slices.Compact(changes), " ", c.Gone); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.name, got, tt.want)
		}
	}
}

func TestCompareProfiles(t *testing.T) {
	sampled := func(samples float64) *Report {
		site := line("get", "return new(T)", returned, samples*(512<<10)/24)
		site.Benchmarks = nil
		return &Report{Sites: []*Site{site}, period: 512 << 10}
	}
	empty := new(Report).Baseline()
	for samples, want := range map[float64]int{2: 0, 20: 1} {
		if c, err := empty.Compare(sampled(samples)); err != nil || len(c.New) != want {
			t.Errorf("%v samples: %+v, %v", samples, c, err)
		}
	}
	if _, err := empty.Compare(measured()); err == nil {
		t.Error("benchmarks were compared with a profile")
	}
}

func TestFaultyBaselines(t *testing.T) {
	const head = `{"format": "evenkeel escapes baseline", `
	for text, want := range map[string]string{
		"":                                       "line 1 is not JSON",
		"{\n<<<<<<< HEAD\n}":                     "line 2 is not JSON",
		`{"sites": []}`:                          "not a baseline",
		`[1]`:                                    "not a baseline",
		head + `"allocations": 7, "version": 2}`: "newer evenkeel",
		head + `"version": 1, "allocations": [null]}`:     "null",
		head + `"version": 1, "iterations": {"p.B": -1}}`: "-1 iterations",
	} {
		if _, err := ReadBaseline(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
