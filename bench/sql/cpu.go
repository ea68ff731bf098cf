package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// A cluster is the processes of a PostgreSQL on this machine.
type cluster struct{ postmaster int }

func findCluster(ctx context.Context, conn *pgx.Conn) (cluster, error) {
	var pid int
	if err := conn.QueryRow(ctx, `select pg_backend_pid()`).Scan(&pid); err != nil {
		return cluster{}, err
	}
	backend, err := procfs.NewProc(pid)
	var stat procfs.ProcStat
	if err == nil {
		stat, err = backend.Stat()
	}
	if err != nil || stat.Comm != "postgres" {
		return cluster{}, errors.New("PostgreSQL must run on this machine, where its CPU can be read")
	}
	return cluster{stat.PPID}, nil
}

func (c cluster) pids() ([]int, error) {
	all, err := procfs.AllProcs()
	pids := []int{c.postmaster}
	for _, p := range all {
		if stat, err := p.Stat(); err == nil && stat.PPID == c.postmaster {
			pids = append(pids, p.PID)
		}
	}
	return pids, err
}

// pin moves its processes, and so those that they start, to the CPUs given.
func (c cluster) pin(cpus string) error {
	pids, err := c.pids()
	for _, pid := range pids {
		if out, failed := exec.Command("taskset", "--pid", "--cpu-list", cpus, strconv.Itoa(pid)).CombinedOutput(); failed != nil && unix.Kill(pid, 0) == nil {
			err = errors.Join(err, fmt.Errorf("taskset: %s", out))
		}
	}
	return err
}

// cpu returns the seconds that its processes used while f ran, in the kernel too.
func (c cluster) cpu(f func() error) (seconds float64, _ error) {
	pids, err := c.pids()
	if err != nil {
		return 0, err
	}
	before := map[int]float64{}
	for _, pid := range pids {
		before[pid] = cpuClock(pid)
	}
	err = f()
	for pid, was := range before {
		seconds += max(0, cpuClock(pid)-was)
	}
	return seconds, err
}

// cpuClock is 0 for a process that has ended.
func cpuClock(pid int) float64 {
	var t unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|2), &t) // as clock_getcpuclockid gives it
	return float64(t.Nano()) / 1e9
}
