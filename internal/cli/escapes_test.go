package cli

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

const (
	cartSource = `package cart

var Last any

func Add(id int) {
	Last = id + 1000
}
`
	cartBenchmark = `package cart

import "testing"

func BenchmarkAdd(b *testing.B) {
	for i := range b.N {
		Add(i)
	}
}
`
)

// This is no script, since those have no build cache.
func TestEscapes(t *testing.T) {
	t.Parallel()
	dir := testenv.Folder(t, map[string]string{
		"go.mod": "module example.com/cart\n\ngo 1.24\n", "cart.go": cartSource, "cart_test.go": cartBenchmark,
	})
	expect := func(status int, pattern string, args ...string) {
		t.Helper()
		var printed bytes.Buffer
		got := Main(append([]string{"escapes", dir}, args...), nil, &printed, &printed)
		if got != status || !regexp.MustCompile(pattern).Match(printed.Bytes()) {
			t.Fatalf("%v: exit status %d, want %d and %s in:\n%s", args, got, status, pattern, &printed)
		}
	}
	edit := func(old, with string) {
		testenv.WriteFile(t, filepath.Join(dir, "cart.go"), strings.Replace(cartSource, old, with, 1))
	}
	baseline := filepath.Join(dir, "escapes.json")
	check := []string{"--bench=Add", "--baseline", baseline}

	expect(0, `cart.go:6  Add  8 B/op  1 allocs/op\n    Last = id \+ 1000\n    why:  put in an interface`, "--bench=.", "--iterations=100", "--save-baseline", baseline)
	expect(1, `no benchmark that matches "Remove" ran; these packages have BenchmarkAdd`, "--bench=Remove")

	profiling := exec.CommandContext(t.Context(), "go", "test", "-bench=.", "-benchtime=100x", "-memprofilerate=1", "-memprofile=allocs.pprof", "-cpuprofile=cpu.pprof")
	profiling.Dir = dir
	if out, err := profiling.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	expect(0, `"file":"cart.go","line":6,.*"reason":"interface"`, "--json", "--profile", filepath.Join(dir, "allocs.pprof"))
	expect(1, "not an allocation profile", "--profile", filepath.Join(dir, "cpu.pprof"))

	edit("func Add(id int) {", "// Add has moved.\nfunc Add(id int) {\n")
	expect(0, "no new allocation", check...)
	edit("1000\n", "1000\n\tLast = new([64]byte)\n")
	expect(1, `cart.go:7 .*\n.*new\(\[64\]byte\)(?s).*1 new allocation since the baseline`, check...)
	edit("id + 1000", "missing")
	expect(1, `does not compile:(?s).*cart.go:6:9: undefined: missing`, check...)
	edit("Last = id + 1000", `panic("out of stock")`)
	expect(1, `a benchmark of example.com/cart failed(?s).*panic: out of stock`, check...)
}
