package measure

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/evenkeel-go/evenkeel/internal/load"
)

// A Generator sends HTTP load, as "evenkeel load" in a process of its own.
type Generator struct {
	Binary string // from [Build]
	CPUs   string // to run on, such as "1"
}

// Run loads a URL, with flags such as "--rate", "5000", "--duration", "5s".
// Requests that fail are in the result, and are no error: see [load.Result.Err].
func (g Generator) Run(url string, flags ...string) (*load.Result, error) {
	result, _, err := g.Cost(url, flags...)
	return result, err
}

// Cost is Run, and also returns what the generator's whole process used.
func (g Generator) Cost(url string, flags ...string) (*load.Result, Usage, error) {
	out, usage, runErr := RunOn(g.CPUs, append([]string{g.Binary, "load", url, "--json"}, flags...)...)
	result, err := load.ReadResult(bytes.NewReader(out))
	if err != nil && runErr != nil { // a missed SLO fails the command, but has a result
		err = runErr
	}
	return result, usage, err
}

// Usage is what a process used in its life. Linux never gives a peak below that of the process which started it.
type Usage struct{ CPUSeconds, PeakMB float64 }

// RunOn runs a command to its end on the CPUs given, and returns its standard output.
func RunOn(cpus string, command ...string) ([]byte, Usage, error) {
	cmd := exec.Command("taskset", append([]string{"--cpu-list", cpus}, command...)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w", command[0], err)
	}
	state := cmd.ProcessState
	if state == nil {
		return nil, Usage{}, err
	}
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
	return out, Usage{(state.UserTime() + state.SystemTime()).Seconds(), peak}, err
}
