package cli

import (
	"fmt"
	"io"

	"github.com/evenkeel-go/evenkeel/internal/collector"
)

type eventsReplayCommand struct {
	dataDirArg
	sinkFlag
}

func (*eventsReplayCommand) Help() string {
	return `First mend the cause, such as the schema or the topic's size limit, and reload. A running server
sends the dead letters within a second or two; otherwise the next start does, or "events drain".
Events keep their IDs, and those that are refused again stay dead letters.

Examples:

  evenkeel events replay ./data --sink kafka`
}

func (c *eventsReplayCommand) Run(out *output) error {
	return c.withArchive(out, func(a *collector.Archive) error {
		names, err := a.Sinks(c.Sink)
		if err != nil {
			return err
		}
		queued, total := map[string]uint64{}, 0
		for _, name := range names {
			if queued[name], err = a.Replay(name); err != nil {
				return err
			}
			total += int(queued[name])
		}
		return out.result(map[string]any{"queued": queued}, func(w io.Writer) {
			if total == 0 {
				fmt.Fprintln(w, "There are no dead letters.")
			} else {
				fmt.Fprintf(w, "Queued %s, for the server or `events drain` to send again.\n", count(total, "dead letter"))
			}
		})
	})
}
