package testenv

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Process is the running binary. It is killed when the test ends.
type Process struct {
	Stdout, Log Log

	cmd    *exec.Cmd
	exited chan struct{}
}

// Start runs the binary, and does not wait for it.
func Start(tb testing.TB, args ...string) *Process {
	tb.Helper()
	p := &Process{cmd: exec.CommandContext(tb.Context(), Binary(tb), args...), exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = &p.Stdout, &p.Log
	if err := p.cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // Wait reports the status
	}()
	tb.Cleanup(func() {
		<-p.exited
		if strings.Contains(p.Log.String(), "WARNING: DATA RACE") {
			tb.Error("the binary has a data race")
		}
		if tb.Failed() {
			tb.Logf("stderr of evenkeel %s:\n%s", strings.Join(args, " "), &p.Log)
		}
	})
	return p
}

// Signal sends sig.
func (p *Process) Signal(tb testing.TB, sig os.Signal) {
	tb.Helper()
	if err := p.cmd.Process.Signal(sig); err != nil {
		tb.Fatal(err)
	}
}

// Wait returns the exit status, which is -1 if a signal killed the process.
func (p *Process) Wait(tb testing.TB) int {
	tb.Helper()
	Eventually(tb, "the process to exit", p.hasExited)
	return p.cmd.ProcessState.ExitCode()
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// A Server is a process of "evenkeel serve" that is ready.
type Server struct {
	*Process
	URL        string `json:"services"`
	AdminURL   string `json:"admin"`
	GatewayURL string `json:"gateway"`

	configFile string
}

// Serve starts the binary with a config, to which it adds the two listeners if it lacks them.
func Serve(tb testing.TB, config string) *Server {
	tb.Helper()
	s := &Server{configFile: filepath.Join(tb.TempDir(), "evenkeel.yaml")}
	s.Configure(tb, config)
	s.Process = Start(tb, "serve", "--json", "--config", s.configFile)
	Eventually(tb, "the server to be ready", func() bool { return s.hasExited() || strings.HasSuffix(s.Stdout.String(), "\n") })
	if err := json.Unmarshal([]byte(s.Stdout.String()), s); err != nil {
		tb.Fatalf("the server did not start: %v", err)
	}
	return s
}

// Configure replaces the config file, for the next reload to read.
func (s *Server) Configure(tb testing.TB, config string) {
	tb.Helper()
	WriteFile(tb, s.configFile, WithPorts(config))
}

// WithPorts adds [FreePorts] to a config that has no listen.
func WithPorts(config string) string {
	if strings.Contains("\n"+config, "\nlisten: ") {
		return config
	}
	return config + "\n" + FreePorts
}

// LastingPorts is [FreePorts] for a server whose services keep their address through a restart.
func LastingPorts(tb testing.TB) string {
	tb.Helper()
	addr, _, err := lastingAddress()
	if err != nil {
		tb.Fatal(err)
	}
	return strings.Replace(FreePorts, "127.0.0.1:0", addr, 1)
}

// FreePorts is the YAML that puts both listeners on free loopback ports.
const FreePorts = "listen: 127.0.0.1:0\nadmin: {listen: \"127.0.0.1:0\"}\n"

// WriteFile creates or replaces a file.
func WriteFile(tb testing.TB, path, text string) {
	tb.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		tb.Fatal(err)
	}
}
