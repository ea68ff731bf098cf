package app

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/gctune"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/metric"
)

// gcSettings is the section "gc", as docs/gc.md describes it.
type gcSettings struct {
	Floor       config.Size `yaml:"floor"`
	TargetCPU   float64     `yaml:"target_cpu"`
	MemoryLimit config.Size `yaml:"memory_limit"`
}

// Validate says in the file's terms what gctune would refuse.
func (s *gcSettings) Validate() error {
	var errs []error
	size := func(name string, size config.Size) {
		if size != 0 && (size < 1<<20 || size > 1<<50) {
			errs = append(errs, fmt.Errorf("%s must be from 1MiB to 1024TiB", name))
		}
	}
	size("floor", s.Floor)
	size("memory_limit", s.MemoryLimit)
	if s.TargetCPU < 0 || s.TargetCPU >= 1 {
		errs = append(errs, fmt.Errorf("target_cpu is %v; give a share under 1, such as 0.05 for 5%%", s.TargetCPU))
	}
	return errors.Join(errs...)
}

func (s *gcSettings) options() gctune.Options {
	return gctune.Options{Floor: int64(s.Floor), TargetCPU: s.TargetCPU, MemoryLimit: int64(s.MemoryLimit)}
}

// startTuner leaves p.tuner nil, which does nothing, if the program has one already.
func (p *process) startTuner(s *settings) (err error) {
	p.tuner, err = gctune.Start(s.GC.options())
	if errors.Is(err, gctune.ErrStarted) {
		return nil
	}
	if err != nil {
		return err
	}
	p.metrics.registry.MustRegister(tunerMetrics{p.tuner})
	if p.tuner.Stats().Reason == gctune.Operator {
		p.log.Info("GOGC or GOMEMLIMIT is set, so the collector is not tuned")
	}
	return nil
}

// spareMemory keeps the heap tight until the function that it returns is called,
// which frees the old data and the garbage of loading. Serving allocates nothing,
// so no collection would come by itself for minutes.
func (p *process) spareMemory() (release func()) {
	loosen := p.tuner.Tighten()
	return func() {
		debug.FreeOSMemory() // first, so that the goal does not double the old data
		loosen()
		time.AfterFunc(time.Second, debug.FreeOSMemory) // for what a request was still reading
	}
}

// watchMemory logs when memory runs out, since a process that is killed for it
// leaves no other word.
func (p *process) watchMemory(ctx context.Context) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for was := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		stats := p.tuner.Stats()
		is := stats.Reason == gctune.Exhausted
		if is && !was {
			p.log.Warn("live data leaves no room in memory", "live_bytes", stats.Live, "outside_bytes", stats.Outside,
				"limit_bytes", stats.MemoryLimit, "limit_source", stats.LimitSource)
		} else if was && !is {
			p.log.Info("there is room in memory again")
		}
		was = is
	}
}

type tunerMetrics struct{ tuner *gctune.Tuner }

var gcMetrics = metric.Set{Prefix: "evenkeel_gc_"}

var (
	gcGoal    = gcMetrics.Gauge("goal_bytes", "The heap goal.")
	gcFloor   = gcMetrics.Gauge("floor_bytes", "The floor under the heap goal, or 0.")
	gcCPU     = gcMetrics.Gauge("cpu_ratio", "The share of the process's CPU time that recent collections took.")
	gcLimit   = gcMetrics.Gauge("memory_limit_bytes", "The memory that the process may use, or 0 if not known.")
	gcOutside = gcMetrics.Gauge("outside_bytes", "The part of that limit that is not the Go runtime's to use.")
	gcReason  = gcMetrics.Gauge("reason", "1 for the reason why the heap goal is what it is.", "reason")
)

func (tunerMetrics) Describe(ch chan<- *prometheus.Desc) { gcMetrics.Describe(ch) }

func (m tunerMetrics) Collect(ch chan<- prometheus.Metric) {
	stats := m.tuner.Stats()
	gcGoal(ch, float64(stats.Goal))
	gcFloor(ch, float64(stats.Floor))
	gcCPU(ch, stats.CPU)
	gcLimit(ch, float64(stats.MemoryLimit))
	gcOutside(ch, float64(stats.Outside))
	for _, reason := range []gctune.Reason{gctune.Floor, gctune.LiveHeap, gctune.Limit, gctune.Exhausted, gctune.Tightened, gctune.Operator} {
		gcReason(ch, metric.OneIf(reason == stats.Reason), string(reason))
	}
}
