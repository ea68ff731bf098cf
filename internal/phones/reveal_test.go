package phones

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/durable/crashfs"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestReveal(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := newShop(t, "").stock(3)
		s.expect("PUT users/1/tracking", "{}", 200)
		s.leaseItem("a", "1", time.Hour).Expect(t, 200)
		s.leaseItem("b", "2", time.Hour).Expect(t, 200)

		want := `{"items":[{"item":"a","kind":"tracking","phone":"+13125550101","display":"(312) 555-0101"},` +
			`{"item":"b","kind":"anonymous","phone":"+14155550102","display":"(415) 555-0102"},` +
			`{"item":"7","kind":"real","phone":"+12025550103","display":"(202) 555-0103"},` +
			`{"item":"\u003cé\"","error":"no_phone"}]}`
		got := s.expect("POST reveal", `{"viewer":5,"items":[{"item":"a","user":"1","category":"cars"},{"item":"b","user":2,"category":"cars"},
		{"item":7,"user":"3","category":"cars","label":null},{"item":"<\u00e9\"","user":"4","category":"cars"}]}`, 200)
		if got.Body != want {
			t.Errorf("got  %s\nwant %s", got.Body, want)
		}
		s.expectShown("+12025550102", "b/2/bikes")
		s.expectShown("+14155550102", "b/2/ CARS")
		s.expectShown("unavailable unavailable +12025550103", "b/3/cars", "b/1/cars", "c/3/cars")
		s.expect("POST reveal", `{"viewer":"v","items":[]}`, 200, `{"items":[]}`)
	})
}

func TestAChangeShowsAtOnce(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		for _, settings := range []string{"", "cache: {enabled: false}"} {
			s := newShop(t, settings).stock(1)
			expectChangesToShow(t, s, s)
		}
	})
}

// expectChangesToShow makes ten through s, and looks at each through reader.
func expectChangesToShow(t *testing.T, s, reader *shop) {
	for _, step := range []struct{ request, body, want string }{
		{"PUT users/1", `{"phone":"202.555.0150"}`, "+12025550150 no_phone"},
		{"PUT users/1", `{"phone":"202.555.0151","label":"work"}`, "+12025550150 +12025550151"},
		{"PUT users/1?label=work", `{"phone":"202.555.0152"}`, "+12025550150 +12025550152"},
		{"PUT items/a/anonymous", `{"user":"1","until":"2999-01-01T00:00:00Z"}`, "+14155550101 +14155550101"},
		{"PUT users/1/tracking", `{}`, "+13125550101 +14155550101"},
		{"DELETE items/a/anonymous", ``, "+13125550101 +12025550152"},
		{"PUT users/1/tracking", `{"label":"work"}`, "+13125550101 +13125550102"},
		{"DELETE users/1/tracking", `{}`, "+12025550150 +13125550102"},
		{"DELETE users/1?label=work", ``, "+12025550150 no_phone"},
		{"DELETE users/1", ``, "no_phone no_phone"},
	} {
		if reply := s.do(step.request, step.body); reply.Status >= 300 {
			t.Fatalf("%s: %v", step.request, reply)
		}
		reader.expectShown(step.want, "a/1/cars", "a/1/cars/work")
	}
}

// Whoever has been told that a listing is protected must never see its real number.
func TestNoRealNumberAfterAnAcknowledgedLease(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := newShop(t, "cooling: 0s").stock(1)
		var done atomic.Bool
		var readers sync.WaitGroup
		for range 3 {
			readers.Go(func() {
				for !done.Load() {
					s.shown("other", "a/1/cars")
					time.Sleep(time.Millisecond)
				}
			})
		}
		for range 15 {
			s.expect("PUT users/1/tracking", "{}", 200)
			if got := s.shown("v", "a/1/cars"); !strings.HasPrefix(got, "+1312") {
				t.Errorf("a tracked seller shows %s", got)
			}
			s.expect("DELETE users/1/tracking", "", 204)
			s.leaseItem("a", "1", time.Hour).Expect(t, 200)
			if got := s.shown("v", "a/1/cars"); !strings.HasPrefix(got, "+1415") {
				t.Errorf("an anonymous listing shows %s", got)
			}
			s.expect("DELETE items/a/anonymous", "", 204)
			s.expectShown("+12025550101", "a/1/cars")
		}
		done.Store(true)
		readers.Wait()
	})
}

func TestABadRevealIsNamed(t *testing.T) {
	s := newShop(t, "")
	item := func(fields string) string {
		return `{"viewer":"v","items":[{"item":"1","user":"1","category":"c"},{` + fields + `}]}`
	}
	for body, part := range map[string]string{
		`[]`:                   "not a JSON object",
		`{"viewer":"v"`:        "not a JSON object",
		`{"items":[]}`:         `"field":"viewer"`,
		`{"viewer":"v"}`:       `"field":"items"`,
		`{"viewer":["v"]}`:     `"field":"viewer"`,
		`{"+12025550143":"v"}`: `+########### is not a field`,

		strings.Repeat(`{"a":`, 10_000):                                "not a JSON object",
		revealBody("v", slices.Repeat([]string{"1/1/c"}, 501)...):      "at most 500",
		revealBody(strings.Repeat("v", 65), "1/1/c"):                   "1 to 64 bytes",
		item(`"item":"1","user":"1"`):                                  `"field":"items[1].category"`,
		item(`"item":"1","user":1.5,"category":"c"`):                   `"field":"items[1].user"`,
		item(`"item":"1","user":-1,"category":"c"`):                    `"field":"items[1].user"`,
		item(`"item":"1\u0000","user":"1","category":"c"`):             `"field":"items[1].item"`,
		item(`"item":"1","user":"1","category":"c","lable":"x"`):       `"field":"items[1].lable"`,
		item(`"item":"1","user":"1","category":"cars","category":"c"`): "given twice",
	} {
		s.expect("POST reveal", body, 400, part)
	}
	s.expect("POST reveal", revealBody(strings.Repeat("v", 64), slices.Repeat([]string{"1/1/c"}, 500)...), 200)
}

func TestACachedRevealAllocatesNothing(t *testing.T) {
	if testenv.Race {
		t.Skip("the race detector empties pools")
	}
	eachStore(t, func(t *testing.T) { synctest.Test(t, expectNoAllocations) })
}

func expectNoAllocations(t *testing.T) {
	s := newShop(t, "viewer_quota: 3").stock(5)
	s.expect("PUT users/1/tracking", "{}", 200)
	s.leaseItem("b", "2", time.Hour).Expect(t, 200)
	for _, viewer := range []string{"plain", "é"} {
		var ctx fasthttp.RequestCtx
		s.prepare(&ctx, "POST reveal", revealBody(viewer, "a/1/cars", "b/2/cars", "c/3/bikes", "d/4/cars", "e/9/cars", "f/3/cars/work"))
		reveal := func() {
			ctx.Response.Reset()
			s.server.Handle(&ctx)
		}
		if reveal(); !strings.Contains(string(ctx.Response.Body()), `{"item":"d","error":"quota"}`) {
			t.Fatalf("got %s", ctx.Response.Body())
		}
		if n := testing.AllocsPerRun(200, reveal); n != 0 {
			t.Errorf("%v allocations for the viewer %q", n, viewer)
		}
	}
}

func TestQuota(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := newShop(t, "viewer_quota: 2").stock(3)
		s.expectShown("no_phone +12025550101 +12025550101 +12025550102 quota", "z/9/c", "a/1/c", "b/1/c", "c/2/c", "d/3/c")
		s.expectShown("quota +12025550102", "d/3/c", "e/2/c")
		if got := s.shown("another", "d/3/c"); got != "+12025550103" {
			t.Errorf("another viewer is shown %s", got)
		}
	})
}

func TestAuditTrail(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := newShop(t, "").stock(2)
		s.shown("ann", "a/1/c", "b/2/c", "c/9/c")
		s.shown("bob", "a/1/c")
		s.expect("GET users/2?viewer=agent", "", 200, `"phone":"+12025550102"`)
		s.restart()

		for query, want := range map[string][]string{
			"user=1":                     {`"via":"reveal","token":"shop","viewer":"ann","user":"1","item":"a","kind":"real"}`, `"viewer":"bob"`},
			"viewer=ann&seller=9":        {`"item":"c","error":"no_phone"`},
			"viewer=agent":               {`"via":"real","token":"shop","viewer":"agent","user":"2","kind":"real"`},
			"viewer=ann&limit=1":         {`"item":"a","kind":"real"}],"next":"1-1`},
			"since=2999-01-01T00:00:00Z": nil,
		} {
			if got := s.expect("GET audit?"+query, "", 200, want...).Body; strings.Count(got, `"time"`) != len(want) {
				t.Errorf("%s gives %s", query, got)
			}
		}
		var first struct{ Next string }
		if err := json.Unmarshal([]byte(s.do("GET audit?viewer=ann&limit=2", "").Body), &first); err != nil {
			t.Fatal(err)
		}
		if got := s.expect("GET audit?viewer=ann&cursor="+first.Next, "", 200, `"item":"c"`).Body; strings.Count(got, `"time"`) != 1 {
			t.Errorf("the second page is %s", got)
		}
		s.expect("GET audit?buyer=1", "", 400, "there are: user, seller, viewer")
	})
}

func TestWithoutAnAuditTrailNoRealNumberIsGiven(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		disk := crashfs.New()
		s := newShop(t, "audit: {sync_before_reply: true}", func(s *Service) { s.auditFS = disk }).stock(2)
		s.expect("PUT users/1/tracking", "{}", 200)
		s.expectShown("+13125550101 +12025550102", "a/1/c", "b/2/c")

		disk.OnCall(func(op, _ string) error { return map[string]error{"sync": errors.New("the disk is broken")}[op] })
		for range 2 { // as it fails, and once that is known
			s.expectShown("+13125550101 unavailable", "a/1/c", "b/2/c")
		}
		s.expect("GET users/2", "", 503, "audit trail")
		s.expect("GET forward?number=%2B13125550101", "", 200, "+12025550101")
	})
}

func TestARevealOutlivesAPowerCut(t *testing.T) {
	for settings, wait := range map[string]time.Duration{"": 100 * time.Millisecond, "audit: {sync_before_reply: true}": 0} {
		synctest.Test(t, func(t *testing.T) {
			disk := crashfs.New()
			s := newShop(t, settings, func(s *Service) { s.auditFS = disk }).stock(1)
			for i := range 3 {
				s.shown(fmt.Sprint("viewer", i), "a/1/c")
				time.Sleep(wait)
				trail, err := audit.Open(disk.AfterPowerCut(0), s.site().Dir+"/audit", s.cfg.Audit.options(s.logger()))
				if err != nil {
					t.Fatal(err)
				}
				page, err := trail.Search(t.Context(), audit.Query{User: "1", Limit: 10})
				if err = errors.Join(err, trail.Close()); err != nil || len(page.Entries) != i+1 {
					t.Errorf("with %q, %d reveals left %+v, %v", settings, i+1, page, err)
				}
			}
		})
	}
}
