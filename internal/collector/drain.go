package collector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/sink"
	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// A Drain empties a stopped replica's spool into its sinks.
type Drain struct {
	Config   Summary       // from checking the replica's config
	DataDir  string        // takes the place of the config's, if set
	Patience time.Duration // with a sink that makes no progress
	Log      *slog.Logger
	Progress func(done, total int)
}

// Drained is how a drain ended.
type Drained struct {
	Emptied bool          `json:"emptied"` // every required sink has every event, so the spool was deleted
	Sinks   []sink.Status `json:"sinks"`
}

// Run returns once each sink has caught up or been given up on, or ctx ends.
func (d Drain) Run(ctx context.Context) (*Drained, error) {
	p := d.Config.policy
	if len(p.specs) == 0 {
		return nil, errors.New("the config has no sink to drain into; add one, or save the events with `evenkeel events export`")
	}
	if d.DataDir == "" {
		d.DataDir = string(d.Config.folder)
	}
	archive, err := OpenArchive(d.DataDir)
	if err != nil {
		return nil, err
	}
	s, err := p.Spool.open(archive.fsys, archive.folder, d.Log)
	if errors.Is(err, durable.ErrLocked) {
		return nil, fmt.Errorf("%s is %w; stop the server first, so that no more events come", archive.folder, durable.ErrLocked)
	} else if err != nil {
		return nil, err
	}
	sinks, err := sink.Start(s, archive.folder, p.specs, d.Log)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}

	total := unsent(sinks.Status())
	sinks.Flush(ctx, func(status sink.Status, stuck time.Duration) bool {
		d.Progress(max(total-unsent(sinks.Status()), 0), total)
		return stuck > d.Patience && status.PausedBy != ""
	})
	result := &Drained{Sinks: sinks.Status()}
	if err := sinks.Close(); err != nil || ctx.Err() != nil || !isSafe(p.specs, result.Sinks) {
		return result, errors.Join(err, s.Close())
	}
	result.Emptied = true
	return result, s.Discard()
}

func unsent(sinks []sink.Status) (events int) {
	for _, status := range sinks {
		events += int(status.LagEvents)
	}
	return events
}

// isSafe reports whether every required sink has caught up, and some sink for each source.
func isSafe(specs []sink.Spec, sinks []sink.Status) bool {
	var covered [event.Sources]bool
	for i, status := range sinks {
		if !status.CaughtUp && !status.Optional {
			return false
		}
		for source, takes := range specs[i].Takes {
			covered[source] = covered[source] || takes && status.CaughtUp
		}
	}
	return !slices.Contains(covered[:], false)
}
