package phones

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
)

var (
	errSharedBackup  = errors.New("the store is in PostgreSQL; back that up, by archiving its WAL or with pg_dump --schema=evenkeel, and keep the key file apart")
	errSharedRestore = errors.New("the store is in PostgreSQL; restore that to its latest moment, with its own tools. " +
		"To load an embedded store's backup, restore it with store: embedded, and then run \"evenkeel phones move\"")
)

// withShared connects to the store in PostgreSQL, beside any replicas that are running.
func (s *Site) withShared(ctx context.Context, use func(*store.Shared) error) error {
	options, err := s.storeOptions()
	if err != nil {
		return err
	}
	if s.DB == nil {
		return errNoDatabase
	}
	shared := store.NewShared(options, s.DB)
	defer shared.Close()
	if err := shared.Connect(ctx); err != nil {
		return err
	}
	shared.SetCooling(s.cooling())
	return use(shared)
}

// A MoveReport says what went to PostgreSQL.
type MoveReport struct {
	store.Move
	AuditRecords int `json:"audit_records"` // that it lacked
}

// Move copies the embedded store to PostgreSQL, and then sends the audit trail. The
// server must be stopped. If it is interrupted, it can be run again.
func (s *Site) Move(ctx context.Context) (report MoveReport, _ error) {
	options, err := s.storeOptions()
	switch {
	case err != nil:
		return report, err
	case s.DB == nil:
		return report, errors.New(`the config names no database to move to; add postgres: {url: "${DATABASE_URL}"}`)
	case !options.HasFile():
		return report, fmt.Errorf("there is no embedded store in %s", s.Dir)
	}
	file, err := store.Open(options)
	if err != nil {
		return report, s.explainLock(err)
	}
	defer file.Close()
	err = s.withShared(ctx, func(shared *store.Shared) (err error) {
		if report.Move, err = shared.MoveFrom(ctx, file, s.Progress); err == nil {
			report.AuditRecords, err = s.moveAudit(ctx)
		}
		return err
	})
	return report, err
}

func (s *Site) moveAudit(ctx context.Context) (added int, _ error) {
	trail, err := audit.Open(durable.OS, filepath.Join(s.Dir, "audit"), s.Audit.options(s.Log))
	if errors.Is(err, durable.ErrLocked) { // by a server that has left the embedded store, and sends the trail itself
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	if added, err = audit.Share(trail, s.DB, s.Log).Send(ctx); err != nil {
		return added, errors.Join(fmt.Errorf("the store has been moved, but not all of the audit trail; run this again: %w", err), trail.Close())
	}
	return added, trail.Discard()
}
