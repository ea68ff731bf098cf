package cli

import (
	"context"

	"github.com/evenkeel-go/evenkeel/internal/collector"
)

type eventsDeadLettersCommand struct {
	dataDirArg
	sinkFlag
}

func (*eventsDeadLettersCommand) Help() string {
	return `Each line is {"sink": …, "reason": …, "event": …}. It works beside a running server.

Examples:

  evenkeel events dead-letters ./data
  evenkeel events dead-letters ./data --sink kafka | jq -r .reason | sort | uniq -c`
}

func (c *eventsDeadLettersCommand) Run(out *output) error {
	return c.withArchive(out, func(a *collector.Archive) error {
		names, err := a.Sinks(c.Sink)
		for i := 0; err == nil && i < len(names); i++ {
			err = a.DeadLetters(context.Background(), out.stdout, names[i])
		}
		return err
	})
}
