// Package testenv gives tests the built binary and the real parts around it, on free
// loopback ports.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

// Version is what the built binary says its version is.
const Version = "v0.0.0-test"

const module = "github.com/evenkeel-go/evenkeel"

var (
	buildDir string   // is set by Main
	atExit   []func() // stop the servers that tests share
)

// Main is the TestMain of a package that uses [Binary], [Program], [Serve] or [Database].
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "evenkeel-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	buildDir = dir
	m.Run()
	for _, stop := range atExit {
		stop()
	}
}

func needMain(tb testing.TB) {
	tb.Helper()
	if buildDir == "" {
		tb.Fatal("TestMain must call testenv.Main")
	}
}

// Binary returns the path of the binary, which is built on first use.
func Binary(tb testing.TB) string {
	tb.Helper()
	return Program(tb, module+"/cmd/evenkeel", fmt.Sprintf("-race=%t", Race), "-ldflags=-X "+module+"/internal/app.version="+Version)
}

var builds sync.Map // of func() ([]byte, error), by package

// Program returns the path of a main package's binary, which is built on first use.
func Program(tb testing.TB, pkg string, flags ...string) string {
	tb.Helper()
	needMain(tb)
	path := filepath.Join(buildDir, filepath.Base(pkg)+".exe") // Windows needs the suffix, and others do not mind
	cmd := exec.Command("go", slices.Concat([]string{"build", "-o", path, "-buildvcs=false"}, flags, []string{pkg})...)
	build, _ := builds.LoadOrStore(pkg, sync.OnceValues(cmd.CombinedOutput))
	if out, err := build.(func() ([]byte, error))(); err != nil {
		tb.Fatalf("build %s: %v\n%s", pkg, err, out)
	}
	return path
}
