package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// A child is a process that holds one cache, so that its memory and its garbage
// collector are the cache's alone. It is stopped between orders, lest its timers
// run in another's turn.
type child struct {
	name    string
	cmd     *exec.Cmd
	orders  *json.Encoder
	replies *json.Decoder
}

// An order has one field set.
type order struct {
	Open    *setup
	Pour    int   // so many keys
	Collect bool  // time a cycle of the garbage collector
	Keep    *turn // set the keys that it will ask for, until they are all there
	Warm    bool  // get ready for turns
	Turn    *turn // run it
	Weigh   bool  // count the entries and the resident bytes
}

// A reply has the fields that its order calls for.
type reply struct {
	// CPU and Elapsed are in nanoseconds, and in a turn for each operation.
	CPU, Elapsed float64
	Allocations  float64
	Hit          float64 // percent
	Held         float64
	Resident     float64
}

// startChild opens a cache in a new process, and sets so many keys.
func startChild(s setup, keys int) (*child, error) {
	command := measure.Role("holder", "")
	c := &child{name: s.Name, cmd: exec.Command(command[0], command[1:]...)}
	c.cmd.Stderr, c.cmd.SysProcAttr = os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stdin, inErr := c.cmd.StdinPipe()
	stdout, outErr := c.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, c.cmd.Start()); err != nil {
		return nil, err
	}
	c.orders, c.replies = json.NewEncoder(stdin), json.NewDecoder(stdout)
	if _, err := c.ask(order{Open: &s}, order{Pour: keys}); err != nil {
		c.kill()
		return nil, err
	}
	return c, nil
}

// ask returns the reply to the last order.
func (c *child) ask(orders ...order) (r reply, err error) {
	err = c.cmd.Process.Signal(syscall.SIGCONT)
	for _, o := range orders {
		if err == nil {
			err = errors.Join(c.orders.Encode(o), c.replies.Decode(&r))
		}
	}
	if err != nil {
		return r, fmt.Errorf("%s gave no reply: %w", c.name, err)
	}
	return r, c.cmd.Process.Signal(syscall.SIGSTOP)
}

func (c *child) kill() {
	_ = c.cmd.Process.Kill() // it may have ended already
	_ = c.cmd.Wait()
}
