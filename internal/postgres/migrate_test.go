package postgres

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func schemaOf(service string, migrations ...string) Schema {
	files := fstest.MapFS{}
	for i, statements := range migrations {
		files[fmt.Sprintf("migrations/%04d_step.sql", i+1)] = &fstest.MapFile{Data: []byte(statements)}
	}
	return Schema{service, files}
}

func TestReplicasMigrateTogether(t *testing.T) {
	bothWays(t, func(t *testing.T, _ *testenv.Cluster, url string) {
		together(12, func(i int) {
			name := []string{"a", "b"}[i%2]
			schema := schemaOf(name, "create table evenkeel."+name+" (n int); select pg_sleep(0.05)", "insert into evenkeel."+name+" values (1)")
			if err := schema.Migrate(t.Context(), open(t, url, 2)); err != nil {
				t.Error(err)
			}
		})
		got := testenv.SQL(t, url, `select (select count(*) from evenkeel.a), (select count(*) from evenkeel.b),
			(select count(*) from evenkeel.migrations), (select count(*) from pg_locks where locktype = 'advisory')`)
		if got != "1|1|4|0" {
			t.Errorf("rows of a and b, migrations, and locks left: %s", got)
		}
	})
}

func TestMigrationsAreWholeAndInOrder(t *testing.T) {
	url := testenv.Database(t)
	p := open(t, url, 2)
	const first, second = "create table evenkeel.a (n int)", "insert into evenkeel.a values (1)"

	if n, err := schemaOf("a", first, second).Pending(t.Context(), p); n != 2 || err != nil {
		t.Errorf("%d pending: %v", n, err)
	}
	if err := schemaOf("a", first).Migrate(t.Context(), p); err != nil {
		t.Fatal(err)
	}
	if err := schemaOf("a", first, second, "nonsense").Migrate(t.Context(), p); err == nil || !strings.Contains(err.Error(), "0003_step.sql of a") {
		t.Errorf("a faulty migration: %v", err)
	}
	if err := schemaOf("a", first, second).Migrate(t.Context(), p); err != nil {
		t.Fatal(err)
	}
	if err := schemaOf("a", first).Migrate(t.Context(), p); !errors.Is(err, ErrNewer) {
		t.Errorf("an older release: %v", err)
	}
	if got := testenv.SQL(t, url, "select count(*) from evenkeel.a"); got != "1" {
		t.Errorf("the second migration ran %s times", got)
	}
	gap := Schema{"b", fstest.MapFS{"migrations/0002_step.sql": {}}}
	if err := gap.Migrate(t.Context(), p); err == nil || !strings.Contains(err.Error(), "should start with 0001_") {
		t.Errorf("a missing file: %v", err)
	}
}

func TestAMigrationThatFailsToCommitIsNotLogged(t *testing.T) {
	var log strings.Builder
	p, err := Open(Options{URL: testenv.Database(t), Log: slog.New(slog.NewTextHandler(&log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	schema := schemaOf("a", "create table evenkeel.a (n int unique deferrable initially deferred); insert into evenkeel.a values (1), (1)")
	if err := schema.Migrate(t.Context(), p); Code(err) != "23505" || log.Len() > 0 {
		t.Errorf("got %v, and the log %q", err, &log)
	}
}

func TestMigratingWithFewRights(t *testing.T) {
	t.Parallel()
	cluster := testenv.Postgres(t)
	testenv.SQL(t, cluster.URL, fmt.Sprintf("create role writer login password '%[1]s'; create role reader login password '%[1]s'", cluster.Password))
	as := func(role string) *Pool { return open(t, strings.Replace(cluster.URL, "owner", role, 1), 2) }
	schema := schemaOf("a", "create table evenkeel.a (n int)")

	if err := schema.Migrate(t.Context(), as("writer")); err == nil || !strings.Contains(err.Error(), "create schema evenkeel authorization") {
		t.Errorf("with no right to create: %v", err)
	}
	testenv.SQL(t, cluster.URL, "create schema evenkeel authorization writer")
	if err := schema.Migrate(t.Context(), as("writer")); err != nil {
		t.Errorf("as the schema's owner: %v", err)
	}
	testenv.SQL(t, cluster.URL, "grant usage on schema evenkeel to reader; grant select on all tables in schema evenkeel to reader")
	if err := schema.Migrate(t.Context(), as("reader")); err != nil {
		t.Errorf("as a reader, with nothing to do: %v", err)
	}
}
