package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// A Bouncer is a real pgbouncer in transaction mode, in front of all of a cluster's
// databases and roles.
type Bouncer struct {
	daemon
	URL        string // of the cluster's first database
	ConsoleURL string

	cluster *Cluster
}

const bouncerSettings = `
[databases]
* = host=127.0.0.1 port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
pool_mode = transaction
auth_type = scram-sha-256
auth_file = users.txt
auth_user = owner
admin_users = owner
log_connections = 0
log_disconnections = 0
server_login_retry = 1
%s
`

// Bouncer returns a running pgbouncer, which is removed when the test ends. Each
// setting is written "name=value".
func (c *Cluster) Bouncer(tb testing.TB, settings ...string) *Bouncer {
	tb.Helper()
	needBouncer(tb)
	b, err := c.NewBouncer(settings...)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(b.Remove)
	return b
}

func needBouncer(tb testing.TB) {
	tb.Helper()
	_, err := findBouncer()
	Need(tb, "pgbouncer", err, "install pgbouncer")
}

func findBouncer() (string, error) {
	if path, err := exec.LookPath("pgbouncer"); err == nil {
		return path, nil
	}
	return exec.LookPath("/usr/sbin/pgbouncer")
}

// NewBouncer starts a pgbouncer.
func (c *Cluster) NewBouncer(settings ...string) (_ *Bouncer, err error) {
	program, err := findBouncer()
	if err != nil {
		return nil, err
	}
	b := &Bouncer{cluster: c}
	defer func() {
		if err != nil {
			b.Remove()
		}
	}()
	port, err := b.prepare()
	if err != nil {
		return nil, err
	}
	_, clusterPort, _ := strings.Cut(c.Addr, ":")
	if err := errors.Join(b.write("users.txt", fmt.Sprintf("%q %q\n", owner, c.Password)),
		b.write("pgbouncer.ini", fmt.Sprintf(bouncerSettings, clusterPort, port, strings.Join(settings, "\n")))); err != nil {
		return nil, err
	}
	b.URL, b.ConsoleURL = c.urlAt(b.Addr, "postgres"), c.urlAt(b.Addr, "pgbouncer")
	b.command, b.probe = []string{program, "pgbouncer.ini"}, b.ConsoleURL
	return b, b.Start()
}

// Via turns a URL of the cluster into one that goes through pgbouncer.
func (b *Bouncer) Via(url string) string { return strings.Replace(url, b.cluster.Addr, b.Addr, 1) }

// Kill stops it with no warning.
func (b *Bouncer) Kill() { b.stop(os.Kill) }

// Remove kills it, and deletes its files.
func (b *Bouncer) Remove() {
	b.Kill()
	_ = os.RemoveAll(b.dir)
}
