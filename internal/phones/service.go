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
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// A Service answers between Start and Stop.
type Service struct {
	dir     string
	db      *postgres.Pool // or nil
	log     *slog.Logger
	auditFS durable.FS
	wall    func() time.Time // nil for the store's own
	policy  atomic.Pointer[policy]

	// Start sets these.
	store    *store.Store
	trail    *audit.Trail
	resolver *lookup.Resolver
	remotes  map[lookup.Kind]*source.Numbers
	feed     *source.Feed // or nil
	file     *store.File  // the store, if it is embedded

	// And these, if the store is in PostgreSQL.
	shared      *store.Shared
	sharedTrail *audit.Shared
	busyViewers chan viewerID
	prunedEarly atomic.Uint64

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

// New returns a service that keeps its files in dir. It needs db only for store: postgres.
func New(dir string, db *postgres.Pool, log *slog.Logger) *Service {
	return &Service{
		dir: dir, db: db, log: log, auditFS: durable.OS, quota: sync.OnceValue(quota.New), heavy: make(chan struct{}, maxHeavy),
		scratch: sync.Pool{New: func() any { return new(scratch) }},
	}
}

// A Summary says where numbers come from, and what protects them.
type Summary struct {
	Store               string   `json:"store"`
	Key                 string   `json:"key"`
	Remote              []string `json:"remote_sources"`
	AnonymousCategories int      `json:"anonymous_categories"`
	ViewerQuota         uint32   `json:"viewer_quota"`
}

func (s Summary) String() string {
	return fmt.Sprintf("store %s; key %s; remote sources: %s; anonymous categories %d; viewer quota %d",
		s.Store, s.Key, cmp.Or(strings.Join(s.Remote, ", "), "none"), s.AnonymousCategories, s.ViewerQuota)
}

// Prepare checks the key, and returns the function that puts cfg in force. Forced,
// that also accepts a jump of the wall clock.
func (s *Service) Prepare(ctx context.Context, cfg Config, force bool) (commit func(), _ any, err error) {
	next := &policy{Config: cfg, categories: newCategories(cfg.AnonymousCategories)}
	if old := s.policy.Load(); old != nil {
		next.keys, err = old.keys, config.NeedRestart(old.fixed(), cfg.fixed())
	} else if next.keys, err = keyring.Load(string(cfg.KeyFile)); err == nil {
		err = s.checkStore(ctx, next)
	}
	if err != nil {
		return nil, nil, err
	}

	summary := Summary{cfg.Store.String(), next.keys.Newest().String(), cfg.remoteKinds(), len(next.categories), cfg.ViewerQuota}
	return func() {
		if s.policy.Store(next); s.store != nil {
			s.configure(next)
		}
		if force && s.store != nil {
			s.acceptClock()
		}
	}, summary, nil
}

func (s *Service) checkStore(ctx context.Context, p *policy) error {
	switch {
	case p.Store == config.Embedded:
		return store.Check(s.storeOptions(p))
	case s.db == nil:
		return errNoDatabase
	}
	shared := store.NewShared(s.storeOptions(p), s.db)
	defer shared.Close()
	return shared.Check(ctx)
}

func (s *Service) acceptClock() {
	if s.shared == nil {
		s.store.Clock.Accept()
	} else if err := s.shared.AcceptClock(); err != nil {
		s.log.Warn("cannot accept the database's clock", "error", err)
	}
}

func (s *Service) storeOptions(p *policy) store.Options {
	options := storeOptions(s.dir, &p.Config, p.keys, s.log)
	options.Now = s.wall
	return options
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

// Start opens the store, reads the feed of tracked sellers, and warms the cache.
func (s *Service) Start(ctx context.Context) error {
	p := s.policy.Load()
	if err := s.open(ctx, p); errors.Is(err, durable.ErrLocked) {
		return errors.Join(fmt.Errorf("%s is %w; give each replica its own data_dir", s.dir, durable.ErrLocked), s.close())
	} else if err != nil {
		return errors.Join(err, s.close())
	}

	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.repeat(ctx, "drop old calls", 6*time.Hour, func(context.Context) error { return s.store.DropOldCalls(s.policy.Load().callsKept()) })
	if s.shared != nil {
		s.repeat(ctx, "send the audit trail", sendEvery, s.sendAudit)
		s.repeat(ctx, "prune the audit trail", pruneEvery, s.pruneAudit)
		s.repeat(ctx, "share the quota", shareEvery, s.shareQuota)
	}
	if s.feed != nil {
		s.background.Go(func() { s.feed.Follow(ctx, s.resolver.DropSeller) })
	}
	return nil
}

func (s *Service) open(ctx context.Context, p *policy) error {
	reached, err := s.openStore(ctx, p)
	if err != nil {
		return err
	}
	if err := s.connect(ctx, p); err != nil {
		return err
	}
	if s.configure(p); s.feed != nil {
		if err := s.feed.Sync(ctx); err != nil {
			return err
		}
	}
	mark := s.restoreCache(ctx, p)
	if s.shared == nil {
		return s.file.Watch(s.resolver)
	}
	s.follow(ctx, mark, reached)
	return nil
}

// openStore opens the audit trail too, and reports whether the store answers.
func (s *Service) openStore(ctx context.Context, p *policy) (reached bool, err error) {
	if p.Store == config.Embedded {
		if s.file, err = store.Open(s.storeOptions(p)); err != nil {
			return false, err
		}
		s.store = &s.file.Store
	}
	options := p.Audit.options(s.log)
	options.Shared = s.file == nil
	if s.trail, err = audit.Open(s.auditFS, filepath.Join(s.dir, "audit"), options); err != nil || s.file != nil {
		return err == nil, err
	}
	s.shared = store.NewShared(s.storeOptions(p), s.db)
	s.store, s.sharedTrail, s.busyViewers = &s.shared.Store, audit.Share(s.trail, s.db, s.log), make(chan viewerID, maxNamed)
	return s.reachDatabase(ctx)
}

// connect gives the resolver a source for each kind.
func (s *Service) connect(ctx context.Context, p *policy) (err error) {
	options := lookup.Options{Region: p.Region, MaxEntries: p.Cache.entries(), TTL: p.Cache.ttl(), Log: s.log}
	s.remotes = map[lookup.Kind]*source.Numbers{}
	for _, kind := range kinds {
		if remote := p.source(kind); remote != nil {
			s.remotes[kind] = source.NewNumbers(string(remote.URL), remote.maxCalls(), p.Region, s.log.With("source", kind.String()))
			options.Sources[kind] = s.remotes[kind]
			s.warnOfReplaced(ctx, kind)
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
	s.resolver, err = lookup.New(options)
	return err
}

func (s *Service) warnOfReplaced(ctx context.Context, kind lookup.Kind) {
	if kind == lookup.Real {
		return
	}
	if counts, _ := s.store.Count(ctx, kind); counts[store.Leased] > 0 {
		s.log.Warn("a source replaces leases that are live in the store; unless it has them too, their listings show real numbers", "source", kind.String(), "leases", counts[store.Leased])
	}
}

// repeat runs a job in the background, at once and then after each pause. It logs
// when the job begins to fail, and not each time.
func (s *Service) repeat(ctx context.Context, name string, pause time.Duration, job func(context.Context) error) {
	s.background.Go(func() {
		for failing := false; ; {
			err := job(ctx)
			if err != nil && !failing && ctx.Err() == nil {
				s.log.Error("a background job fails, and will be tried again", "job", name, "error", err)
			}
			failing = err != nil
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
		}
	})
}

// Stop saves the cache, syncs or sends the audit trail, and frees the folder.
func (s *Service) Stop() error {
	s.stop()
	s.background.Wait()
	s.saveCache(s.policy.Load())
	if s.shared != nil {
		s.writeBookmark()
		s.sendLastAudit()
	}
	return s.close()
}

func (s *Service) close() (err error) {
	if s.store != nil { // first, since it tells the resolver of changes
		err = s.store.Close()
	}
	if s.resolver != nil {
		s.resolver.Close()
	}
	for _, remote := range s.remotes {
		remote.Close()
	}
	if s.feed != nil {
		s.feed.Close()
	}
	if s.shared != nil && s.sharedTrail.Unsent() == 0 {
		return errors.Join(err, s.trail.Discard())
	} else if s.trail != nil {
		err = errors.Join(err, s.trail.Close())
	}
	return err
}
