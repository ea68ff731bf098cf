package sink

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/collector/spool"
)

// A Set is the sinks of one spool, at work.
type Set struct {
	spool  *spool.Spool
	folder spool.Folder
	log    *slog.Logger
	pumps  []*pump

	hurried atomic.Bool // nothing is to linger
	sparing sync.Mutex
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start runs a pump for each sink. With none, the spool keeps all that it has.
func Start(s *spool.Spool, folder spool.Folder, specs []Spec, log *slog.Logger) (*Set, error) {
	ctx, stop := context.WithCancel(context.Background())
	set := &Set{spool: s, folder: folder, log: log, stop: stop}
	for _, spec := range specs {
		p, err := newPump(set, spec)
		if err != nil {
			return nil, errors.Join(err, set.Close())
		}
		set.pumps = append(set.pumps, p)
	}
	if len(specs) > 0 {
		set.spare()
		set.running.Go(func() { set.release(ctx) })
	}
	for _, p := range set.pumps {
		set.running.Go(func() { p.run(ctx) })
	}
	return set, nil
}

// Replace gives each sink's place to the one of its name.
func (s *Set) Replace(specs []Spec) {
	for _, spec := range specs {
		if i := slices.IndexFunc(s.pumps, func(p *pump) bool { return p.name == spec.Name }); i >= 0 {
			s.pumps[i].replace(spec)
		}
	}
	if len(specs) > 0 {
		s.spare()
	}
}

// slowest returns the last record that all sinks have, and that the required ones have.
func (s *Set) slowest() (all, required uint64) {
	all, required = math.MaxUint64, math.MaxUint64
	for _, p := range s.pumps {
		p.mu.Lock()
		spec := &p.spec
		if p.successor != nil {
			spec = p.successor
		}
		if all = min(all, p.sent.seq); !spec.Optional {
			required = min(required, p.sent.seq)
		}
		p.mu.Unlock()
	}
	return all, required
}

// spare lets the spool make room at once, with what no required sink needs.
func (s *Set) spare() {
	s.sparing.Lock()
	defer s.sparing.Unlock()
	_, required := s.slowest()
	s.spool.Spare(required)
}

// release deletes what all sinks have, late enough for "events tail" to have read it.
func (s *Set) release(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for due, released := uint64(0), uint64(0); ; due, _ = s.slowest() {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if due > released {
			released = due
			s.spool.Release(released)
		}
	}
}

// Flush has the sinks send all that is synced. It waits until ctx ends, or each has
// either done so or been given up on. giveUp is told how long a sink has made no progress.
func (s *Set) Flush(ctx context.Context, giveUp func(_ Status, stuck time.Duration) bool) {
	s.hurried.Store(true)
	type progress struct {
		counts Counts
		at     time.Time
	}
	seen := map[string]progress{}
	for ctx.Err() == nil {
		waiting := false
		for _, status := range s.Status() {
			if last, ok := seen[status.Name]; !ok || last.counts != status.Counts {
				seen[status.Name] = progress{status.Counts, time.Now()}
			}
			waiting = waiting || !status.CaughtUp && !giveUp(status, time.Since(seen[status.Name].at))
		}
		if !waiting {
			return
		}
		time.Sleep(pollEvery / 2)
	}
}

// Close abandons what is being sent, and saves the cursors.
func (s *Set) Close() (err error) {
	s.stop()
	s.running.Wait()
	for _, p := range s.pumps {
		err = errors.Join(err, p.close())
	}
	return err
}
