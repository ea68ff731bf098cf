package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// A service is what the process needs of one whose section of the config is C.
type service[C any] interface {
	face

	// Prepare loads and validates all that cfg names, and changes nothing.
	// Its commit swaps that in and cannot fail, but may never be called. Its
	// summary says what would be served, as JSON and, if a fmt.Stringer, as text.
	// An error may list particulars through a method Faults() []string.
	Prepare(ctx context.Context, cfg C, force bool) (commit func(), summary any, err error)
}

// A face is what a service shows on the listeners. It is not used before the
// first commit.
type face interface {
	prometheus.Collector
	Routes() []httpd.Route
	OpenAPI() []byte // OpenAPI 3.0 JSON with paths, and any components and tags
}

// A runner is a service that holds files, or works in the background.
type runner interface {
	// Start follows the first commit, and returns once requests can be answered.
	// If it fails, it leaves nothing to stop.
	Start(ctx context.Context) error
	// Stop follows the last request.
	Stop() error
}

// A front is a service with a listener of its own, in front of the services'.
type front interface {
	// Listen follows the opening of the services' port, and returns its own URL.
	Listen() (url string, err error)
	// Shutdown comes before that port closes. It waits for the requests under way
	// until ctx ends.
	Shutdown(ctx context.Context) error
}

// A doubter is a service that can be running, and yet be unfit for traffic.
type doubter interface {
	// Unready returns why, or nil. It is called for each probe, so it must not wait.
	Unready() *access.Problem
}

// A host is what the process lends a service.
type host struct {
	dir   string         // its own folder, which may not exist
	db    *postgres.Pool // nil if the config names no database
	log   *slog.Logger
	guard *access.Guard
	// spareMemory keeps the heap tight, for a swap of data outside a reload, until
	// the function that it returns is called.
	spareMemory func() (release func())
}

// An offering is a service that the config may turn on.
type offering struct {
	name    string
	example string // the shortest section that works
	isOn    func(*settings) bool
	build   func(host) instance
}

// An instance is a service that is on, with the type of its section hidden.
type instance struct {
	face
	name    string
	prepare func(ctx context.Context, s *settings, force bool) (commit func(), summary any, err error)
}

// offer joins a service's constructor to its section, which is nil when it is off.
func offer[C any, S service[C]](name, example string, section func(*settings) *C, build func(host) S) offering {
	return offering{
		name:    name,
		example: example,
		isOn:    func(s *settings) bool { return section(s) != nil },
		build: func(h host) instance {
			built := build(h)
			return instance{built, name, func(ctx context.Context, s *settings, force bool) (func(), any, error) {
				return built.Prepare(ctx, *section(s), force)
			}}
		},
	}
}

func turnedOn(offerings []offering, s *settings) []offering {
	return slices.DeleteFunc(slices.Clone(offerings), func(o offering) bool { return !o.isOn(s) })
}

func buildServices(offerings []offering, s *settings, shared host) []instance {
	var services []instance
	for _, o := range turnedOn(offerings, s) {
		h := shared
		h.dir, h.log = s.folderOf(o.name), shared.log.With("service", o.name)
		services = append(services, o.build(h))
	}
	return services
}

// startAll returns the function that stops what it has started, even if it fails.
func startAll(ctx context.Context, services []instance) (stop func() error, _ error) {
	var started []instance
	stop = func() (err error) {
		for _, service := range slices.Backward(started) {
			err = errors.Join(err, service.blame(service.face.(runner).Stop()))
		}
		return err
	}
	for _, service := range services {
		if r, ok := service.face.(runner); ok {
			if err := r.Start(ctx); err != nil {
				return stop, service.blame(err)
			}
			started = append(started, service)
		}
	}
	return stop, nil
}

// blame puts the service's name on an error.
func (i instance) blame(err error) error {
	if err == nil {
		return nil
	}
	return &causeError{i.name, fmt.Errorf("%s: %w", i.name, err)}
}

// A Report says what a config serves.
type Report struct {
	Services map[string]any `json:"services"` // each one's summary, by name
	Warnings []string       `json:"warnings"`
}

// prepareAll tries every service, so that one run shows all their faults.
func prepareAll(ctx context.Context, services []instance, s *settings, force bool) (commits []func(), _ Report, _ error) {
	report := Report{Services: make(map[string]any), Warnings: append([]string{}, s.Tokens.Warnings()...)}
	var errs []error
	for _, service := range services {
		commit, summary, err := service.prepareSafely(ctx, s, force)
		if err != nil {
			errs = append(errs, service.blame(err))
			continue
		}
		commits = append(commits, commit)
		report.Services[service.name] = summary
	}
	return commits, report, errors.Join(errs...)
}

// prepareSafely keeps a file that trips a bug from ending a process that is serving well.
func (i instance) prepareSafely(ctx context.Context, s *settings, force bool) (commit func(), summary any, err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
		}
	}()
	return i.prepare(ctx, s, force)
}
