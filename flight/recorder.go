package flight

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/trace"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// ErrStopped is returned by [Recorder.Save] once the Recorder has stopped.
var ErrStopped = errors.New("flight: the recorder has stopped")

// A TooSoonError is a save that the rate limit refused.
type TooSoonError struct {
	Wait time.Duration // until another may be asked for
}

func (e *TooSoonError) Error() string {
	return fmt.Sprintf("flight: a save was asked for a moment ago; ask again in %v", e.Wait.Round(time.Millisecond))
}

const maxNoteBytes = 256

// A Recorder keeps a trace, and saves it. Its methods are safe for concurrent use.
type Recorder struct {
	opts  Options
	trace tracer
	store store

	slow, asked lane
	watches     sync.Pool // of *watch

	quit, done chan struct{}
	stop       sync.Once

	saved, skipped, failed atomic.Uint64
}

// A tracer is a [trace.FlightRecorder] that has started.
type tracer interface {
	io.WriterTo
	Stop()
}

// A lane leads to the goroutine that saves. Each cause has its own, so that a run of
// slow requests does not shut an operator out, nor an operator hide a spike.
type lane struct {
	gate    gate
	waiting chan job
}

type job struct {
	Recording
	outcome chan<- outcome // or nil
}

type outcome struct {
	Recording
	err error
}

// Stats are counts since Start.
type Stats struct {
	Saved   uint64
	Skipped uint64 // slow requests and asks that came too soon after the last
	Failed  uint64 // the log says why
}

// Start starts recording. The runtime allows one flight recorder at a time; it can run
// beside [trace.Start] and /debug/pprof/trace.
func Start(opts Options) (*Recorder, error) {
	return start(opts, func(config trace.FlightRecorderConfig) (tracer, error) {
		t := trace.NewFlightRecorder(config)
		return t, t.Start()
	})
}

func start(opts Options, startTrace func(trace.FlightRecorderConfig) (tracer, error)) (*Recorder, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	if opts.Dir, err = filepath.Abs(opts.Dir); err != nil {
		return nil, fmt.Errorf("flight: %w", err)
	}
	r := &Recorder{
		opts:  opts,
		store: store{opts.Dir, opts.MaxBytes, opts.Keep},
		slow:  lane{gate{start: time.Now(), gap: opts.Gap}, make(chan job, 1)},
		asked: lane{gate{start: time.Now(), gap: opts.Gap}, make(chan job, 1)},
		quit:  make(chan struct{}),
		done:  make(chan struct{}),
	}
	// The trace comes first, so that a second Start leaves the first one's folder alone.
	r.trace, err = startTrace(trace.FlightRecorderConfig{MinAge: opts.Window, MaxBytes: uint64(min(maxTraceBytes, opts.MaxBytes/4))})
	if err != nil {
		return nil, fmt.Errorf("flight: cannot start tracing: %w", err)
	}
	if err := r.store.open(); err != nil {
		r.trace.Stop()
		return nil, fmt.Errorf("flight: cannot write recordings: %w", err)
	}
	go r.run()
	return r, nil
}

// Stop finishes the saves that were accepted, and stops tracing. It does nothing on a
// nil Recorder.
func (r *Recorder) Stop() {
	if r != nil {
		r.stop.Do(func() { close(r.quit) })
		<-r.done
	}
}

// Dir returns the folder of recordings, for [List].
func (r *Recorder) Dir() string { return r.opts.Dir }

// Stats returns the counts so far.
func (r *Recorder) Stats() Stats {
	return Stats{Saved: r.saved.Load(), Skipped: r.skipped.Load(), Failed: r.failed.Load()}
}

// Observe tells how long a request, or any other piece of work, has just taken. If it
// was slow, a save begins in the background. Observe never waits, and allocates only
// when a save begins.
func (r *Recorder) Observe(name string, took time.Duration) {
	if r.isSlow(took) && r.admit(&r.slow) == 0 {
		r.enqueue(&r.slow, job{Recording: Recording{Cause: Slow, Note: name, TookMillis: millis(took)}})
	}
}

// Trigger asks for a save in the background, and reports whether there will be one.
// It never waits.
func (r *Recorder) Trigger(note string) bool {
	return r.admit(&r.asked) == 0 && r.enqueue(&r.asked, job{Recording: Recording{Cause: Asked, Note: note}})
}

// Save asks for a save, and waits for it. Past the rate limit it returns a
// [*TooSoonError]. If ctx ends first, the save goes on.
func (r *Recorder) Save(ctx context.Context, note string) (Recording, error) {
	if r.isStopping() {
		return Recording{}, ErrStopped
	}
	if wait := r.admit(&r.asked); wait > 0 {
		return Recording{}, &TooSoonError{wait}
	}
	result := make(chan outcome, 1)
	if !r.enqueue(&r.asked, job{Recording{Cause: Asked, Note: note}, result}) && !r.isStopping() {
		return Recording{}, &TooSoonError{r.opts.Gap}
	}
	select {
	case o := <-result:
		return o.Recording, o.err
	case <-ctx.Done():
		return Recording{}, ctx.Err()
	case <-r.done:
		if len(result) == 0 {
			return Recording{}, ErrStopped
		}
		o := <-result
		return o.Recording, o.err
	}
}

func (r *Recorder) isSlow(took time.Duration) bool {
	return took >= r.opts.Slow && r.opts.Slow != Never
}

func (r *Recorder) isStopping() bool {
	select {
	case <-r.quit:
		return true
	default:
		return false
	}
}

func (r *Recorder) admit(l *lane) (wait time.Duration) {
	if wait = l.gate.pass(); wait > 0 {
		r.skipped.Add(1)
	}
	return wait
}

// enqueue fails if the disk is so slow that the lane's last job is still waiting.
func (r *Recorder) enqueue(l *lane, j job) bool {
	if r.isStopping() {
		return false
	}
	// The copy lets a caller pass a name whose bytes it will use again.
	j.Note = strings.Clone(strings.ToValidUTF8(j.Note[:min(len(j.Note), maxNoteBytes)], ""))
	trace.Log(context.Background(), "flight", string(j.Cause)+": "+j.Note)
	select {
	case l.waiting <- j:
		return true
	default:
		r.skipped.Add(1)
		return false
	}
}

func (r *Recorder) run() {
	defer close(r.done)
	defer r.trace.Stop()
	var schedule <-chan time.Time
	if r.opts.Every != Never {
		ticker := time.NewTicker(r.opts.Every)
		defer ticker.Stop()
		schedule = ticker.C
	}
	for {
		select {
		case j := <-r.slow.waiting:
			r.save(j)
		case j := <-r.asked.waiting:
			r.save(j)
		case <-schedule:
			r.save(job{Recording: Recording{Cause: Scheduled}})
		case <-r.quit:
			if len(r.slow.waiting)+len(r.asked.waiting) == 0 {
				return
			}
		}
	}
}

func (r *Recorder) save(j job) {
	j.Format, j.Version, j.Time = format, version, time.Now().UTC()
	j.Program, j.PID, j.Go = program(), os.Getpid(), runtime.Version()
	parts, err := capture(r.trace)
	if err == nil {
		err = r.store.put(&j.Recording, parts)
	}
	if err == nil {
		r.saved.Add(1)
		r.opts.Log.Info("flight recording saved", "cause", j.Cause, "note", j.Note, "folder", r.store.path(j.ID))
	} else {
		r.failed.Add(1)
		r.opts.Log.Error("flight recording not saved", "cause", j.Cause, "note", j.Note, "error", err)
		j.Recording, err = Recording{}, fmt.Errorf("flight: cannot save: %w", err)
	}
	if j.outcome != nil {
		j.outcome <- outcome{j.Recording, err}
	}
}

func program() string {
	if len(os.Args) == 0 {
		return ""
	}
	return filepath.Base(os.Args[0])
}

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
