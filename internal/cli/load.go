package cli

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/evenkeel-go/evenkeel/internal/capture"
	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/load/httpload"
	"github.com/evenkeel-go/evenkeel/internal/load/view"
)

type loadCommands struct {
	Test    loadRunCommand     `cmd:"" name:"run" default:"withargs" help:"Load-test any HTTP service. The word \"run\" may be left out."`
	Compare loadCompareCommand `cmd:"" help:"Say what changed between two runs, and whether it is beyond noise."`
	Merge   loadMergeCommand   `cmd:"" help:"Join runs from several machines into one."`
}

func (*loadCommands) BeforeReset(parsed *kong.Context) error { return helpOfDefault(parsed) }

type loadRunCommand struct {
	URL string `arg:"" help:"Where every request goes."`

	Plan    loadPlanFlags    `embed:"" group:"Load"`
	Request loadRequestFlags `embed:"" group:"Requests"`
	Checks  loadCheckFlags   `embed:"" group:"Checks"`
	Link    loadLinkFlags    `embed:"" group:"Connections"`
	Results loadResultFlags  `embed:"" group:"Results"`
	Pprof   string           `group:"Results" placeholder:"URL" help:"Chart a Go target's GC cycles, heap and CPU, from its pprof port."`
}

func (*loadRunCommand) Help() string {
	return `Give one of --rate, --clients and --find-capacity. In an open test, latency counts from when a
request was due. There are no redirects, retries or probes. Ctrl-C ends a test early, and still
prints and saves its results.

The URL, headers and bodies may hold {{seq}}, {{uuid}} and {{random 1 1000000}}.

Examples:

  evenkeel load http://127.0.0.1:8080/items --rate 5000 --duration 30s --slo 'p99<50ms,errors<0.1%'
  evenkeel load http://127.0.0.1:8080 --clients 100 --tape access.log.gz --report load.html
  evenkeel load http://127.0.0.1:8080 --rate 200 --storm 20x:5s --pprof http://127.0.0.1:6060
  evenkeel load run http://127.0.0.1:8080 --find-capacity --slo 'p99<50ms' --save after.json
  evenkeel load compare before.json after.json
  evenkeel load merge east.json west.json`
}

func (c *loadRunCommand) Run(out *output) error {
	plan, search, err := c.Plan.parse(c.Results.SLO)
	options, optionsErr := c.options()
	if err = errors.Join(err, optionsErr); err != nil {
		return usageError{err.Error()}
	}
	if err := c.readFiles(&options, out); err != nil {
		return err
	}
	profiled, err := c.pprofPort(options.TLS)
	if err != nil {
		return err
	}
	if err := checkResultFiles(c.Results.Save, c.Results.Report, c.Request.Tape, c.Request.BodyFile); err != nil {
		return err
	}

	ctx, release := untilStopped()
	defer release()
	service, err := httpload.Open(ctx, options)
	if err != nil {
		return err
	}
	defer service.Close()
	runtime.GC() // of what reading the tape left, now and not in the test
	watch, clearView := showLive(out)
	plan.Watch = watch
	result, err := withTrend(profiled, plan.Duration+plan.WarmUp, func() (*load.Result, error) {
		if search != nil {
			return load.FindCapacity(ctx, service.Target, plan, *search)
		}
		return load.Run(ctx, service.Target, plan)
	})
	clearView()
	if err != nil {
		return err
	}
	return c.Results.deliver(result, out)
}

// showLive draws the test's progress, if standard error is a terminal.
func showLive(out *output) (watch func(load.Progress), clearView func()) {
	f := out.terminal()
	if f == nil {
		return nil, func() {}
	}
	live := &view.Live{Terminal: f, Width: func() int {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			return width
		}
		return 80
	}}
	return live.Show, live.Clear
}

// withTrend watches the target's runtime, if there is a port, during a test of about that length.
func withTrend(port *capture.Port, length time.Duration, test func() (*load.Result, error)) (*load.Result, error) {
	const mostSamples = 240
	if port == nil {
		return test()
	}
	ctx, stop := context.WithCancel(context.Background())
	origin, trend := time.Now(), make(chan *capture.Trend)
	go func() { trend <- port.Watch(ctx, origin, 1+int(length.Seconds())/mostSamples) }()
	result, err := test()
	stop()
	if watched := <-trend; err == nil {
		result.Runtime = watched.Shift(origin.Sub(result.Started))
	}
	return result, err
}
