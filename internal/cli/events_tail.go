package cli

import (
	"cmp"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector"
)

type eventsTailCommand struct {
	dataDirArg
	Since instant `placeholder:"T" help:"Start from this time, or this long ago, instead of now."`
}

func (*eventsTailCommand) Help() string {
	return `It prints JSON lines until Ctrl-C, and goes on across restarts of the server.

Examples:

  evenkeel events tail ./data
  evenkeel events tail ./data --since 5m | jq .data`
}

func (c *eventsTailCommand) Run(out *output) error {
	ctx, stop := untilStopped()
	defer stop()
	return c.withArchive(out, func(a *collector.Archive) error { return a.Tail(ctx, out.stdout, cmp.Or(c.Since.at, time.Now())) })
}
