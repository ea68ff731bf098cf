// Package phones decides which phone number a listing shows, and is the only place
// that gives out real ones.
//
// This package is the service: its settings, its life, and its routes. The rule is
// in lookup, whose numbers come from the store or from a company's own sources.
package phones

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/quota"
	"github.com/evenkeel-go/evenkeel/internal/phones/source"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

// A Service answers between Start and Stop.
type Service struct {
	dir     string
	log     *slog.Logger
	auditFS durable.FS
	policy  atomic.Pointer[policy]

	// Start sets these.
	store    *store.Store
	trail    *audit.Trail
	resolver *lookup.Resolver
	remotes  map[lookup.Kind]*source.Numbers
	feed     *source.Feed // or nil

	quota      func() *quota.Quota // made when first needed
	scratch    sync.Pool           // of *scratch
	outcomes   [lookup.OverQuota + 1]atomic.Uint64
	heavy      chan struct{} // holds a token for each search, backup or snapshot under way
	background sync.WaitGroup
	stop       context.CancelFunc
}

// A policy is the settings in force. A request loads one, and uses no other.
type policy struct {
	Config
	keys       *keyring.Ring
	categories categories
}

// maxHeavy keeps work that reads a whole file or cache from crowding reveals out.
const maxHeavy = 4

// New returns a service that keeps its files in dir.
func New(dir string, log *slog.Logger) *Service {
	return &Service{
		dir: dir, log: log, auditFS: durable.OS, quota: sync.OnceValue(quota.New), heavy: make(chan struct{}, maxHeavy),
		scratch: sync.Pool{New: func() any { return new(scratch) }},
	}
}

// A Summary says where numbers come from, and what protects them.
type Summary struct {
	Key                 string   `json:"key"`
	Remote              []string `json:"remote_sources"`
	AnonymousCategories int      `json:"anonymous_categories"`
	ViewerQuota         uint32   `json:"viewer_quota"`
}

func (s Summary) String() string {
	return fmt.Sprintf("key %s; remote sources: %s; anonymous categories %d; viewer quota %d",
		s.Key, cmp.Or(strings.Join(s.Remote, ", "), "none"), s.AnonymousCategories, s.ViewerQuota)
}

// Prepare checks the key, and returns the function that puts cfg in force. Forced,
// that also accepts a jump of the wall clock.
func (s *Service) Prepare(_ context.Context, cfg Config, force bool) (commit func(), _ any, err error) {
	next := &policy{Config: cfg, categories: newCategories(cfg.AnonymousCategories)}
	if old := s.policy.Load(); old != nil {
		next.keys, err = old.keys, config.NeedRestart(old.fixed(), cfg.fixed())
	} else if next.keys, err = keyring.Load(string(cfg.KeyFile)); err == nil {
		err = store.Check(storeOptions(s.dir, &cfg, next.keys, s.log))
	}
	if err != nil {
		return nil, nil, err
	}

	summary := Summary{next.keys.Newest().String(), []string{}, len(next.categories), cfg.ViewerQuota}
	for _, kind := range kinds {
		if cfg.source(kind) != nil {
			summary.Remote = append(summary.Remote, kind.String())
		}
	}
	return func() {
		if s.policy.Store(next); s.store != nil {
			s.configure(next)
		}
		if force && s.store != nil {
			s.store.Clock.Accept()
		}
	}, summary, nil
}

func storeOptions(dir string, cfg *Config, keys *keyring.Ring, log *slog.Logger) store.Options {
	return store.Options{Dir: dir, LedgerDir: cmp.Or(string(cfg.Ledger), filepath.Join(dir, "ledger")), Keys: keys, Log: log}
}

// configure passes on the settings that the parts keep for themselves.
func (s *Service) configure(p *policy) {
	s.store.SetCooling(p.cooling())
	for kind, remote := range s.remotes {
		remote.Configure(p.source(kind).settings())
	}
	if s.feed != nil {
		s.feed.Configure(p.Sources.Tracking.settings())
	}
}

// Start opens the files, reads the feed of tracked sellers, and warms the cache.
func (s *Service) Start(ctx context.Context) error {
	p := s.policy.Load()
	if err := s.open(ctx, p); err != nil {
		return errors.Join(err, s.close())
	}
	s.restoreCache(ctx, p)

	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.background.Go(func() { s.dropOldCalls(ctx) })
	if s.feed != nil {
		s.background.Go(func() { s.feed.Follow(ctx, s.resolver.DropSeller) })
	}
	return nil
}

func (s *Service) open(ctx context.Context, p *policy) (err error) {
	if s.store, err = store.Open(storeOptions(s.dir, &p.Config, p.keys, s.log)); errors.Is(err, durable.ErrLocked) {
		return fmt.Errorf("%s is %w; give each replica its own data_dir", s.dir, durable.ErrLocked)
	} else if err != nil {
		return err
	}
	if s.trail, err = audit.Open(s.auditFS, filepath.Join(s.dir, "audit"), p.Audit.maxSize(), p.Audit.kept(), s.log); err != nil {
		return err
	}
	if err := s.connect(p); err != nil {
		return err
	}
	if s.configure(p); s.feed != nil {
		return s.feed.Sync(ctx)
	}
	return nil
}

// connect gives the resolver a source for each kind.
func (s *Service) connect(p *policy) (err error) {
	options := lookup.Options{Region: p.Region, MaxEntries: p.Cache.entries(), TTL: p.Cache.ttl(), Log: s.log}
	s.remotes = map[lookup.Kind]*source.Numbers{}
	for _, kind := range kinds {
		if remote := p.source(kind); remote != nil {
			s.remotes[kind] = source.NewNumbers(string(remote.URL), remote.maxCalls(), p.Region, s.log.With("source", kind.String()))
			options.Sources[kind] = s.remotes[kind]
			if counts, _ := s.store.Count(kind); counts[store.Leased] > 0 {
				s.log.Warn("a source replaces leases that are live in the store; unless it has them too, their listings show real numbers", "source", kind.String(), "leases", counts[store.Leased])
			}
		} else {
			options.Sources[kind], options.Local[kind] = s.store.Source(kind), true
		}
	}
	if tracking := p.Sources.Tracking; tracking == nil {
		options.Roster = lookup.NewRoster()
	} else if tracking.ChangesURL != "" {
		options.Roster = lookup.NewFeedRoster()
		if s.feed, err = source.NewFeed(string(tracking.ChangesURL), options.Roster, s.log.With("source", "tracking")); err != nil {
			return err
		}
	}
	if s.resolver, err = lookup.New(options); err != nil {
		return err
	}
	return s.store.Watch(s.resolver)
}

func (s *Service) dropOldCalls(ctx context.Context) {
	for {
		if err := s.store.DropOldCalls(s.policy.Load().callsKept()); err != nil {
			s.log.Error("cannot drop old calls", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(6 * time.Hour):
		}
	}
}

// Stop saves the cache, syncs the audit trail, and frees the folder.
func (s *Service) Stop() error {
	s.stop()
	s.background.Wait()
	s.saveCache(s.policy.Load())
	return s.close()
}

func (s *Service) close() (err error) {
	if s.resolver != nil {
		s.resolver.Close()
	}
	for _, remote := range s.remotes {
		remote.Close()
	}
	if s.feed != nil {
		s.feed.Close()
	}
	if s.trail != nil {
		err = s.trail.Close()
	}
	if s.store != nil {
		err = errors.Join(err, s.store.Close())
	}
	return err
}
