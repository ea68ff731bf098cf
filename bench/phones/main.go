// Command phones measures reveals against the usual build, both warm in front of one
// slow source, and the store in PostgreSQL against the embedded one. It exits 1 if a
// target is missed. It needs Linux, two CPUs, 5 GB of memory, 2 GB of disk, PostgreSQL
// and pgbouncer.
package main

import (
	"flag"
	"os/exec"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

var (
	sellers = flag.Int("sellers", 5_000_000, "how many sellers to cache, in the part baseline")
	cycles  = flag.Int("cycles", 3, "how many of the baseline's GC cycles each measurement spans")
	tails   = flag.Bool("tails", true, "measure the tail latencies too, in the part baseline")
	profile = flag.String("cpuprofile", "", "write our server's profile, on batches of 50, to this `file`")
	stored  = flag.Int("stored", 500_000, "how many sellers to store, in the part stores")
)

// A bench is our server and its peer, warm.
type bench struct {
	measure.Bench
	source     *source
	ours, peer *measure.Server
	sellers    int
}

func main() {
	b := new(bench)
	b.Main(measure.Suite{
		Rounds: 5,
		Roles:  map[string]func(string) error{"baseline": serveBaseline},
		SetUp: func() error {
			return exec.Command(b.Binary, "phones", "keygen", filepath.Join(b.Dir, "phones.key")).Run()
		},
		Parts: []measure.Part{{Name: "baseline", Run: b.againstBaseline}, {Name: "stores", Run: b.stores}},
	})
}

func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
