// Package collector takes tracking events, and acknowledges only what is on disk.
//
// This package is the service: its settings, its life, and its routes. A handler
// checks a request and copies it to the spool, with no garbage. All that is dearer
// comes after the reply: event splits and decodes, and sink sends on.
package collector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/sink"
	"github.com/evenkeel-go/evenkeel/internal/collector/spool"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// A Service answers between Start and Stop.
type Service struct {
	folder spool.Folder
	fsys   durable.FS
	log    *slog.Logger
	policy atomic.Pointer[policy]

	// Start sets these.
	spool *spool.Spool
	sinks *sink.Set
	trend *trend

	scratch   sync.Pool // of *scratch
	inflaters inflaters
	accepted  [event.Sources]atomic.Uint64
}

// New returns a service that keeps its files in dir.
func New(dir string, log *slog.Logger) *Service {
	return &Service{
		folder: spool.Folder(dir), fsys: durable.OS, log: log, inflaters: newInflaters(),
		scratch: sync.Pool{New: func() any { return new(scratch) }},
	}
}

// A Summary says who may send, and where events go.
type Summary struct {
	Sinks     []string `json:"sinks"`
	WriteKeys int      `json:"write_keys"`
	Origins   int      `json:"origins"`

	policy *policy
	folder spool.Folder
}

func (s Summary) String() string {
	return fmt.Sprintf("sinks: %s; write keys %d; origins %d", cmp.Or(strings.Join(s.Sinks, ", "), "none, so the spool is the store"), s.WriteKeys, s.Origins)
}

// Prepare reads the sinks' schemas and certificates, and returns the function that puts cfg in force.
func (s *Service) Prepare(_ context.Context, cfg Config, _ bool) (commit func(), _ any, err error) {
	if old := s.policy.Load(); old != nil {
		if err := config.NeedRestart(old.fixed(), cfg.fixed()); err != nil {
			return nil, nil, err
		}
	}
	specs, err := buildSinks(s.fsys, cfg.Sinks)
	if err != nil {
		return nil, nil, err
	}
	next := newPolicy(cfg, specs)
	summary := Summary{[]string{}, len(next.keys), len(next.origins), next, s.folder}
	for _, spec := range specs {
		summary.Sinks = append(summary.Sinks, spec.Name)
	}
	return func() {
		if s.policy.Store(next); s.sinks != nil {
			s.sinks.Replace(specs)
		}
	}, summary, nil
}

// Start recovers the spool, and sets the sinks going. It waits for none of them.
func (s *Service) Start(context.Context) (err error) {
	p := s.policy.Load()
	if s.spool, err = p.Spool.open(s.fsys, s.folder, s.log); errors.Is(err, durable.ErrLocked) {
		return fmt.Errorf("%s is %w; give each replica its own data_dir", s.folder, durable.ErrLocked)
	} else if err != nil {
		return err
	}
	if s.sinks, err = sink.Start(s.spool, s.folder, p.specs, s.log); err != nil {
		return errors.Join(err, s.spool.Close())
	}
	s.trend = watch(func() int64 { return s.spool.Stats().Bytes })
	return nil
}

// stopPatience is how long Stop gives the sinks. What they leave waits in the spool.
const stopPatience = 4 * time.Second

// Stop flushes the sinks that are working, and frees the folder.
func (s *Service) Stop() error {
	s.trend.stop()
	ctx, cancel := context.WithTimeout(context.Background(), stopPatience)
	defer cancel()
	s.sinks.Flush(ctx, func(status sink.Status, _ time.Duration) bool { return status.PausedBy != "" })
	for _, status := range s.sinks.Status() {
		if status.LagEvents > 0 {
			s.log.Warn("events wait in the spool for the next start; if there is to be none, run `evenkeel events drain`",
				"sink", status.Name, "events", status.LagEvents)
		}
	}
	return errors.Join(s.sinks.Close(), s.spool.Close())
}
