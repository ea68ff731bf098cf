package cli

import (
	"slices"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/pool"
)

type poolCommands struct {
	Check poolCheckCommand `cmd:"" help:"Say whether the pools fit, who waits, who sits idle in a transaction, and whether the data fits in memory."`
	Tune  poolTuneCommand  `cmd:"" help:"Run a read-only query through pools of several sizes, and recommend one."`
}

type poolTarget struct {
	// It takes every word, since the error for one too many would quote it.
	URL []string `arg:"" name:"url" sep:"none" help:"The database, as postgres://USER@HOST:PORT/NAME or as key=value pairs. PGPASSWORD and ~/.pgpass are read."`
}

func (t *poolTarget) address() (*pool.Address, error) {
	if len(t.URL) > 1 && slices.ContainsFunc(t.URL, func(word string) bool { return strings.Contains(word, "://") || !strings.Contains(word, "=") }) {
		return nil, usageError{"give one URL, in quotes if it has spaces"}
	}
	address, err := pool.ParseAddress(strings.Join(t.URL, " "))
	if err != nil {
		return nil, usageError{"the URL: " + err.Error()}
	}
	return address, nil
}
