package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector"
	"github.com/evenkeel-go/evenkeel/internal/config"
)

type eventsCommands struct {
	Export      eventsExportCommand      `cmd:"" help:"Print the spool's events as JSON lines."`
	Tail        eventsTailCommand        `cmd:"" help:"Print events as they come."`
	Check       eventsCheckCommand       `cmd:"" help:"Verify the spool, the cursors and the dead letters."`
	Drain       eventsDrainCommand       `cmd:"" help:"Send a stopped replica's events to its sinks, and empty it."`
	DeadLetters eventsDeadLettersCommand `cmd:"" help:"Print the events that sinks have refused, with the reasons."`
	Replay      eventsReplayCommand      `cmd:"" help:"Have the dead letters sent again."`
}

type dataDirArg struct {
	DataDir string `arg:"" help:"The server's data_dir."`
}

// withArchive runs a command that goes on past damage, and then fails for it.
func (a dataDirArg) withArchive(out *output, run func(*collector.Archive) error) error {
	archive, err := collector.OpenArchive(a.DataDir)
	if err != nil {
		return err
	}
	var warned error
	archive.Warn = func(fault error) {
		fmt.Fprintln(out.stderr, "evenkeel:", fault)
		warned = errReported
	}
	if err := run(archive); err != nil {
		return err
	}
	return warned
}

type sinkFlag struct {
	Sink string `placeholder:"NAME" help:"Only this sink."`
}

// An instant is a time, or a length of time before now.
type instant struct{ at time.Time }

func (i *instant) UnmarshalText(text []byte) error {
	var ago config.Duration
	if ago.UnmarshalText([]byte(strings.TrimPrefix(string(text), "-"))) == nil {
		i.at = time.Now().Add(-time.Duration(ago))
		return nil
	}
	typed := strings.Replace(strings.ToUpper(string(text)), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, typed); err == nil {
			i.at = t
			return nil
		}
	}
	return fmt.Errorf("expected a time such as 2027-03-01 or 2027-03-01T14:00:00Z, or an age such as 15m, but found %q", text)
}
