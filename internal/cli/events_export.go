package cli

import (
	"context"
	"errors"

	"github.com/evenkeel-go/evenkeel/internal/collector"
)

type eventsExportCommand struct {
	dataDirArg
	Since instant `placeholder:"T" help:"From this time, or this long ago."`
	Until instant `placeholder:"T" help:"Up to this time, which is left out."`
}

func (*eventsExportCommand) Help() string {
	return `It works beside a running server. A time with no zone is in UTC. With sinks, the spool keeps only
the newest events and those that a sink lacks. Damage is named on stderr, the rest is printed, and
the exit status is 1.

Examples:

  evenkeel events export ./data --since 15m
  evenkeel events export ./data --since 2027-03-01 --until 2027-03-02 | gzip > monday.jsonl.gz`
}

func (c *eventsExportCommand) Validate() error {
	if !c.Until.at.IsZero() && c.Until.at.Before(c.Since.at) {
		return errors.New("--until is before --since")
	}
	return nil
}

func (c *eventsExportCommand) Run(out *output) error {
	return c.withArchive(out, func(a *collector.Archive) error {
		return a.Export(context.Background(), out.stdout, c.Since.at, c.Until.at)
	})
}
