// Command storm sends a back end twenty times its capacity, through the gateway
// and through its peers, and exits 1 if the gateway misses a target. It needs
// Linux, two CPUs, and nginx, haproxy, traefik and caddy on the PATH.
package main

import (
	"sync/atomic"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

// The proxy has a CPU to itself. The back end, which mostly sleeps, shares the generator's.
type bench struct {
	measure.Bench
	mixed    []measure.Side // each side's good replies, with mixed work
	gateways atomic.Int64
}

func main() {
	b := new(bench)
	b.Main(measure.Suite{
		Rounds: 3, // of storms through the gateway; a peer gets one
		Roles:  map[string]func(string) error{"backend": serveBackend},
		Parts: []measure.Part{
			{Name: "storm", Run: b.storms}, {Name: "cold", Run: b.coldStorms}, {Name: "peers", Run: b.peerStorms}, {Name: "calm", Run: b.calm},
		},
		Finish: func() error {
			b.Chart(measure.Chart{File: "storm", Title: "Good replies in a 20x storm of mixed work, of capacity", Unit: "%", MoreIsBetter: true, Sides: b.mixed})
			return nil
		},
	})
}
