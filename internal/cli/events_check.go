package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector"
)

type eventsCheckCommand struct{ dataDirArg }

func (*eventsCheckCommand) Help() string {
	return `It reads every record and changes nothing, so it works beside a running server. The exit status is
1 if anything is damaged.

Examples:

  evenkeel events check ./data`
}

func (c *eventsCheckCommand) Run(out *output) error {
	return c.withArchive(out, func(a *collector.Archive) error {
		found, err := a.Check(context.Background())
		if err != nil {
			return err
		}
		if err := out.result(found, func(w io.Writer) { printSpoolFindings(w, found) }); err != nil || len(found.Faults) == 0 {
			return err
		}
		return errReported
	})
}

func printSpoolFindings(w io.Writer, f *collector.Findings) {
	fmt.Fprintf(w, "%s in %s", count(int(f.Events), "event"), count(int(f.Requests), "request"))
	if f.Requests > 0 {
		fmt.Fprintf(w, ", from %s to %s", f.Oldest.Format(time.RFC3339), f.Newest.Format(time.RFC3339))
	}
	fmt.Fprintln(w)
	for _, s := range f.Sinks {
		fmt.Fprintf(w, "Sink %s: %d unsent, %s\n", s.Name, s.Unsent, count(int(s.DeadLetters), "dead letter"))
	}
	for _, fault := range f.Faults {
		fmt.Fprintln(w, fault)
	}
	if len(f.Faults) == 0 {
		fmt.Fprintln(w, "No damage")
	} else {
		fmt.Fprintf(w, "%s; %s lost\n", count(len(f.Faults), "fault"), count(int(f.DamagedRequests), "request"))
	}
}
