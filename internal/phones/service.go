// Package phones decides which phone number a listing shows, and is the only place
// that gives out real ones.
//
// This package is the service: its settings, its life, and its routes. The rule is
// in lookup, whose numbers come from the store or from a company's own sources.
package phones

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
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

// maxHeavy keeps work that reads a whole file or cache from crowding reveals out.
const maxHeavy = 4

// New returns a service that keeps its files in dir. It needs db only for store: postgres.
func New(dir string, db *postgres.Pool, log *slog.Logger) *Service {
	return &Service{
		dir: dir, db: db, log: log, auditFS: durable.OS, quota: sync.OnceValue(quota.New), heavy: make(chan struct{}, maxHeavy),
		scratch: sync.Pool{New: func() any { return new(scratch) }},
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
