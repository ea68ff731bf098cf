package phones

import (
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/phones/store"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMove(t *testing.T) {
	t.Parallel()
	url := testenv.Database(t)
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Minute)
		s := shopAt(t, url, "")
		s.cfg.KeyFile = "testdata/v1/phones.key"
		must(t, os.CopyFS(s.site().Dir, os.DirFS("testdata/v1/data")))
		expectError(t, s.tryStart(), `run "evenkeel phones move"`)
		beside := s.replica() // which has seen the store empty
		beside.expectShown("no_phone", "a/1/cars")

		s.cfg.Store = config.Embedded
		s.start()
		everything := func() (all string) {
			for _, path := range []string{"pools/tracking", "pools/anonymous", "users/2/calls", "audit?viewer=v"} {
				all += s.expect("GET "+path, "", 200).Body + "\n"
			}
			return all
		}
		before := everything()
		_, err := s.site().Move(t.Context())
		expectError(t, err, "stop the server first")
		s.stop()

		testenv.SQL(t, url, "truncate evenkeel.phones_audit")
		beside.cutOff() // and so sends no more
		contents := store.Contents{Numbers: 3, PoolNumbers: 4, Calls: 1}
		for _, again := range []bool{false, true} {
			if r, err := s.site().Move(t.Context()); err != nil || r.Move != (store.Move{Contents: contents, Already: again}) || (r.AuditRecords == 0) != again {
				t.Fatal(r, err)
			}
		}
		s.cfg.Store = config.Postgres
		s.start()
		if after := everything(); after != before {
			t.Errorf("it was\n%s\nand is\n%s", before, after)
		}
		s.expectShown("+13125550101 +12025550111 +14155550101 no_phone", "a/1/cars", "a/1/cars/work", "b/2/cars", "c/3/cars")
		s.expect("PUT users/2/tracking", "", 409, "the next has cooled at")
		s.expect("POST pools/tracking", `{"numbers":["+12025550111"]}`, 409, "a seller's real number")
		s.stop()

		s.cfg.Store = config.Embedded
		s.start()
		s.expect("DELETE users/1", "", 204)
		s.stop()
		_, err = s.site().Move(t.Context())
		expectError(t, err, "are not mixed")
		s.cfg.Store = config.Postgres
		expectError(t, s.tryStart(), "or has changed since")
	})
}

func TestAReplicaDoesNotFallBackOnAnEmptyStore(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, _ *shop) {
		a.stop()
		a.cfg.Store = config.Embedded
		expectError(t, a.tryStart(), "set phones.store to postgres")
		testenv.WriteFile(t, a.folder+"/sellers.csv", "user,phone\n1,2025550101\n")
		_, err := a.site().Import(t.Context(), a.folder+"/sellers.csv", "")
		expectError(t, err, "set phones.store to postgres")

		must(t, os.Remove(bookmarkPath(a.site().Dir)))
		a.start()
		a.expectShown("no_phone", "a/1/cars")
	})
}

func TestAMoveMixesWithNothing(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, _ *shop) {
		s := shopAt(t, a.url, "")
		_, err := s.site().Move(t.Context())
		expectError(t, err, "no embedded store")
		s.cfg.Store, s.cfg.KeyFile = config.Embedded, a.cfg.KeyFile
		s.start()
		s.stock(5).shown("v", "a/1/c")
		s.stop()
		_, err = s.site().Move(t.Context())
		expectError(t, err, "are not mixed")
		a.expectSQL(`select (select count(*) from evenkeel.phones_sellers), (select count(*) from evenkeel.phones_audit)`, "3|0")
		s.cfg.Store = config.Postgres
		expectError(t, s.tryStart(), "was never moved")
	})
}

func TestRotatingTheKeyOfRunningReplicas(t *testing.T) {
	withReplicas(t, twilioSettings, func(t *testing.T, a, b *shop) {
		a.expect("PUT users/1/tracking", "", 200)
		a.webhook("https://shop.example/api", "dialled", "From=%2B12025550177&To=%2B13125550101&CallSid=CA1").Expect(t, 200)
		keyFile := string(a.cfg.KeyFile)
		oldKeys, err := os.ReadFile(keyFile)
		must(t, err)

		for _, s := range []*shop{a, b} {
			_, err := a.site().RotateKey()
			expectError(t, err, "give each this file and restart it")
			s.restart()
			a.expect("PUT users/4", `{"phone":"2025550104"}`, 200)
			b.expectShown("+12025550104", "d/4/c")
		}
		if r, err := a.site().RotateKey(); err != nil || !r.Resumed || r.Contents != (store.Contents{Numbers: 4, PoolNumbers: 4, Calls: 1}) {
			t.Fatal(r, err)
		}
		b.expectShown("+12025550103", "c/3/c")

		a.stop()
		b.stop()
		if r, err := a.site().RotateKey(); err != nil || r.Resumed {
			t.Fatal(r, err)
		}
		keys, err := os.ReadFile(keyFile)
		must(t, err)
		testenv.WriteFile(t, keyFile, string(oldKeys))
		expectError(t, a.tryStart(), "that is the wrong key file")
		testenv.WriteFile(t, keyFile, strings.Split(string(keys), "\n")[1])
		a.start()
		a.expectShown("+12025550102 +12025550104", "b/2/c", "d/4/c")
		a.expect("GET users/1/calls?from=1999-01-01&to=2999-01-01", "", 200, "+12025550177")
		a.expect("POST pools/tracking", `{"numbers":["+12025550102"]}`, 409, "a seller's real number")
	})
}

func TestBackupsAreThoseOfPostgreSQL(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, _ *shop) {
		a.expect("GET backup", "", 409, "pg_dump")
		_, err := a.site().Backup(t.Context(), a.folder+"/backup")
		expectError(t, err, "pg_dump")
		_, err = a.site().Restore("testdata/v1/phones.backup", store.RestoreOptions{Replace: true})
		expectError(t, err, "phones move")
	})
}
