package check

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/evenkeel-go/evenkeel/internal/pool"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func address(t *testing.T, url string) *pool.Address {
	t.Helper()
	if url == "" {
		return nil
	}
	a, err := pool.ParseAddress(url)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// start sends statements on a connection that stays open, and does not wait for them.
func start(t *testing.T, url, sql string) {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	conn.Exec(context.Background(), sql)
	t.Cleanup(func() { _ = conn.Conn().Close() })
}

func TestWithRealServers(t *testing.T) {
	cluster := testenv.Postgres(t, "shared_buffers=2MB", "max_connections=30")
	bouncer := cluster.Bouncer(t, "default_pool_size=2", "max_client_conn=50")
	testenv.SQL(t, cluster.URL, `create table listings as select generate_series(1, 60000) as id; create index on listings (id); create table t (n int);
		create role guest login connection limit 4 password '`+cluster.Password+`'`)
	asGuest := strings.NewReplacer("owner", "guest").Replace
	run := func(t *testing.T, url, console string, opts Options) []Finding {
		t.Helper()
		opts.Database, opts.Bouncer, opts.MaxIdle = address(t, url), address(t, console), time.Hour
		if opts.Timeout == 0 {
			opts.Timeout = time.Minute
		}
		report, err := Run(t.Context(), opts)
		if err != nil {
			t.Fatal(err)
		}
		var text strings.Builder
		report.WriteText(&text)
		t.Log("\n", &text)
		if err := json.NewEncoder(&text).Encode(report); err != nil || strings.Contains(text.String(), cluster.Password) || strings.ContainsAny(text.String(), "\x1b\u009b") {
			t.Errorf("%v: %q", err, &text)
		}
		return report.Findings
	}
	await := func(t *testing.T, n, condition string) {
		t.Helper()
		testenv.Eventually(t, condition, func() bool {
			return testenv.SQL(t, cluster.URL, "select count(*) from pg_stat_activity where "+condition) == n
		})
	}

	t.Run("direct", func(t *testing.T) {
		found := run(t, cluster.URL, "", Options{Replicas: 4, PoolSize: 7, Memory: 3 << 20})
		expect(t, found, "service_pools", Failed, "28 against 27", "max_connections (30, less 3 reserved)")
		expect(t, found, "idle_in_transaction", OK)
		expect(t, found, "memory", Warning, "table listings takes 2.", "index listings_id_idx takes 1.")
		found = run(t, cluster.URL, bouncer.ConsoleURL, Options{})
		expect(t, found, "pgbouncer_pools", OK)
	})
	t.Run("a URL that is pgbouncer", func(t *testing.T) {
		found := run(t, bouncer.URL, "", Options{Replicas: 2, PoolSize: 2})
		expect(t, found, "service_pools", Failed, "4 against 2", "default_pool_size is 2", "postgres as owner is in transaction mode")
		expect(t, found, "pgbouncer_clients", OK, "4 of")
	})
	t.Run("a URL that is the console", func(t *testing.T) {
		found := run(t, bouncer.ConsoleURL, "", Options{PoolSize: 2})
		expect(t, found, "postgres", Unexamined)
		expect(t, found, "service_pools", OK, "postgres as owner")
	})
	t.Run("no way into the console", func(t *testing.T) {
		soon := Options{Timeout: 3 * time.Second} // with auth_user, pgbouncer never answers such a login
		expect(t, run(t, asGuest(bouncer.URL), "", soon), "pgbouncer", Unexamined, "stats_users")
		expect(t, run(t, cluster.URL, asGuest(bouncer.ConsoleURL), soon), "pgbouncer", Failed, "stats_users")
	})

	// One session holds a lock and sits idle, one waits for it, and so a third has no connection.
	start(t, bouncer.URL, "begin; lock t; select '\x1b[2J\u009b', 'password="+cluster.Password+"'")
	await(t, "1", "state = 'idle in transaction'")
	start(t, bouncer.URL, "table t")
	await(t, "1", "wait_event_type = 'Lock' and query_start < now() - interval '1s'")
	start(t, bouncer.URL, "select 1")

	t.Run("a jam", func(t *testing.T) {
		holder := testenv.SQL(t, cluster.URL, "select pid from pg_stat_activity where state = 'idle in transaction'")
		found := run(t, cluster.URL, bouncer.URL, Options{Watch: time.Second})
		expect(t, found, "waiting_clients", Failed, "cl_waiting was up to 1", "First free")
		expect(t, found, "lock_waits", Failed, "for pid "+holder, "table t")
		expect(t, found, "idle_in_transaction", Failed, "blocks 1 session", "lock t; select ' [2J ', 'password…", fmt.Sprintf("pg_terminate_backend(%s)", holder))
		expect(t, found, "memory", Warning) // though a table is locked
	})
	t.Run("a jam that holds the check itself", func(t *testing.T) {
		found := run(t, bouncer.URL, "", Options{Timeout: 2 * time.Second, Watch: 300 * time.Millisecond})
		expect(t, found, "postgres", Failed, "kept waiting")
		expect(t, found, "waiting_clients", Failed)
	})
	t.Run("a role with few rights", func(t *testing.T) {
		found := run(t, asGuest(cluster.URL), "", Options{PoolSize: 5})
		expect(t, found, "service_pools", Failed, "CONNECTION LIMIT of role guest")
		expect(t, found, "idle_in_transaction", Unexamined, "pg_read_all_stats")
		expect(t, found, "lock_waits", Failed)
		expect(t, found, "memory", Warning, "listings")
	})
	t.Run("no connection is free", func(t *testing.T) {
		testenv.SQL(t, cluster.URL, "alter role guest connection limit 0")
		expect(t, run(t, asGuest(cluster.URL), "", Options{}), "postgres", Failed, "too many connections")
	})
	t.Run("PostgreSQL is down behind pgbouncer", func(t *testing.T) {
		cluster.Stop()
		found := run(t, bouncer.URL, "", Options{Timeout: 2 * time.Second, PoolSize: 2})
		expect(t, found, "postgres", Failed)
		expect(t, found, "service_pools", OK) // so the console was read
	})
}
