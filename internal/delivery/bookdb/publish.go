package bookdb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/delivery/bookrows"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

// A Release is a checked book, and how to publish it.
type Release struct {
	Book     *tariff.Book
	Warnings int
	Source   string // where it came from, for the list of versions
	Keep     int    // how many of the newest versions to keep

	// Allow may refuse to replace the live version. No other publish or rollback comes
	// between its call and the commit. It is not called for the first version.
	Allow func(live Version) error
}

// Publish migrates the tables if need be. Then, in one transaction, it stores the book
// as the next version, puts that live, and removes those that are no longer kept.
func Publish(ctx context.Context, db *postgres.Pool, r Release) (Switch, error) {
	if err := schema.Migrate(ctx, db); err != nil {
		return Switch{}, markReadOnly(err)
	}
	done, err := postgres.Write(ctx, db, r.publish)
	return done, markReadOnly(err)
}

func (r Release) publish(ctx context.Context, tx pgx.Tx) (Switch, error) {
	versions, live, err := takeTurn(ctx, tx)
	if err == nil && live.Live && r.Allow != nil {
		err = r.Allow(live)
	}
	if err != nil {
		return Switch{}, err
	}
	number := int64(1)
	if len(versions) > 0 {
		number = versions[0].Number + 1
	}
	if err := r.store(ctx, tx, number, live.Number); err != nil {
		return Switch{}, err
	}
	if err := setLive(ctx, tx, number); err != nil {
		return Switch{}, err
	}
	for i, old := range versions {
		if i >= r.Keep-1 && !old.Live { // a rollback must find the one that was live
			if err := remove(ctx, tx, old.Number); err != nil {
				return Switch{}, err
			}
		}
	}
	published, err := liveVersion(ctx, tx)
	return Switch{published, live.Number}, err
}

func (r Release) store(ctx context.Context, tx pgx.Tx, number, replaced int64) error {
	book, rows := r.Book, r.Book.Counts()
	_, err := tx.Exec(ctx, `
		insert into evenkeel.delivery_versions (version, format, book, currency, timezone, points, tariffs, routes, rates, fees, warnings, source, replaced)
		values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, nullif($13::bigint, 0))`,
		number, bookrows.Format, book.ID(), book.Currency().Code, book.Timezone().String(),
		rows.Points, rows.Tariffs, rows.Routes, rows.Rates, rows.Fees, r.Warnings, strings.ToValidUTF8(r.Source, "\uFFFD"), replaced)
	for _, t := range bookrows.Tables {
		if err == nil {
			err = copyIn(ctx, tx, t, book, number)
		}
	}
	return err
}

// copyIn streams a table's rows, so that no more than a buffer of them is in memory.
// A row that cannot be stored ends the stream early, and then fails the transaction.
func copyIn(ctx context.Context, tx pgx.Tx, t *bookrows.Table, book *tariff.Book, number int64) error {
	from, to := io.Pipe()
	written := make(chan error, 1)
	go func() {
		written <- t.Write(to, book, number)
		to.Close()
	}()
	_, err := tx.Conn().PgConn().CopyFrom(ctx, from, fmt.Sprintf(`copy %s (%s) from stdin`, nameOf(t), strings.Join(t.Columns, ", ")))
	from.Close()
	if ours := <-written; ours != nil && !errors.Is(ours, io.ErrClosedPipe) {
		return fmt.Errorf("%s: %w", t.Name, ours)
	}
	return err
}

func remove(ctx context.Context, tx pgx.Tx, number int64) error {
	var statements strings.Builder
	for _, t := range bookrows.Tables {
		fmt.Fprintf(&statements, "delete from %s where version = %d;", nameOf(t), number)
	}
	fmt.Fprintf(&statements, "delete from evenkeel.delivery_versions where version = %d", number)
	_, err := tx.Exec(ctx, statements.String())
	return err
}

func nameOf(t *bookrows.Table) string { return "evenkeel.delivery_" + t.Name }
