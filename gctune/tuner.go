package gctune

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"
)

// ErrStarted is returned by [Start] while another Tuner is running.
var ErrStarted = errors.New("gctune: a Tuner is already running; a process has one collector, so start one, in main")

// tick is how soon memory outside the heap is noticed to have grown.
const tick = 250 * time.Millisecond

var running atomic.Bool

// A Tuner steers the collector until it is stopped. Its methods are safe for
// concurrent use, and do nothing on a nil Tuner.
type Tuner struct {
	collected chan struct{}
	quit      chan struct{}
	done      chan struct{}
	stop      sync.Once

	tuning   sync.Mutex
	gauge    *gauge
	host     host
	policy   *policy
	found    plan // what Start found, and Stop puts back
	operator bool
	stopped  bool

	reporting sync.Mutex // apart from tuning, so that Stats never waits for a file
	stats     Stats
}

// Start starts the process's Tuner. The floor is in force when it returns.
func Start(opts Options) (*Tuner, error) {
	var root fs.FS
	if runtime.GOOS == "linux" {
		root = os.DirFS("/")
	}
	return start(opts, root)
}

func start(opts Options, root fs.FS) (*Tuner, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	if !running.CompareAndSwap(false, true) {
		return nil, ErrStarted
	}
	t := &Tuner{
		collected: make(chan struct{}, 1),
		quit:      make(chan struct{}),
		done:      make(chan struct{}),
		gauge:     newGauge(),
		host:      host{files: files{root: root}, reserve: opts.Reserve},
		operator:  os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "",
	}
	r := t.gauge.read()
	t.found, t.policy = plan{r.percent, r.softLimit, Stopped}, newPolicy(opts, r)
	t.host.given.tighten(budget{limit: opts.MemoryLimit, source: sourceProgram})
	if !t.operator {
		t.host.given.tighten(budget{limit: r.softLimit, source: sourceProgram})
	}
	t.tune()
	t.awaitCycle()
	go t.run()
	return t, nil
}

// Stop puts back the settings that Start found. Another Tuner may then be started.
func (t *Tuner) Stop() {
	if t == nil {
		return
	}
	t.stop.Do(func() {
		close(t.quit)
		<-t.done
		t.tuning.Lock()
		defer t.tuning.Unlock()
		t.stopped = true
		if !t.operator {
			t.found.apply()
		}
		t.report(Stopped, budget{})
		running.Store(false)
	})
}

// Stats allocates nothing, and is cheap enough to call for every request.
func (t *Tuner) Stats() Stats {
	if t == nil {
		return Stats{Reason: Stopped}
	}
	t.reporting.Lock()
	defer t.reporting.Unlock()
	return t.stats
}

// Tighten trades CPU for memory until release is called: there is no floor, and
// garbage is held to 30% of the live heap. Use it while data is reloaded, when the
// old and the new are both live and garbage would double the two. Calls may overlap.
func (t *Tuner) Tighten() (release func()) {
	if t == nil {
		return func() {}
	}
	change := func(by int) {
		t.tuning.Lock()
		t.policy.tight += by
		t.policy.meter.taint()
		t.tuning.Unlock()
		t.tune()
	}
	change(+1)
	return sync.OnceFunc(func() { change(-1) })
}

func (t *Tuner) run() {
	defer close(t.done)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var idle idler
	for {
		select {
		case <-t.quit:
			return
		case <-t.collected:
			t.tune()
		case <-ticker.C:
			if r, lag := t.tune(); !t.operator && idle.hoards(r, r.softLimit-lag) {
				debug.FreeOSMemory()
				r, _ = t.tune()
				idle.kept = r.mapped
			}
		}
	}
}

// An idler spots a quiet process that holds more than its share. Only allocation starts a
// cycle, so it would sit on its garbage for minutes while memory outside grew into it.
type idler struct {
	allocated int64 // at the last tick
	kept      int64 // what the last try could not give back
}

func (i *idler) hoards(r reading, share int64) bool {
	quiet := r.allocated-i.allocated < mib
	if i.allocated = r.allocated; r.mapped <= share {
		i.kept = 0
		return false
	}
	return quiet && r.mapped > i.kept+runtimeMinimum
}

// tune returns the runtime as it has left it, and how far the soft limit has yet to fall.
func (t *Tuner) tune() (_ reading, lag int64) {
	t.tuning.Lock()
	defer t.tuning.Unlock()
	if t.stopped {
		return reading{}, 0
	}
	r := t.gauge.read()
	b := t.host.budget(r)
	next := t.policy.decide(r, b)
	if t.operator {
		return t.report(Operator, b), 0
	}
	next.apply()
	return t.report(next.reason, b), t.policy.lag
}

// apply never leaves a high GOGC without its fence, even between the two calls.
func (p plan) apply() {
	if p.softLimit < debug.SetMemoryLimit(-1) {
		debug.SetMemoryLimit(p.softLimit)
	}
	debug.SetGCPercent(p.percent)
	debug.SetMemoryLimit(p.softLimit)
}

func (t *Tuner) report(reason Reason, b budget) reading {
	r := t.gauge.read()
	stats := Stats{
		Goal: r.goal, Reason: reason, Live: r.live, CPU: t.policy.share,
		MemoryLimit: b.limit, LimitSource: b.source, Outside: b.outside,
		GCPercent: r.percent, SoftLimit: r.softLimit,
	}
	if !t.operator && !t.stopped && t.policy.tight == 0 {
		stats.Floor = t.policy.floor.size
	}
	t.reporting.Lock()
	defer t.reporting.Unlock()
	t.stats = stats
	return r
}

// awaitCycle drops an object, whose finalizer tells of the next cycle. A cleanup
// would come too late: the runtime may hold those back until all is swept, which in
// a busy process is as the cycle after begins.
func (t *Tuner) awaitCycle() {
	type bait struct{ tuner *Tuner }
	runtime.SetFinalizer(&bait{t}, func(b *bait) {
		select {
		case <-b.tuner.quit:
			return
		default:
		}
		b.tuner.awaitCycle()
		select {
		case b.tuner.collected <- struct{}{}:
		default:
		}
	})
}
