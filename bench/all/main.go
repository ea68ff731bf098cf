// Command all runs the benchmarks that docs/benchmarks.md names, or those among its
// arguments, and writes their tables and charts into that page. It exits 1 if a target
// on the page is missed, and 2 if a benchmark could not run, whose figures it leaves.
//
// A benchmark's own flags follow its name:
//
//	go run ./all
//	go run ./all record 'cache -traces FOLDER'
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

const pageFile, chartDir = "../docs/benchmarks.md", "../docs/charts"

func main() {
	missed, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(measure.ExitFailed)
	} else if missed {
		os.Exit(measure.ExitMissed)
	}
}

func run(commands []string) (missed bool, err error) {
	text, err := os.ReadFile(pageFile)
	if err != nil {
		return false, fmt.Errorf("run this in the bench folder: %w", err)
	}
	names := page(text).benchmarks()
	if len(commands) == 0 {
		commands = names
	}
	for _, command := range commands {
		if name, _, _ := strings.Cut(command, " "); !slices.Contains(names, name) {
			return false, fmt.Errorf("there is no benchmark %q; the page has %s", name, strings.Join(names, ", "))
		}
	}
	failures := os.MkdirAll(chartDir, 0o755)
	for _, command := range commands {
		words, began := strings.Fields(command), time.Now()
		results, err := measureOne(words[0], words[1:])
		if err == nil {
			missed, err = record(words[0], results+"\n"+stamp(time.Since(began)))
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", words[0], err))
		}
	}
	return missed, failures
}

// measureOne builds the program first, since "go run" does not pass on its exit status.
func measureOne(name string, flags []string) (markdown string, _ error) {
	fmt.Printf("\n## %s\n", name)
	dir, err := os.MkdirTemp("", "evenkeel-bench-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, name)
	if out, err := exec.Command("go", "build", "-o", program, "./"+name).CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	var results bytes.Buffer
	cmd := exec.Command(program, append([]string{"-charts", chartDir}, flags...)...)
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&results, os.Stdout), os.Stderr
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != measure.ExitMissed {
		return "", err
	}
	return results.String(), nil
}

// record reads the page anew, since it may have been edited during a run of minutes.
func record(name, results string) (missed bool, _ error) {
	text, err := os.ReadFile(pageFile)
	if err != nil {
		return false, err
	}
	updated, missed := page(text).with(name, results).summed()
	return missed, os.WriteFile(pageFile, []byte(updated), 0o644)
}

func stamp(took time.Duration) string {
	model := "an unknown CPU"
	if fs, err := procfs.NewDefaultFS(); err == nil {
		if cpus, err := fs.CPUInfo(); err == nil && len(cpus) > 0 {
			model = cpus[0].ModelName
		}
	}
	return fmt.Sprintf("Measured in %.0f min, with %s, on %d cores of %s.", max(took.Minutes(), 1), runtime.Version(), runtime.NumCPU(), model)
}
