package delivery

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// awaitFailure waits until the gauge names that cause alone, or none.
func (r *running) awaitFailure(t *testing.T, cause string) {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(r.Service)
	testenv.Eventually(t, fmt.Sprintf("the failure %q", cause), func() bool {
		families, err := registry.Gather()
		if err != nil {
			t.Fatal(err)
		}
		causes := ""
		for _, family := range families {
			for _, m := range family.GetMetric() {
				if family.GetName() == "evenkeel_delivery_store_failed" && m.GetGauge().GetValue() == 1 {
					causes += m.GetLabel()[0].GetValue()
				}
			}
		}
		return causes == cause
	})
}

func TestAReplicaWaitsForTheFirstBook(t *testing.T) {
	t.Parallel()
	url := testenv.Database(t)
	db := connect(t, url)
	r := start(t, t.TempDir(), db, onPostgres)
	r.awaitFailure(t, causeNoBook)
	if status, reply := r.do(quotes+south+"&weight_kg=1", ""); status != 503 || !strings.Contains(string(reply), "delivery publish") || r.Unready() == nil {
		t.Fatalf("got %d %s", status, reply)
	}
	if schemas := testenv.SQL(t, url, `select count(*) from pg_namespace where nspname = 'evenkeel'`); schemas != "0" {
		t.Error("the replica has written to the database")
	}
	publishFrom(t, Publisher{DB: db}, bookWith(t, "1.11"))
	r.awaitPrice(t, "1.11")
	r.awaitFailure(t, "")
	if r.Unready() != nil {
		t.Error("it is not ready")
	}
}

func TestAReloadKeepsTheVersion(t *testing.T) {
	t.Parallel()
	db := connect(t, testenv.Database(t))
	publishFrom(t, Publisher{DB: db}, bookWith(t, "1.11"))
	r, cfg := start(t, t.TempDir(), db, onPostgres), onPostgres
	r.awaitPrice(t, "1.11")
	if err := cfg.DefaultSize.UnmarshalText([]byte("3x2x1")); err != nil {
		t.Fatal(err)
	}
	commit, _, err := r.Prepare(t.Context(), cfg, false)
	if err != nil {
		t.Fatal(err)
	}
	commit()
	r.expect(t, quotes+south+"&weight_kg=1", "", `{"default_size_cm":"3x2x1"}`)
	publishFrom(t, Publisher{DB: db}, bookWith(t, "2.22"))
	r.awaitPrice(t, "2.22")
	r.expect(t, quotes+south+"&weight_kg=1", "", `{"default_size_cm":"3x2x1"}`)
}

func TestAVersionThatCannotBeLoadedIsNotServed(t *testing.T) {
	for words, damage := range map[string]string{
		"they make book":   `update evenkeel.delivery_rates set price = 9.99 where version = 2 and price = 2.22`,
		"has no tariff":    `delete from evenkeel.delivery_tariffs where version = 2 and tariff = 'locker'`,
		"price cannot be":  `update evenkeel.delivery_rates set price = 'NaN' where version = 2`,
		"upgrade Evenkeel": `update evenkeel.delivery_versions set format = 99 where version = 2`,
	} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			url, dir := testenv.Database(t), t.TempDir()
			p := Publisher{DB: connect(t, url)}
			publishFrom(t, p, bookWith(t, "1.11"))
			publishFrom(t, p, bookWith(t, "2.22"))
			testenv.SQL(t, url, damage+`; update evenkeel.delivery_live set version = 1`)
			r := start(t, dir, p.DB, onPostgres)
			r.awaitPrice(t, "1.11")

			testenv.SQL(t, url, `update evenkeel.delivery_live set version = 2`)
			r.awaitFailure(t, causeLoad)
			r.mustCharge(t, "1.11")
			testenv.Eventually(t, "the log to say why", func() bool { return strings.Contains(r.log.String(), words) })
			_ = r.Stop()
			r = start(t, dir, p.DB, onPostgres)
			r.mustCharge(t, "1.11")

			r.awaitFailure(t, causeLoad)
			if _, err := r.PutLive(t.Context(), review(t, r, bookWith(t, "3.33")), false); err != nil {
				t.Fatal(err)
			}
			r.awaitPrice(t, "3.33")
			r.awaitFailure(t, "")
		})
	}
}

func TestADatabaseRestoredFromABackupIsFollowed(t *testing.T) {
	t.Parallel()
	url, dir := testenv.Database(t), t.TempDir()
	p := Publisher{DB: connect(t, url)}
	publishFrom(t, p, bookWith(t, "1.11"))
	r := start(t, dir, p.DB, onPostgres)
	r.awaitPrice(t, "1.11")

	// The backup is from before the tables were made. Then version 1 is another book.
	testenv.SQL(t, url, `drop schema evenkeel cascade`)
	r.awaitFailure(t, causeNoBook)
	r.mustCharge(t, "1.11")
	publishFrom(t, p, bookWith(t, "2.22"))
	r.awaitPrice(t, "2.22")

	// The same, while the replica is stopped.
	_ = r.Stop()
	testenv.SQL(t, url, `drop schema evenkeel cascade`)
	publishFrom(t, p, bookWith(t, "3.33"))
	start(t, dir, p.DB, onPostgres).awaitPrice(t, "3.33")
}

func TestADamagedCopyIsReplaced(t *testing.T) {
	t.Parallel()
	db, dir := connect(t, testenv.Database(t)), t.TempDir()
	publishFrom(t, Publisher{DB: db}, bookWith(t, "1.11"))
	r := start(t, dir, db, onPostgres)
	r.awaitPrice(t, "1.11")
	_ = r.Stop()
	path := filepath.Join(dir, "book")
	sound, _ := os.ReadFile(path)
	testenv.WriteFile(t, path, strings.Replace(string(sound), "1.11", "7.77", 1))

	r = start(t, dir, db, onPostgres)
	r.awaitPrice(t, "1.11")
	r.log.Await(t, "cannot read the copy of the tariff book")
	if again, _ := os.ReadFile(path); string(again) != string(sound) {
		t.Error("the copy is still damaged")
	}
}

func TestAFullDiskLeavesNoOldPricesToRestartFrom(t *testing.T) {
	t.Parallel()
	db, disk := connect(t, testenv.Database(t)), crashfs.New()
	var full atomic.Bool
	disk.OnCall(func(op, _ string) error {
		if full.Load() && op == "write" {
			return syscall.ENOSPC
		}
		return nil
	})
	publishFrom(t, Publisher{DB: db}, bookWith(t, "1.11"))
	r := start(t, "/data", db, onPostgres, func(s *Service) { s.disk = disk })
	r.awaitPrice(t, "1.11")
	follower := r.setup.Load().store.(*replica)

	full.Store(true)
	publishFrom(t, Publisher{DB: db}, bookWith(t, "2.22"))
	r.awaitPrice(t, "2.22")
	r.awaitFailure(t, causeCopy)
	if v, err := follower.copy.Version(); !os.IsNotExist(err) {
		t.Fatalf("the copy is %v, %v", v, err)
	}

	full.Store(false)
	follower.following.Lock()
	follower.failed.at = follower.failed.at.Add(-retryAfter)
	follower.following.Unlock()
	r.awaitFailure(t, "")
	if v, err := follower.copy.Version(); err != nil || v.Number != 2 {
		t.Fatalf("the copy is %v, %v", v, err)
	}
}

func TestAReplicaMayOnlyRead(t *testing.T) {
	t.Parallel()
	owner := testenv.Database(t)
	u, _ := url.Parse(owner)
	role := "reader_" + u.Path[1:]
	u.User = url.UserPassword(role, "its-password")
	testenv.SQL(t, owner, `create role `+role+` login password 'its-password'`)
	r := start(t, t.TempDir(), connect(t, u.String()), onPostgres)
	r.awaitFailure(t, causeNoBook)
	wantProblem(t, r.Writable(t.Context()), 403, "may only read")

	p := Publisher{DB: connect(t, owner)}
	publishFrom(t, p, bookWith(t, "1.11"))
	r.awaitFailure(t, causeDatabase)
	testenv.SQL(t, owner, `grant usage on schema evenkeel to `+role+`; grant select on all tables in schema evenkeel to `+role)
	r.awaitPrice(t, "1.11")
	publishFrom(t, p, bookWith(t, "2.22"))
	r.awaitPrice(t, "2.22")

	wantProblem(t, r.Writable(t.Context()), 403, "may only read")
	_, err := r.PutLive(t.Context(), review(t, r, bookWith(t, "3.33")), false)
	wantProblem(t, err, 403, "may only read")
	_, err = r.Rollback(t.Context(), 0)
	wantProblem(t, err, 403, "may only read")
}
