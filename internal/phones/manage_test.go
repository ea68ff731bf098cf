package phones

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func (s *shop) expectLow(tracking, anonymous int) {
	s.t.Helper()
	want := fmt.Sprintf(`# HELP evenkeel_phones_pool_low 1 if a tenth or less of a pool's numbers are free.
# TYPE evenkeel_phones_pool_low gauge
evenkeel_phones_pool_low{pool="tracking"} %d
evenkeel_phones_pool_low{pool="anonymous"} %d
`, tracking, anonymous)
	if err := testutil.CollectAndCompare(s.Service, strings.NewReader(want), "evenkeel_phones_pool_low"); err != nil {
		s.t.Error(err)
	}
}

func TestALeaseRunsOutAndItsNumberCools(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		began := time.Now()
		s := newShop(t, "cooling: 2h").stock(2)
		leaseUntil := func(item, user string, minute int) testenv.Reply {
			return s.leaseItem(item, user, time.Until(began.Add(time.Duration(minute)*time.Minute)))
		}
		s.expectLow(0, 0)
		leaseUntil("a", "1", 1).Expect(t, 200, "+14155550101")
		leaseUntil("b", "2", 2).Expect(t, 200, "+14155550102")
		leaseUntil("a", "1", 3).Expect(t, 200, "+14155550101", `"until":"2000-01-01T00:03:00Z"`)
		leaseUntil("a", "1", 1).Expect(t, 200, `"until":"2000-01-01T00:03:00Z"`)
		s.leaseItem("a", "2", time.Hour).Expect(t, 409, "another seller")
		s.leaseItem("c", "1", time.Hour).Expect(t, 409, "no free number")
		s.expectLow(0, 1)

		s.sleep(time.Until(began.Add(2*time.Minute - time.Second)))
		s.expectShown("+14155550101 +14155550102", "a/1/cars", "b/2/cars")
		time.Sleep(time.Second)
		s.expectShown("+14155550101 +12025550102", "a/1/cars", "b/2/cars")
		s.expect("GET forward?number=+14155550101", "", 200, `{"to":"+12025550101"}`)
		s.expect("GET forward?number=14155550102", "", 404)
		s.expect("GET pools/anonymous", "", 200, `"free":0,"leased":1,"cooling":1`, `"state":"cooling","free_at":"2000-01-01T02:02:00Z"`)
		s.leaseItem("c", "1", time.Hour).Expect(t, 409, "has cooled at 2000-01-01T02:02:00Z")

		s.sleep(3 * time.Hour)
		s.restart()
		s.leaseItem("c", "1", time.Hour).Expect(t, 200, "+14155550102") // it has been idle longer
	})
}

func TestNoNumberIsLeasedTwice(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := newShop(t, "").stock(12)
		replies := make([]string, 12)
		var sellers sync.WaitGroup
		for i := range replies {
			sellers.Go(func() { replies[i] = s.do(fmt.Sprintf("PUT users/%d/tracking", i+1), "{}").Body })
		}
		sellers.Wait()
		for part, want := range map[string]int{"+13125550101": 1, "+13125550102": 1, `"status":409`: 10} {
			if got := strings.Count(strings.Join(replies, ""), part); got != want {
				t.Errorf("%d replies have %s, want %d", got, part, want)
			}
		}
	})
}

func TestErasureEndsLeases(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := newShop(t, "").stock(2)
		s.expect("PUT users/1/tracking", "", 200)
		s.leaseItem("a", "1", time.Hour).Expect(t, 200)
		s.expectShown("+13125550101", "a/1/cars")
		s.expect("DELETE users/1", "", 204)
		s.expect("DELETE users/1", "", 204)
		for range 2 {
			s.expectShown("no_phone +12025550102", "a/1/cars", "b/2/cars")
			s.expect("GET users/1", "", 404)
			s.expect("GET forward?number=%2B13125550101", "", 404)
			s.expect("GET pools/anonymous", "", 200, `"free":1,"leased":0,"cooling":1`)
			s.restart()
		}
	})
}

func TestPools(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := newShop(t, "").stock(1)
		s.expect("POST pools/tracking", `{"numbers":["(312) 555-0102","312 555 0103",3125550103]}`, 200, `"free":3`, `"added":1`)
		s.expect("POST pools/tracking", `{"numbers":["+13125550104","+14155550101"]}`, 409, "numbers[1] is in the anonymous pool")
		s.expect("POST pools/tracking", `{"numbers":["+13125550104","555"]}`, 400, `"field":"numbers[1]"`)
		s.expect("PUT users/1/tracking", `{"record":true}`, 200)
		s.expect("GET pools/tracking?limit=1", "", 200,
			`"free":2,"leased":1,"cooling":0,"numbers":[{"phone":"+13125550101","state":"leased","user":"1","record":true}],"next":"+13125550101"}`)
		s.expect("GET pools/tracking?state=free&after=+13125550102", "", 200, `"numbers":[{"phone":"+13125550103","state":"free"}]}`)

		s.expect("DELETE pools/tracking/+13125550101", "", 409, "release it first")
		s.expect("DELETE users/1/tracking", "", 204)
		s.expect("DELETE pools/tracking/+13125550101", "", 204)
		s.expect("POST pools/anonymous", `{"numbers":["+13125550101"]}`, 200, `"free":2,"leased":0,"cooling":1`)
	})
}

func TestABadWriteIsNamed(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := newShop(t, "").stock(1)
		for _, c := range []struct {
			request, body string
			status        int
			part          string
		}{
			{"PUT users/2", `{}`, 400, `"field":"phone"`},
			{"PUT users/2", `{"phone":"202 555 014"}`, 400, `"field":"phone"`},
			{"PUT users/2", `{"phone":"+13125550101"}`, 409, "tracking pool"},
			{"PUT users/2?label=a", `{"phone":"2025550143","label":"b"}`, 400, "differs"},
			{"PUT users/" + strings.Repeat("2", 65), `{"phone":"2025550143"}`, 400, `"field":"user"`},
			{"PUT users/2%00", `{"phone":"2025550143"}`, 400, `"field":"user"`},
			{"DELETE users/1?lable=work", ``, 400, "there are: label"},
			{"DELETE users/1?label=", ``, 400, "is empty"},
			{"DELETE users/1", `{"label":""}`, 400, "is empty"},
			{"PUT users/2/tracking", `{}`, 404, "no real number"},
			{"PUT users/1/tracking", `{"record":"yes"}`, 400, `"field":"record"`},
			{"PUT items/a/anonymous", `{"user":"1"}`, 400, `"field":"until"`},
			{"PUT items/a/anonymous", `{"user":"1","until":"1999-01-01T00:00:00Z"}`, 400, "after the present"},
			{"POST pools/tracking", `{"numbers":["+13125550109","(202) 555-0101"]}`, 409, "numbers[1] is a seller's real number"},
			{"GET audit?cursor=1-1-99999999999999999999-0", ``, 400, `"field":"cursor"`},
			{"GET pools/real", ``, 404, "tracking and anonymous"},
			{"GET forward", ``, 400, `"field":"number"`},
		} {
			if reply := s.expect(c.request, c.body, c.status, c.part); strings.Contains(reply.Body, "555") {
				t.Errorf("%s repeats a number: %s", c.request, reply.Body)
			}
		}
		s.expectShown("+12025550101 no_phone", "a/1/cars", "b/2/cars")
	})
}

func TestEachRouteNeedsItsScope(t *testing.T) {
	s := newShop(t, "").stock(1)
	s.token = "manage"
	for _, request := range []string{"POST reveal", "GET users/1", "GET forward?number=%2B13125550101"} {
		s.expect(request, "", 403)
	}
	s.token = "unknown"
	for _, route := range s.Routes() {
		if path := strings.TrimPrefix(route.Path, "/v1/phones/"); path != "ticket" && !strings.HasPrefix(path, "twilio/") {
			s.expect(route.Method+" "+path, "", 401)
		}
	}
}

func TestReload(t *testing.T) {
	onBoth(t, func(t *testing.T) {
		s := newShop(t, "").stock(2)
		s.configure("viewer_quota: 1")
		commit, _, err := s.Prepare(t.Context(), s.cfg, false)
		if err != nil {
			t.Fatal(err)
		}
		commit()
		s.expectShown("+12025550101 quota", "a/1/c", "b/2/c")

		s.configure("cache: {ttl: 1m}\nsources: {real: {url: http://127.0.0.1:1}}")
		_, _, err = s.Prepare(t.Context(), s.cfg, false)
		expectError(t, err, "a change to cache, sources.real needs a restart")
	})
}
