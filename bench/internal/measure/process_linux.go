package measure

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// Build builds the product, in its own module so that it has its own versions
// of libraries, and not a peer's.
func Build(binary string) error {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/evenkeel-go/evenkeel").Output()
	if err != nil {
		return fmt.Errorf("run this in the bench folder: %w", err)
	}
	if binary, err = filepath.Abs(binary); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-o", binary, "./cmd/evenkeel")
	build.Dir, build.Stderr = strings.TrimSpace(string(root)), os.Stderr
	return build.Run()
}

// A Server is a child process on Linux, whose first line of output is JSON that
// names its addresses.
type Server struct {
	Services string `json:"services"`
	Admin    string `json:"admin"`
	Gateway  string `json:"gateway"`

	cmd  *exec.Cmd
	proc procfs.Proc
}

// Start runs a server on the CPUs given, such as "0" or "0,1", and waits until it is ready.
func Start(cpus string, command ...string) (*Server, error) {
	s := &Server{cmd: exec.Command("taskset", append([]string{"--cpu-list", cpus}, command...)...)}
	s.cmd.Stderr = os.Stderr
	stdout, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	line, err := bufio.NewReader(stdout).ReadBytes('\n')
	if err == nil {
		s.proc, err = procfs.NewProc(s.cmd.Process.Pid)
	}
	if err = errors.Join(err, json.Unmarshal(line, s)); err != nil {
		s.Stop()
		return nil, fmt.Errorf("%s did not start: %w", command[0], err)
	}
	if profileDir != "" && slices.Contains(command, "serve") {
		go s.keepProfiles()
	}
	return s, nil
}

// Stop kills the server.
func (s *Server) Stop() {
	_ = s.cmd.Process.Kill() // it may have ended already
	_ = s.cmd.Wait()
}

// Freeze stops the server until thaw is called, so that its collector cannot run
// in another's turn.
func (s *Server) Freeze() (thaw func()) {
	_ = s.cmd.Process.Signal(unix.SIGSTOP) // if it has ended, its next turn will say
	return func() { _ = s.cmd.Process.Signal(unix.SIGCONT) }
}

// CPU returns the seconds that the server used while f ran, in the kernel too.
func (s *Server) CPU(f func() error) (float64, error) {
	clock := int32(^s.proc.PID<<3 | 2) // as clock_getcpuclockid gives it
	var before, after unix.Timespec
	err := errors.Join(unix.ClockGettime(clock, &before), f(), unix.ClockGettime(clock, &after))
	return float64(after.Nano()-before.Nano()) / 1e9, err
}

// PeakMB returns the most memory that was resident while f ran, in millions of bytes.
func (s *Server) PeakMB(f func() error) (float64, error) {
	const resetPeak = "5"
	if err := os.WriteFile("/proc/"+strconv.Itoa(s.proc.PID)+"/clear_refs", []byte(resetPeak), 0); err != nil {
		return 0, err
	}
	if err := f(); err != nil {
		return 0, err
	}
	status, err := s.proc.NewStatus()
	return float64(status.VmHWM) / 1e6, err
}

// PinSelf moves every thread of this process to the CPUs given.
func PinSelf(cpus string) error {
	return exec.Command("taskset", "--all-tasks", "--pid", "--cpu-list", cpus, strconv.Itoa(os.Getpid())).Run()
}

var sample = regexp.MustCompile(`(?m)^(\w\S*) (\S+)$`)

// Metrics returns the server's own, by name and labels.
func (s *Server) Metrics() (map[string]float64, error) {
	client := http.Client{Transport: &http.Transport{DisableCompression: true, DisableKeepAlives: true}} // gzip would allocate a megabyte
	reply, err := client.Get(s.Admin + "/metrics")
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	values := map[string]float64{}
	for _, match := range sample.FindAllStringSubmatch(string(text), -1) {
		values[match[1]], _ = strconv.ParseFloat(match[2], 64) // Prometheus writes nothing else
	}
	if err == nil && len(values) == 0 {
		err = errors.New("the server has no metrics")
	}
	return values, err
}
