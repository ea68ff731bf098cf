// Command growth runs each service at ten times its usual data, and then all of them for
// 20 minutes under mixed load with reloads. It exits 1 if time or memory grows faster
// than the job, or anything leaks. It needs Linux, two CPUs, and 15 GB of disk.
package main

import (
	"flag"
	"os"
	"path/filepath"
	"time"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
)

var (
	sellers = flag.Int("sellers", 5_000_000, "the usual number of sellers")
	soakFor = flag.Duration("soak", 20*time.Minute, "how long the part soak lasts")
)

type bench struct{ measure.Bench }

func main() {
	b := new(bench)
	b.Main(measure.Suite{Rounds: 1, Parts: []measure.Part{
		{Name: "delivery", Run: b.tenfold(b.delivery)}, {Name: "phones", Run: b.tenfold(b.phones)},
		{Name: "collector", Run: b.tenfold(b.collector)}, {Name: "gateway", Run: b.tenfold(b.gateway)},
		{Name: "soak", Run: b.soak},
	}})
}

// write makes a file in the benchmark's folder.
func (b *bench) write(name string, text []byte) (path string, _ error) {
	path = filepath.Join(b.Dir, name)
	return path, os.WriteFile(path, text, 0o600)
}

const token = "a-token-for-this-benchmark"

// phonesSettings need the key to have been made.
const phonesSettings = `tokens: [{name: bench, secret: ` + token + `, scopes: ["phones:reveal", "phones:manage"]}]
phones: {key_file: ./phones.key, region: US}
`

func (b *bench) evenkeel(args ...string) (measure.Usage, error) {
	_, usage, err := measure.RunOn("0,1", append([]string{b.Binary}, args...)...)
	return usage, err
}

func (b *bench) makeKey() error {
	key := filepath.Join(b.Dir, "phones.key")
	_ = os.Remove(key) // an earlier part's
	_, err := b.evenkeel("phones", "keygen", key)
	return err
}
