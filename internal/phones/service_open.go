package phones

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/source"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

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
	if s.resolver, err = lookup.New(options); p.Sources.Real != nil {
		s.store.OwnElsewhere = s.resolver.CachedReal // a source cannot be asked whose a number is
	}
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
