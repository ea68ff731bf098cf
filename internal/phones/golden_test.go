package phones

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/phones/store"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// The files of testdata/v1 are as the first release writes them, and never change.
// Seller 3 was erased after the backup.
func TestVersionOneOpens(t *testing.T) {
	for _, restored := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			time.Sleep(time.Minute)
			s := stoppedShop(t, "")
			s.cfg.KeyFile = "testdata/v1/phones.key"
			if err := os.CopyFS(s.site().Dir, os.DirFS("testdata/v1/data")); err != nil {
				t.Fatal(err)
			}
			if restored {
				if _, err := s.site().Restore("testdata/v1/phones.backup", store.RestoreOptions{Replace: true}); err != nil {
					t.Fatal(err)
				}
			}
			s.expectVersionOne()
		})
	}
}

func TestVersionOneOpensInPostgres(t *testing.T) {
	dump, err := os.ReadFile("testdata/v1/postgres.sql")
	must(t, err)
	url := testenv.Database(t)
	testenv.SQL(t, url, string(dump))
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Minute)
		s := shopAt(t, url, "")
		s.cfg.KeyFile = "testdata/v1/phones.key"
		s.expectVersionOne()
	})
}

func (s *shop) expectVersionOne() {
	s.start()
	s.expect("GET audit?viewer=v", "", 200, `"user":"2","item":"b","kind":"anonymous"`)
	s.expectShown("+13125550101 +12025550111 +14155550101 no_phone", "a/1/cars", "a/1/cars/work", "b/2/cars", "c/3/cars")
	s.expect("GET users/2/calls", "", 200, `"id":"CA1"`, `"from":"+12025550177"`)
	s.expect("GET pools/tracking", "", 200, `"free":0,"leased":1,"cooling":1`, `"record":true`)
}
