// Command pool measures the service's PostgreSQL pool through pgbouncer: the connections
// that it opens in a burst of timeouts, beside pgxpool, and its throughput by size. It
// exits 1 if a target is missed. It needs Linux, PostgreSQL and pgbouncer.
package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/bench/internal/measure"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

const (
	poolSize = 8 // pgbouncer's, and the service's unless that is what varies
	listings = 100_000
)

type bench struct {
	measure.Bench
	cluster *testenv.Cluster
	direct  *pgx.Conn // to PostgreSQL itself
}

func main() {
	b := new(bench)
	b.Main(measure.Suite{
		Rounds: 5, NoBinary: true,
		SetUp: b.setUp,
		Parts: []measure.Part{{Name: "timeouts", Run: b.timeouts}, {Name: "sizes", Run: b.sizes}},
	})
}

func (b *bench) setUp() (err error) {
	ctx := context.Background()
	if b.cluster, err = testenv.NewCluster("fsync=off", "log_connections=on", "log_min_error_statement=panic"); err != nil {
		return err
	}
	b.Defer(b.cluster.Remove)
	if b.direct, err = pgx.Connect(ctx, b.cluster.URL); err != nil {
		return err
	}
	if _, err := b.direct.Exec(ctx, fmt.Sprintf(`create table listings (id int8 primary key, title text not null);
		insert into listings select id, md5(id::text) from generate_series(0, %d - 1) id`, listings)); err != nil {
		return err
	}
	_, err = b.direct.Exec(ctx, `vacuum analyze listings`)
	return err
}

func (b *bench) startBouncer(settings ...string) (*testenv.Bouncer, error) {
	return b.cluster.NewBouncer(append(settings, fmt.Sprint("default_pool_size=", poolSize), "max_client_conn=1000")...)
}
