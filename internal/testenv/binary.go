// Package testenv gives tests the built binary and the real parts around it, on free
// loopback ports.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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

// Main is the TestMain of a package that uses [Binary], [Serve] or [Database].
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
	needMain(tb)
	path, err := build()
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

var build = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDir, "evenkeel.exe") // Windows needs the suffix, and others do not mind
	cmd := exec.Command("go", "build", "-o", path, "-buildvcs=false", fmt.Sprintf("-race=%t", Race),
		"-ldflags=-X "+module+"/internal/app.version="+Version, module+"/cmd/evenkeel")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build the binary: %w\n%s", err, out)
	}
	return path, nil
})
