package cli

import (
	"fmt"
	"io"
	"log/slog"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/app"
	"github.com/evenkeel-go/evenkeel/internal/collector"
	"github.com/evenkeel-go/evenkeel/internal/collector/sink"
	"github.com/evenkeel-go/evenkeel/internal/config"
)

type eventsDrainCommand struct {
	DataDir string `arg:"" optional:"" help:"The replica's data_dir, if not the config's."`
	configFlag
	Timeout config.Duration `default:"1m" help:"Give up on a sink that has failed for this long."`
}

func (*eventsDrainCommand) Help() string {
	return `Stop the server first. The spool is deleted only once every sink has every event; an optional one
may be given up on. The exit status is 0 if nothing is left, not even a dead letter, so that the
disk can go.

Examples:

  evenkeel events drain --config evenkeel.yaml
  evenkeel events drain /mnt/old-replica/data --config evenkeel.yaml --timeout 10m`
}

func (c *eventsDrainCommand) Run(out *output) error {
	ctx, stop := untilStopped()
	defer stop()
	summary, err := app.CollectorSummary(ctx, c.Config)
	if err != nil {
		return err
	}

	bar := newRowBar(out)
	log := slog.New(slog.NewTextHandler(out.stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	result, err := collector.Drain{Config: summary, DataDir: c.DataDir, Patience: time.Duration(c.Timeout), Log: log, Progress: bar.set}.Run(ctx)
	if bar.close(); err != nil {
		return err
	}
	if err := out.result(result, func(w io.Writer) { printDrained(w, result) }); err != nil || result.Emptied && !hasDeadLetters(result) {
		return err
	}
	return errReported
}

func hasDeadLetters(d *collector.Drained) bool {
	return slices.ContainsFunc(d.Sinks, func(s sink.Status) bool { return s.DeadLetters > 0 })
}

func printDrained(w io.Writer, d *collector.Drained) {
	for _, s := range d.Sinks {
		fmt.Fprintf(w, "Sink %s: sent %s; %d unsent, %s\n", s.Name, count(int(s.Sent), "event"), s.LagEvents, count(int(s.DeadLetters), "dead letter"))
		if s.PausedBy != "" {
			fmt.Fprintf(w, "  %s\n", s.PausedBy)
		}
	}
	switch {
	case !d.Emptied:
		fmt.Fprintln(w, "The spool is kept. Run this again once the sinks take events.")
	case hasDeadLetters(d):
		fmt.Fprintln(w, "The spool is empty, but dead letters are left. Save them with `events dead-letters`, or `events replay` them and drain again.")
	default:
		fmt.Fprintln(w, "The spool is empty.")
	}
}
