package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/jackc/pgx/v5"
)

// A Schema is one service's tables.
type Schema struct {
	Service string
	// Migrations holds migrations/0001_NAME.sql, 0002_NAME.sql and so on. Once released,
	// a file never changes. The release before it must go on working with the tables
	// that it leaves, since replicas are replaced one at a time.
	Migrations fs.FS
}

// ErrNewer is in the error for tables that a later release has migrated.
var ErrNewer = errors.New("upgrade Evenkeel")

// migrationLock is "evenkeel" in ASCII.
const migrationLock = 0x6576656e6b65656c

const (
	selectVersion = `select coalesce(max(version), 0) from evenkeel.migrations where service = $1`

	createMigrations = `
		create table evenkeel.migrations (
			service    text        not null,
			version    integer     not null,
			name       text        not null,
			applied_at timestamptz not null default now(),
			primary key (service, version)
		)`
)

// Pending returns how many migrations [Schema.Migrate] would run. It writes nothing.
func (s Schema) Pending(ctx context.Context, p *Pool) (int, error) {
	// Asking for a table that is not there would put an error in the server's log.
	files, err := Read(ctx, p, func(ctx context.Context, tx pgx.Tx) ([]string, error) {
		if _, hasTable, err := foundations(ctx, tx); err != nil || !hasTable {
			files, listErr := s.files()
			return files, errors.Join(err, listErr)
		}
		_, files, err := s.pending(ctx, tx)
		return files, err
	})
	return len(files), err
}

// Migrate brings the tables up to date, in one transaction. If they are already, it
// needs no right to write.
//
// Its lock ends with that transaction. One that is held by a session would, behind
// pgbouncer, stay on a connection that the next client is given.
func (s Schema) Migrate(ctx context.Context, p *Pool) error {
	if pending, err := s.Pending(ctx, p); err != nil || pending == 0 {
		return err
	}
	applied, err := Write(ctx, p, s.migrate)
	if Code(err) == "42501" {
		return fmt.Errorf("%w; have the database's owner run: create schema evenkeel authorization ROLE", err)
	} else if err != nil {
		return err
	}
	for _, file := range applied {
		p.link.log.Info("migrated", "service", s.Service, "migration", path.Base(file))
	}
	return nil
}

func (s Schema) migrate(ctx context.Context, tx pgx.Tx) (applied []string, _ error) {
	if _, err := tx.Exec(ctx, `select pg_advisory_xact_lock($1)`, int64(migrationLock)); err != nil {
		return nil, err
	}
	if err := layFoundations(ctx, tx); err != nil {
		return nil, err
	}
	version, files, err := s.pending(ctx, tx)
	if err != nil {
		return nil, err
	}
	for i, file := range files {
		statements, err := fs.ReadFile(s.Migrations, file)
		if err == nil {
			_, err = tx.Exec(ctx, string(statements))
		}
		if err == nil {
			_, err = tx.Exec(ctx, `insert into evenkeel.migrations (service, version, name) values ($1, $2, $3)`, s.Service, version+1+i, path.Base(file))
		}
		if err != nil {
			return nil, fmt.Errorf("migration %s of %s: %w", path.Base(file), s.Service, err)
		}
	}
	return files, nil
}

func foundations(ctx context.Context, tx pgx.Tx) (hasSchema, hasTable bool, err error) {
	err = tx.QueryRow(ctx, `
		select exists (select from pg_catalog.pg_namespace where nspname = 'evenkeel'),
		       exists (select from pg_catalog.pg_tables where schemaname = 'evenkeel' and tablename = 'migrations')`,
	).Scan(&hasSchema, &hasTable)
	return hasSchema, hasTable, err
}

// layFoundations does not say "if not exists", which needs the right to create what is there.
func layFoundations(ctx context.Context, tx pgx.Tx) error {
	hasSchema, hasTable, err := foundations(ctx, tx)
	if err == nil && !hasSchema {
		_, err = tx.Exec(ctx, `create schema evenkeel`)
	}
	if err == nil && !hasTable {
		_, err = tx.Exec(ctx, createMigrations)
	}
	return err
}

// pending returns the database's version, and the files that come after it.
func (s Schema) pending(ctx context.Context, tx pgx.Tx) (version int, _ []string, _ error) {
	files, err := s.files()
	if err != nil {
		return 0, nil, err
	}
	if err := tx.QueryRow(ctx, selectVersion, s.Service).Scan(&version); err != nil {
		return 0, nil, err
	}
	if version > len(files) {
		return 0, nil, fmt.Errorf("the tables of %s are at version %d, and this release knows %d at most; %w", s.Service, version, len(files), ErrNewer)
	}
	return version, files[version:], nil
}

func (s Schema) files() ([]string, error) {
	files, err := fs.Glob(s.Migrations, "migrations/*.sql")
	for i, file := range files {
		if prefix := fmt.Sprintf("%04d_", i+1); !strings.HasPrefix(path.Base(file), prefix) {
			return nil, fmt.Errorf("migration %s of %s should start with %s", file, s.Service, prefix)
		}
	}
	return files, err
}
