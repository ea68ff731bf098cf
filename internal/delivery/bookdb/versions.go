// Package bookdb keeps the versions of a tariff book in PostgreSQL, and which of them
// is live. The tables are in docs/delivery.md.
//
// Only [Publish] and [Rollback] write, and only Publish migrates, so a replica's role
// needs no right but to read.
package bookdb

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/delivery/bookrows"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

//go:embed migrations
var migrations embed.FS

var schema = postgres.Schema{Service: "delivery", Migrations: migrations}

var (
	// ErrNoBook means that the database answers, and has no live version.
	ErrNoBook = errors.New("no book is published; run `evenkeel delivery publish`")
	// ErrNoVersion is in the error of a rollback that has nowhere to go.
	ErrNoVersion = errors.New("cannot roll back")
	// ErrReadOnly is in the error for a role, or a server, that may not write.
	ErrReadOnly = errors.New("this connection may only read")
)

// A Version is a published book.
type Version struct {
	bookrows.Version
	Live     bool   `json:"live"`
	By       string `json:"published_by"` // the database's role
	Source   string `json:"source"`
	Replaced int64  `json:"replaced,omitempty"` // the version that was live when it was published
}

const selectVersions = `
	select v.version, format, book, currency, timezone, points, tariffs, routes, rates, fees, warnings, published_at,
		l.version is not null, published_by, source, coalesce(replaced, 0)
	from evenkeel.delivery_versions v left join evenkeel.delivery_live l using (version)`

func scanVersion(row pgx.CollectableRow) (v Version, err error) {
	err = row.Scan(&v.Number, &v.Format, &v.Book, &v.Currency, &v.Timezone,
		&v.Rows.Points, &v.Rows.Tariffs, &v.Rows.Routes, &v.Rows.Rates, &v.Rows.Fees, &v.Warnings, &v.Published,
		&v.Live, &v.By, &v.Source, &v.Replaced)
	v.Published = v.Published.UTC()
	return v, err
}

// hasTables spares the server's log an error each time that a replica asks too soon.
func hasTables(ctx context.Context, tx pgx.Tx) (has bool, err error) {
	err = tx.QueryRow(ctx, `select exists (select from pg_catalog.pg_tables where schemaname = 'evenkeel' and tablename = 'delivery_live')`).Scan(&has)
	return has, err
}

func listVersions(ctx context.Context, tx pgx.Tx, clause string) ([]Version, error) {
	if has, err := hasTables(ctx, tx); !has {
		return []Version{}, err
	}
	rows, _ := tx.Query(ctx, selectVersions+" "+clause)
	return pgx.CollectRows(rows, scanVersion)
}

func allVersions(ctx context.Context, tx pgx.Tx) ([]Version, error) {
	return listVersions(ctx, tx, `order by version desc`)
}

func liveVersion(ctx context.Context, tx pgx.Tx) (Version, error) {
	versions, err := listVersions(ctx, tx, `where l.version is not null`)
	if err != nil {
		return Version{}, err
	}
	if len(versions) == 0 {
		return Version{}, ErrNoBook
	}
	return versions[0], nil
}

// Versions lists those that are kept, newest first.
func Versions(ctx context.Context, db *postgres.Pool) ([]Version, error) {
	return postgres.Read(ctx, db, allVersions)
}

// Live returns the version that replicas are to serve, or [ErrNoBook].
func Live(ctx context.Context, db *postgres.Pool) (Version, error) {
	return postgres.Read(ctx, db, liveVersion)
}

// A Switch is a change of the live version.
type Switch struct {
	Version
	Was int64 `json:"was_live,omitempty"`
}

// Rollback puts a kept version live. Number 0 is the one that the live version
// replaced, so each rollback undoes one more publish, and passes over any version
// that was rolled back before.
func Rollback(ctx context.Context, db *postgres.Pool, number int64) (Switch, error) {
	done, err := postgres.Write(ctx, db, func(ctx context.Context, tx pgx.Tx) (Switch, error) {
		if _, err := liveVersion(ctx, tx); err != nil {
			return Switch{}, err
		}
		versions, live, err := takeTurn(ctx, tx)
		if err != nil {
			return Switch{}, err
		}
		target, err := findTarget(versions, live, number)
		if err != nil {
			return Switch{}, err
		}
		target.Live = true
		return Switch{target, live.Number}, setLive(ctx, tx, target.Number)
	})
	return done, markReadOnly(err)
}

func findTarget(versions []Version, live Version, number int64) (Version, error) {
	if number == 0 && live.Replaced == 0 {
		return live, fmt.Errorf("%w: no version was live before version %d", ErrNoVersion, live.Number)
	} else if number == 0 {
		number = live.Replaced
	}
	var kept []string
	for _, v := range slices.Backward(versions) {
		if v.Number == number {
			return v, nil
		}
		kept = append(kept, strconv.FormatInt(v.Number, 10))
	}
	return live, fmt.Errorf("%w to version %d: those kept are %s", ErrNoVersion, number, strings.Join(kept, ", "))
}

// takeTurn waits for other publishes and rollbacks, and holds up no reader. It returns
// the versions as they then stand; live is zero if there is none.
func takeTurn(ctx context.Context, tx pgx.Tx) (versions []Version, live Version, _ error) {
	if _, err := tx.Exec(ctx, `lock table evenkeel.delivery_live in exclusive mode`); err != nil {
		return nil, live, err
	}
	versions, err := allVersions(ctx, tx)
	if i := slices.IndexFunc(versions, func(v Version) bool { return v.Live }); i >= 0 {
		live = versions[i]
	}
	return versions, live, err
}

func setLive(ctx context.Context, tx pgx.Tx, number int64) error {
	_, err := tx.Exec(ctx, `
		insert into evenkeel.delivery_live (version) values ($1)
		on conflict (one) do update set version = excluded.version, since = excluded.since`, number)
	return err
}

func markReadOnly(err error) error {
	const mayNot, onStandby = "42501", "25006"
	if code := postgres.Code(err); code == mayNot || code == onStandby {
		return fmt.Errorf("%w: %w", ErrReadOnly, err)
	}
	return err
}

// Writable returns [ErrReadOnly] if a publish would be refused. It writes nothing.
func Writable(ctx context.Context, db *postgres.Pool) error {
	may, err := postgres.QueryRow(ctx, db, pgx.RowTo[bool], `
		select not pg_is_in_recovery() and coalesce(
			(select has_table_privilege(c.oid, 'update') from pg_class c join pg_namespace n on n.oid = relnamespace
			 where nspname = 'evenkeel' and relname = 'delivery_live'),
			(select has_schema_privilege(oid, 'create') from pg_namespace where nspname = 'evenkeel'),
			has_database_privilege(current_database(), 'create'))`)
	if err == nil && !may {
		return ErrReadOnly
	}
	return err
}
