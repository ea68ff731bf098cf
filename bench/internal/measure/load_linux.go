package measure

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/prometheus/procfs"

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

// Usage is what a process used in its life. The peak is read ten times a second.
type Usage struct{ CPUSeconds, PeakMB float64 }

// RunOn runs a command to its end on the CPUs given, and returns its standard output.
func RunOn(cpus string, command ...string) ([]byte, Usage, error) {
	cmd := exec.Command("taskset", append([]string{"--cpu-list", cpus}, command...)...)
	var out bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, os.Stderr
	if err := cmd.Start(); err != nil {
		return nil, Usage{}, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	// The peak that wait(2) reports includes this process's own, from before the exec.
	var usage Usage
	for ticks := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-ticks:
			usage.PeakMB = max(usage.PeakMB, peakMB(cmd.Process.Pid))
		case err := <-ended:
			if err != nil {
				err = fmt.Errorf("%s: %w", command[0], err)
			}
			usage.CPUSeconds = (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			return out.Bytes(), usage, err
		}
	}
}

// peakMB returns 0 for a process that has ended.
func peakMB(pid int) float64 {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	status, _ := proc.NewStatus()
	return float64(status.VmHWM) / 1e6
}
