package testenv

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const installParts = "run .ci/install-parts"

// findPart returns the folder that the install script has put a part in.
func findPart(name string) (string, error) {
	cache, err := os.UserCacheDir()
	dir := filepath.Join(cache, "evenkeel", "parts", name)
	if err == nil {
		_, err = os.Stat(filepath.Join(dir, "installed"))
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", installParts, err)
	}
	return dir, nil
}

func needPart(tb testing.TB, name string) string {
	tb.Helper()
	dir, err := findPart(name)
	Need(tb, "the "+name+" parts", err, installParts)
	return dir
}

// NodeModules returns the folder that holds the official trackers for Node and browsers, and GraphQL's clients.
func NodeModules(tb testing.TB) string {
	tb.Helper()
	return filepath.Join(needPart(tb, "node"), "node_modules")
}

// Node runs a script that may require those, and returns its output.
func Node(tb testing.TB, args ...string) string {
	tb.Helper()
	return output(tb, []string{"NODE_PATH=" + NodeModules(tb)}, "node", args)
}

// Python runs a script that may import the official trackers, DuckDB and Thrift, and returns its output.
func Python(tb testing.TB, args ...string) string {
	tb.Helper()
	return output(tb, nil, filepath.Join(needPart(tb, "python"), "bin", "python"), args)
}

func output(tb testing.TB, env []string, program string, args []string) string {
	tb.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%s: %v\n%s%s", program, err, out, &stderr)
	}
	return string(out)
}
