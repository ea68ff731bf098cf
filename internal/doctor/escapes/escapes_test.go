package escapes

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"
)

// shop copies the test module to a folder with a space in its name.
func shop(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "my shop")
	if err := os.CopyFS(dir, os.DirFS("testdata/shop")); err != nil {
		t.Fatal(err)
	}
	return dir
}

var marker = regexp.MustCompile(`\S +// ([a-z-]+)$`)

// marked returns the reason that a comment gives for each line of some files.
func marked(t *testing.T, files ...string) map[position][]Reason {
	want := map[position][]Reason{}
	for _, name := range files {
		text, err := os.ReadFile("testdata/shop/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(text), "\n") {
			if m := marker.FindStringSubmatch(line); m != nil {
				want[position{name, i + 1}] = []Reason{Reason(m[1])}
			}
		}
	}
	return want
}

func reasonsIn(report *Report) map[position][]Reason {
	got := map[position][]Reason{}
	for _, site := range report.Sites {
		at := position{site.File, site.Line}
		for _, cause := range site.Causes {
			got[at] = slices.Compact(append(got[at], cause.Reason))
		}
	}
	return got
}

func TestMeasure(t *testing.T) {
	t.Parallel()
	dir := shop(t)
	want := marked(t, "shop.go", "lib/lib.go", "shop_test.go", "outer_test.go")
	// The second run is from another folder, and the build cache replays the compiler's remarks.
	for _, source := range []Source{{Dir: dir, Packages: []string{"./..."}}, {Dir: filepath.Join(dir, "lib"), Packages: []string{".."}}} {
		report, err := Measure(t.Context(), source, Bench{Pattern: ".", Iterations: 200})
		if err != nil {
			t.Fatal(err)
		}
		// Whether a goroutine has to wait is chance.
		report.Sites = slices.DeleteFunc(report.Sites, func(s *Site) bool { return s.Reason == inRuntime })
		if diff := cmp.Diff(want, reasonsIn(report)); diff != "" {
			t.Errorf("the reasons, by line (-want +got):\n%s", diff)
		}
		if first := report.Sites[0]; first.Function != "large" || math.Round(first.Objects) != 1 || first.Bytes < 70_000 {
			t.Errorf("the costliest is %+v", first)
		}
		for _, site := range report.Sites {
			if site.Function == "small" && (site.Objects != 1 || len(site.Causes) != 1) {
				t.Errorf("%s: %v objects, %s", site.Source, site.Objects, site.Why())
			}
		}
		const prefix = "example.com/shop.v2.Benchmark"
		if diff := cmp.Diff([]Benchmark{
			{prefix + "Sizes/n=1_(a+b)", 200, Cost{32, 1}}, {prefix + "Sizes/n=3_(a+b)", 200, Cost{96, 3}},
			{prefix + "Nothing", 200, Cost{}}, {prefix + "Outer", 200, Cost{16, 2}},
		}, report.Benchmarks[1:]); diff != "" {
			t.Errorf("the benchmarks (-want +got):\n%s", diff)
		}
	}
}

func TestExplain(t *testing.T) {
	t.Parallel()
	run := exec.CommandContext(t.Context(), "go", "run", "./cmd/till")
	run.Dir = "testdata/shop"
	built, _ := filepath.Abs(run.Dir)
	taken, err := output(run)
	if err != nil {
		t.Fatal(err)
	}
	dir := shop(t)
	want := marked(t, "shop.go", "lib/lib.go", "cmd/till/main.go")
	for name, root := range map[string]string{"trimpath": "example.com/shop.v2", "a release": "example.com/shop.v2@v1.0.0", "Windows": "C:/a b/src"} {
		p, err := profile.Parse(bytes.NewReader(taken))
		if err != nil {
			t.Fatal(err)
		}
		for _, function := range p.Function {
			function.Filename = strings.Replace(function.Filename, filepath.ToSlash(built), root, 1)
		}
		report, err := Explain(t.Context(), Source{Dir: filepath.Join(dir, "cmd")}, p)
		if err != nil {
			t.Fatal(err)
		}
		got := reasonsIn(report)
		for at, reasons := range want {
			site := report.At(root+"/"+at.file, at.line)
			if site == nil && got[at] == nil && (place{&sourceFile{path: filepath.Join(dir, at.file)}, at.line}).isTiny() {
				continue
			}
			if site == nil || !slices.Equal(got[at], reasons) {
				t.Errorf("%s: %s line %d has %v, want %v", name, at.file, at.line, got[at], reasons)
			}
		}
	}
}

// isTiny reports whether a stock runtime may pack the line's object out of a profile's sight.
func (p place) isTiny() bool {
	return p.function() == "small" || strings.HasPrefix(p.text(), "total :=")
}

func TestClosureOfALibraryIsNotTheUsers(t *testing.T) {
	tree, err := loadTree(t.Context(), Source{Dir: "testdata/shop"})
	if err != nil {
		t.Fatal(err)
	}
	found := tree.locate(&profile.Profile{Function: []*profile.Function{
		{Name: "example.com/shop%2ev2.All", Filename: "/src/shop.go"},
		{Name: "example.com/shop%2ev2/lib.Wrap[go.shape.*net/url.URL]", Filename: "/src/lib/lib.go"},
		{Name: "example.com/shop%2ev2.All.Each.func1", Filename: "/go/pkg/mod/example.org/other@v1.0.0/shop.go"},
	}})
	if len(found) != 2 || found["/src/shop.go"] == nil || found["/src/lib/lib.go"] == nil {
		t.Errorf("found %v", found)
	}
}

func FuzzReadListing(f *testing.F) {
	f.Add("p.F STEXT size=1\n\t0x0024 00036 (/a.go:7)\tCALL\truntime.newobject(SB)\n\t0x0029 00041 (/a.go:7)\tRET\n" +
		"./a.go:7:9: &T{...} escapes to heap in F:\n./a.go:7:9:   flow: ~r0 ← &{storage for &T{...}}:\n" +
		"./a.go:7:9:     from return &T{...} (return) at ./a.go:7:2\n")
	file := &sourceFile{path: "testdata/shop/shop.go"}
	f.Fuzz(func(t *testing.T, text string) {
		l := readListing(strings.NewReader(text), func(string) *sourceFile { return file })
		for at := range l.calls {
			for _, cause := range l.causes(origin{place: at, outer: place{file, 1}}, true) {
				if cause.Text == "" || cause.Advice == "" {
					t.Errorf("no words for %q", cause.Reason)
				}
			}
		}
	})
}
