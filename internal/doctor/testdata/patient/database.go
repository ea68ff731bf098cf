package main

import (
	"context"
	"database/sql"
	"net/http"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
)

func settings() *pgxpool.Config {
	c := must(pgxpool.ParseConfig(os.Getenv("DATABASE_URL")))
	c.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeExec
	return c
}

func open(connections int) *sql.DB {
	db := stdlib.OpenDB(*settings().ConnConfig)
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

func size(cured bool) int {
	if cured {
		return 16
	}
	return 1
}

func sqlPool(cured bool) http.HandlerFunc {
	db := open(size(cured))
	return func(_ http.ResponseWriter, r *http.Request) {
		db.ExecContext(r.Context(), "SELECT pg_sleep(0.01)") // sql-pool
	}
}

func openRows(cured bool) http.HandlerFunc {
	db := open(8)
	return func(http.ResponseWriter, *http.Request) {
		rows := must(db.Query("SELECT generate_series(1, 3)")) // open-rows
		if rows.Next(); cured {
			rows.Close()
		}
	}
}

func pgxPool(cured bool) http.HandlerFunc {
	c := settings()
	c.MaxConns = int32(size(cured))
	pool := must(pgxpool.NewWithConfig(context.Background(), c))
	return func(_ http.ResponseWriter, r *http.Request) {
		pool.Exec(r.Context(), "SELECT pg_sleep(0.01)") // pgx-pool
	}
}

func manyQueries(cured bool) http.HandlerFunc {
	db := open(16)
	return func(_ http.ResponseWriter, r *http.Request) {
		queries := 30
		if cured {
			queries = 1
		}
		for range queries {
			db.ExecContext(r.Context(), "SELECT pg_sleep(0.002)") // many-queries
		}
	}
}
