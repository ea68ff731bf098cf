package phones

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// This file is what the service does besides, with store: postgres.

var errNoDatabase = errors.New(`store is postgres, but no database is named; add postgres: {url: "${DATABASE_URL}"}`)

// isCurrent is false while a listing may have been protected without our knowing.
func (s *Service) isCurrent() bool { return s.shared == nil || s.shared.IsCurrent() }

// A bookmark is kept from one run to the next. It shows that the settings have
// worked, and whether the database has lost anything since.
type bookmark struct {
	Version int        `json:"version"`
	Mark    store.Mark `json:"mark"`
}

func bookmarkPath(dir string) string { return filepath.Join(dir, "postgres.json") }

// checkNotAReplica keeps a config that has lost its "store: postgres" from starting a
// new, empty store, which would protect no listing.
func checkNotAReplica(o store.Options) error {
	if _, err := os.Stat(bookmarkPath(o.Dir)); err == nil && !o.HasFile() {
		return fmt.Errorf("the store was in PostgreSQL, and an embedded one would be empty; set phones.store to postgres or, to start afresh, remove %s", bookmarkPath(o.Dir))
	}
	return nil
}

// readBookmark returns a zero mark if there is none to go by.
func (s *Service) readBookmark() store.Mark {
	var b bookmark
	if text, err := os.ReadFile(bookmarkPath(s.dir)); err != nil || json.Unmarshal(text, &b) != nil || b.Version != 1 {
		return store.Mark{}
	}
	return b.Mark
}

func (s *Service) writeBookmark() {
	mark := s.shared.Mark()
	if mark == (store.Mark{}) {
		return
	}
	err := durable.WriteFile(durable.OS, bookmarkPath(s.dir), 0o600, func(w io.Writer) error { return json.NewEncoder(w).Encode(bookmark{1, mark}) })
	if err != nil {
		s.log.Warn("cannot note our place in the change log", "error", err)
	}
}

// reachDatabase lets a replica that has run before start without its database, since
// the process may have other services. A first start would hide a wrong URL that way.
func (s *Service) reachDatabase(ctx context.Context) (reached bool, _ error) {
	last, patience := s.readBookmark(), time.Minute
	if last != (store.Mark{}) {
		patience = 3 * time.Second
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s.shared.Recall(last)
	err := s.shared.Connect(ctx)
	if err == nil {
		err = s.shared.CheckMoved(ctx)
	}
	if errors.Is(err, postgres.ErrUnavailable) && last != (store.Mark{}) {
		s.log.Warn("starting without the database; no real number is given out until it answers", "error", err)
		return false, nil
	}
	return err == nil, err
}

// follow has the cache keep up with the other replicas, from where it stands.
func (s *Service) follow(ctx context.Context, from store.Mark, reached bool) {
	if s.shared.Watch(s.resolver, from); reached {
		_ = s.shared.CatchUp(ctx) // Follow tries again, and says why
	}
	s.writeBookmark()
	s.shared.Follow()
}
