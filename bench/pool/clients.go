package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/evenkeel-go/evenkeel/internal/load"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
)

const readListing = `select title from listings where id = $1`

// A client reads listings through a pool.
type client struct {
	read  func(ctx context.Context, id int64) error
	close func()
}

// An opener returns a client whose reads have that many connections.
type opener func(url string, size int) (*client, error)

func openOurs(url string, size int) (*client, error) {
	const reserved = 1 // which no read uses, so it is never opened
	pool, err := postgres.Open(postgres.Options{URL: url, Size: size + reserved})
	if err != nil {
		return nil, err
	}
	return &client{close: pool.Close, read: func(ctx context.Context, id int64) error {
		_, err := postgres.QueryRow(ctx, pool, pgx.RowTo[string], readListing, id)
		return err
	}}, nil
}

// openPgx changes only the size, and the one setting without which pgx fails behind pgbouncer 1.18.
func openPgx(url string, size int) (*client, error) {
	pool, err := pgxpool.New(context.Background(), fmt.Sprintf("%s&default_query_exec_mode=cache_describe&pool_max_conns=%d", url, size))
	if err != nil {
		return nil, err
	}
	return &client{close: pool.Close, read: func(ctx context.Context, id int64) error {
		return pool.QueryRow(ctx, readListing, id).Scan(new(string))
	}}, nil
}

func (c *client) run(plan load.Plan) (*load.Result, error) {
	const stride = 7919 // a prime, which takes the reads all over the table
	return load.Run(context.Background(), load.Func("listings", func(ctx context.Context, seq int64) load.Outcome {
		switch err := c.read(ctx, seq*stride%listings); {
		case err == nil:
			return load.Outcome{}
		case errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil:
			return load.Outcome{Cause: load.Timeout}
		default:
			return load.Outcome{Cause: "refused", Err: err}
		}
	}), plan)
}

// runClean is run for a test in which no read may fail.
func (c *client) runClean(plan load.Plan) (*load.Result, error) {
	result, err := c.run(plan)
	if err != nil {
		return nil, err
	}
	return result, result.Err()
}
