package testenv

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// A daemon is a process that speaks PostgreSQL's protocol. It can be stopped, frozen,
// and started again on the same port.
type daemon struct {
	Addr string // host and port
	Log  Log

	dir     string
	command []string
	probe   string // the URL that works once it is ready
	cmd     *exec.Cmd
	exited  chan struct{}
	frozen  []string // process ids
}

// prepare makes a folder and picks a port.
func (d *daemon) prepare() (port int, err error) {
	if d.dir, err = os.MkdirTemp("", "evenkeel-postgres-"); err != nil {
		return 0, err
	}
	if err := handOver(d.dir); err != nil {
		return 0, err
	}
	d.Addr, port, err = lastingAddress()
	return port, err
}

// lastingAddress picks a free port below those that the system hands out, so that no
// client takes it during a restart.
func lastingAddress() (addr string, port int, err error) {
	for range 100 {
		var ln net.Listener
		port = 15000 + rand.IntN(15000)
		addr = "127.0.0.1:" + strconv.Itoa(port)
		if ln, err = net.Listen("tcp", addr); err == nil {
			return addr, port, ln.Close()
		}
	}
	return "", 0, err
}

func (d *daemon) write(name, text string) error {
	path := filepath.Join(d.dir, name)
	return errors.Join(os.WriteFile(path, []byte(text), 0o600), handOver(path))
}

func (d *daemon) child(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = d.dir, &d.Log, &d.Log, time.Second
	confine(cmd)
	return cmd
}

// Start runs it, for the first time or again, and waits until it answers.
func (d *daemon) Start() error {
	cmd, exited := d.child(d.command...), make(chan struct{})
	if err := cmd.Start(); err != nil {
		return err
	}
	d.cmd, d.exited = cmd, exited
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	go func() {
		_ = cmd.Wait() // the log says why
		cancel()
		close(exited)
	}()
	for {
		conn, err := pgconn.Connect(ctx, d.probe)
		if err == nil {
			return conn.Close(ctx)
		} else if ctx.Err() != nil {
			return fmt.Errorf("%s did not start: %w\n%s", d.command[0], err, &d.Log)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// PID is that of the main process.
func (d *daemon) PID() int { return d.cmd.Process.Pid }

func (d *daemon) stop(signal os.Signal) {
	if d.cmd != nil {
		_ = d.Thaw()
		_ = d.cmd.Process.Signal(signal) // it may have ended already
		<-d.exited
		d.cmd = nil
	}
}

// Freeze stops all of its processes where they are. Connections stay open, and get no answer.
func (d *daemon) Freeze() error {
	parent := strconv.Itoa(d.PID())
	d.frozen = []string{parent}
	if err := signalAll("-STOP", d.frozen); err != nil {
		return err
	}
	children, err := exec.Command("pgrep", "-P", parent).Output()
	if _, none := errors.AsType[*exec.ExitError](err); err != nil && !none {
		return err
	}
	d.frozen = append(d.frozen, strings.Fields(string(children))...)
	return signalAll("-STOP", d.frozen)
}

// Thaw ends a freeze.
func (d *daemon) Thaw() error {
	frozen := d.frozen
	if d.frozen = nil; frozen == nil {
		return nil
	}
	return signalAll("-CONT", frozen)
}

func signalAll(signal string, pids []string) error {
	return exec.Command("kill", append([]string{signal}, pids...)...).Run()
}
