// Command gateway measures the gateway's CPU beside other proxies, counts its calls
// in a storm on a cached URL, and runs h2spec and http-cache-tests against it. It exits
// 1 if it misses a target. It needs Linux and two CPUs.
package main

import (
	"flag"
	"fmt"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

var (
	requests   = flag.Int("requests", 20_000, "in each round of the part cpu")
	cacheTests = flag.String("cache-tests", "node_modules/http-cache-tests", "the `folder` where npm installed that suite")
)

type bench struct{ measure.Bench }

func main() {
	b := new(bench)
	b.Main(measure.Suite{
		Rounds: 7,
		Roles:  map[string]func(string) error{"backend": serveFixed},
		Parts: []measure.Part{
			{Name: "cpu", Run: b.cpu}, {Name: "cached", Run: b.cachedStorm}, {Name: "cache-tests", Run: b.cacheTests}, {Name: "h2spec", Run: b.h2spec},
		},
	})
}

// serve starts a gateway with one route, and with any other settings given.
func (b *bench) serve(cpus, route, settings string) (*measure.Server, error) {
	return b.Serve(cpus, "gateway", fmt.Sprintf(`gateway: {listen: "127.0.0.1:0", routes: [{path: /, %s}], %s}`, route, settings))
}
