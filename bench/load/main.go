// Command load measures "evenkeel load" beside wrk and vegeta, and against
// servers whose truth is known. It exits 1 if it misses a target. It needs
// Linux, two CPUs, and both peers on the PATH.
package main

import (
	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

type bench struct{ measure.Bench }

func main() {
	b := new(bench)
	b.Main(measure.Suite{
		Rounds: 5,
		Roles:  map[string]func(string) error{"server": serve},
		Parts: []measure.Part{
			against("closed", "fixed", b.closed), against("open", "fixed", b.open), against("stall", "stalling", b.stall),
			against("capacity", "limited", b.capacity), against("memory", "fixed", b.memory),
		},
	})
}

// against gives a part a server of its own.
func against(name, kind string, run func(url string) error) measure.Part {
	return measure.Part{Name: name, Run: func() error {
		server, err := measure.Start(measure.ServerCPU, measure.Role("server", kind)...)
		if err != nil {
			return err
		}
		defer server.Stop()
		return run(server.Services + "/")
	}}
}
