package phones

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// audited goes through every page, and returns VIEWER>SELLER for each entry.
func (s *shop) audited(query string) string {
	s.t.Helper()
	var all []string
	for cursor := ""; ; {
		var page audit.Page
		if err := json.Unmarshal([]byte(s.expect("GET audit?limit=2&"+query+cursor, "", 200).Body), &page); err != nil {
			s.t.Fatal(err)
		}
		for _, e := range page.Entries {
			all = append(all, e.Viewer+">"+e.User)
		}
		if page.Next == (audit.Cursor{}) {
			return strings.Join(all, " ")
		}
		next, _ := page.Next.MarshalText()
		cursor = "&cursor=" + string(next)
	}
}

func (s *shop) expectUnsent(n int) {
	s.t.Helper()
	const name = "evenkeel_phones_audit_unsent_records"
	want := fmt.Sprintf("# HELP %s Requests in this replica's audit journal that PostgreSQL is not known to have.\n# TYPE %[1]s gauge\n%[1]s %d\n", name, n)
	if err := testutil.CollectAndCompare(s.Service, strings.NewReader(want), name); err != nil {
		s.t.Error(err)
	}
}

func TestTheAuditTrailIsShared(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, b *shop) {
		for i, s := range []*shop{a, b, a} {
			s.shown([]string{"ann", `b"ö\b`, "ann"}[i], "a/1/c", "b/2/c", "c/1/c")
			time.Sleep(time.Second)
		}
		for query, want := range map[string]string{
			"":                           `ann>1 ann>2 ann>1 b"ö\b>1 b"ö\b>2 b"ö\b>1 ann>1 ann>2 ann>1`,
			"user=2":                     `ann>2 b"ö\b>2 ann>2`,
			"viewer=ann&user=1":          "ann>1 ann>1 ann>1 ann>1",
			"until=2000-01-01T00:00:01Z": "",
			"user=2&since=" + time.Now().Add(-time.Second).UTC().Format(time.RFC3339Nano): "ann>2",
		} {
			if got := b.audited(query); got != want {
				t.Errorf("%s gives %s, want %s", query, got, want)
			}
		}
		a.expectSQL(`select via, token, viewer, seller, item, outcome from evenkeel.phones_audit_entries order by at, entry offset 1 limit 1`, "reveal|shop|ann|2|b|real")

		a.shown("last", "a/1/c")
		a.restart()
		if stats := a.trail.Stats(); stats.First <= stats.Last || b.audited("viewer=last") != "last>1" {
			t.Errorf("a stop leaves %+v", stats)
		}
	})
}

func TestAuditRecordsAreStoredOnceAfterACrash(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, _ *shop) {
		disk := crashfs.New()
		s := a.replica(func(s *Service) { s.auditFS = disk })
		s.shown("sent", "a/1/c")
		time.Sleep(time.Second)
		s.expectUnsent(0)
		mend := s.cutOff()
		s.shown("unsent", "a/1/c")
		time.Sleep(time.Second)
		s.expectUnsent(1)

		// Two come back from the same disk, and so number their next records alike.
		crashed := []*crashfs.FS{disk.AfterPowerCut(0), disk.AfterPowerCut(0)}
		s.stop()
		mend()
		for i, disk := range crashed {
			s.start(func(s *Service) { s.auditFS = disk })
			s.shown(fmt.Sprint("later", i), "a/1/c")
			time.Sleep(time.Second)
			s.expectUnsent(0)
			s.stop()
		}
		if got := a.audited(""); got != "sent>1 unsent>1 later0>1 later1>1" {
			t.Errorf("got %s", got)
		}
	})
}

func TestTheSharedTrailIsBounded(t *testing.T) {
	withReplicas(t, "audit: {kept: 1h, max_size: 1MiB}", func(t *testing.T, a, b *shop) {
		b.stop()
		expectViewers := func(want string) {
			t.Helper()
			a.sleep(time.Minute)
			time.Sleep(time.Second)
			if got := testenv.SQL(t, a.url, `select string_agg(distinct viewer, ' ') from evenkeel.phones_audit`); got != want {
				t.Errorf("the trail has %s, want %s", got, want)
			}
		}
		a.shown("old", "a/1/c")
		a.sleep(55 * time.Minute)
		a.shown("recent", "a/1/c")
		expectViewers("old recent")
		a.sleep(6 * time.Minute)
		expectViewers("recent")

		large := slices.Repeat([]string{strings.Repeat("i", 64) + "/1/c"}, 500)
		for _, viewer := range []string{"first", "second"} {
			for range 20 { // two thirds of the room
				a.shown(viewer, large...)
			}
			a.sleep(time.Minute)
		}
		expectViewers("second")
	})
}
