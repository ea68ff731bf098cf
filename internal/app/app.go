// Package app reads the config, and builds, runs, reloads and drains the process.
package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evenkeel-go/evenkeel/flight"
	"github.com/evenkeel-go/evenkeel/gctune"
	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/admin"
	"github.com/evenkeel-go/evenkeel/internal/console"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
)

// Options says how to [Run].
type Options struct {
	ConfigFile string
	Log        io.Writer        // gets text if it is a terminal, or else JSON
	Reloads    <-chan os.Signal // each value asks for a reload; may be nil
	Ready      func(URLs)       // called once, when requests are answered; may be nil
}

// URLs are the listeners as bound, such as http://127.0.0.1:8080.
type URLs struct {
	Services string `json:"services"`
	Admin    string `json:"admin"`
	Gateway  string `json:"gateway,omitempty"`
}

func urlOf(ln net.Listener) string { return "http://" + ln.Addr().String() }

// A process is one call of Run.
type process struct {
	Options
	offerings []offering
	services  []instance
	front     front // or nil
	guard     access.Guard
	metrics   *metrics
	log       *slog.Logger
	logLevel  slog.LevelVar
	tuner     *gctune.Tuner
	console   *console.Console
	recorder  *flight.Recorder // or nil

	settings  atomic.Pointer[settings]
	unready   atomic.Pointer[access.Problem]
	reloading sync.Mutex
}

var (
	errStarting = &access.Problem{Status: http.StatusServiceUnavailable, Detail: "still loading", RetryAfter: time.Second}
	errStopping = &access.Problem{Status: http.StatusServiceUnavailable, Detail: "stopping", RetryAfter: time.Second}
)

// Run serves until ctx ends, and then drains. A stop that cuts off no request
// is not an error, even while the services are still loading.
func Run(ctx context.Context, opts Options) error {
	return run(ctx, opts, catalogue)
}

func run(ctx context.Context, opts Options, offerings []offering) error {
	s, err := loadSettings(opts.ConfigFile, offerings)
	if err != nil {
		return err
	}
	p := &process{Options: opts, offerings: offerings}
	p.log = newLogger(opts.Log, &p.logLevel)
	db, err := s.openPool(p.log)
	if err != nil {
		return err
	}
	defer db.Close()
	p.services = buildServices(offerings, s, host{db: db, log: p.log, guard: &p.guard, spareMemory: p.spareMemory})
	p.metrics = newMetrics(p.services)
	if db != nil {
		p.metrics.registry.MustRegister(db)
	}
	p.unready.Store(errStarting)
	p.adopt(s)

	if err := p.startTuner(s); err != nil {
		return err
	}
	defer p.tuner.Stop()
	if err := p.startRecorder(s); err != nil {
		return err
	}
	defer p.recorder.Stop()
	return p.run(ctx)
}

// adopt puts in force the settings that are not a service's.
func (p *process) adopt(s *settings) {
	p.settings.Store(s)
	p.guard.Set(s.Tokens, s.CORS)
	p.logLevel.Set(slog.Level(s.Log.Level))
}

// run keeps the admin listener up from before the services load until after they drain.
func (p *process) run(ctx context.Context) error {
	address := p.settings.Load().Admin.Listen
	ln, err := address.Listen("admin.listen")
	if err != nil {
		return err
	}
	p.log.Info("loading", "version", Build().Version, "config", p.ConfigFile, "admin", urlOf(ln))

	group, ctx := errgroup.WithContext(ctx)
	p.console = p.newConsole()
	server := admin.Server{
		Exposed: !address.IsLoopback(),
		Guard:   &p.guard,
		Metrics: p.metrics.registry,
		Log:     p.log,
		Flight:  p.recorder,
		Pages:   p.console.Pages(),
		Data:    p.console.Data(),
		Unready: p.whyUnready,
		Reload:  func(force bool) (any, *access.Problem) { return p.reload(ctx, force) },
	}
	adminCtx, stopAdmin := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error { return server.Serve(adminCtx, ln) })
	group.Go(func() error {
		p.watchMemory(adminCtx)
		return nil
	})
	group.Go(func() error {
		defer stopAdmin()
		return p.loadAndServe(ctx, urlOf(ln))
	})
	if err := group.Wait(); err != nil {
		return err
	}
	p.log.Info("stopped")
	return nil
}

func (p *process) whyUnready() *access.Problem {
	if problem := p.unready.Load(); problem != nil {
		return problem
	}
	for _, service := range p.services {
		if d, ok := service.face.(doubter); ok {
			if problem := d.Unready(); problem != nil {
				return problem
			}
		}
	}
	return nil
}

// loadAndServe opens the services' port only once they have loaded, so that
// until then a client is refused at once, and can try another replica.
func (p *process) loadAndServe(ctx context.Context, adminURL string) (err error) {
	s := p.settings.Load()
	report, err := p.apply(ctx, s, false)
	if err == nil {
		var stop func() error
		stop, err = startAll(ctx, p.services)
		defer func() { err = errors.Join(err, stop()) }()
	}
	if ctx.Err() != nil {
		return nil // the load was told to stop
	}
	if err != nil {
		return err
	}
	openAPI, err := mergeOpenAPI(p.services)
	if err != nil {
		return err
	}
	server := p.newServer(openAPI)
	ln, err := s.Listen.Listen("listen")
	if err != nil {
		return err
	}
	urls := URLs{Services: urlOf(ln), Admin: adminURL}
	if urls.Gateway, err = p.openFront(); err != nil {
		return errors.Join(err, ln.Close())
	}
	defer p.openConsole(ctx, urls, openAPI)() // before the services stop
	p.unready.Store(nil)
	p.log.Info("ready", "listen", urls.Services, "admin", urls.Admin, "services", report.Services)
	return p.serve(ctx, server, ln, urls)
}

func (p *process) openFront() (url string, _ error) {
	for _, service := range p.services {
		if f, ok := service.face.(front); ok {
			p.front = f
			url, err := f.Listen()
			return url, service.blame(err)
		}
	}
	return "", nil
}

func (p *process) newServer(openAPI []byte) *httpd.Server {
	routes := []httpd.Route{httpd.Static("/openapi.json", httpd.JSON, openAPI), httpd.Readiness(p.whyUnready)}
	for _, service := range p.services {
		routes = append(routes, service.Routes()...)
		p.metrics.registry.MustRegister(service)
	}
	server := httpd.New(routes, &p.guard, p.log)
	p.metrics.registry.MustRegister(server)
	if p.recorder != nil {
		server.Watch(p.recorder.Observe)
	}
	return server
}

func (p *process) serve(ctx context.Context, server *httpd.Server, ln net.Listener, urls URLs) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(ln) })
	group.Go(func() error {
		p.reloadOnRequest(ctx)
		return nil
	})
	if p.Ready != nil {
		p.Ready(urls)
	}
	<-ctx.Done()
	return errors.Join(p.drain(server), group.Wait())
}

// drain fails readiness, gives load balancers the delay to notice, and lets the
// requests under way finish.
func (p *process) drain(server *httpd.Server) error {
	drain := p.settings.Load().Drain
	p.unready.Store(errStopping)
	p.log.Info("draining", "delay", drain.Delay.String(), "timeout", drain.Timeout.String())
	time.Sleep(time.Duration(drain.Delay))

	ctx, cancel := context.WithTimeout(context.Background(), time.Duration(drain.Timeout))
	defer cancel()
	var err error
	if p.front != nil {
		err = p.front.Shutdown(ctx)
	}
	err = errors.Join(err, server.Shutdown(ctx))
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("requests still under way after drain.timeout (%v) were cut off", drain.Timeout)
	}
	return err
}
