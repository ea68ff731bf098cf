package phones

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jackc/pgx/v5"

	"github.com/evenkeel-go/evenkeel/internal/postgres"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// withReplicas runs a test in a bubble, with two replicas that have three sellers.
func withReplicas(t *testing.T, settings string, test func(t *testing.T, a, b *shop)) {
	t.Parallel()
	url := testenv.Database(t)
	synctest.Test(t, func(t *testing.T) {
		a := shopAt(t, url, settings)
		a.start()
		b := a.stock(3).replica()
		time.Sleep(time.Second) // so that each knows of the other
		test(t, a, b)
	})
}

// replica starts another, with the same settings and a folder of its own.
func (s *shop) replica(adjust ...func(*Service)) *shop {
	other := shopAt(s.t, s.url, "")
	other.cfg = s.cfg
	other.start(adjust...)
	return other
}

// cutOff takes all of a replica's connections, as a stall would, until it is mended.
func (s *shop) cutOff() (mend func()) {
	taken, mended := make(chan struct{}), make(chan struct{})
	for _, lane := range []*postgres.Pool{s.pool.Reserved(), s.pool, s.pool, s.pool} {
		go postgres.Read(context.Background(), lane, func(context.Context, pgx.Tx) (bool, error) { //nolint:errcheck // the test would hang
			taken <- struct{}{}
			<-mended
			return true, nil
		})
		<-taken
	}
	mend = sync.OnceFunc(func() {
		close(mended)
		time.Sleep(time.Second)
	})
	s.t.Cleanup(mend)
	return mend
}

func (s *shop) expectSQL(query, want string) {
	s.t.Helper()
	if got := testenv.SQL(s.t, s.url, query); got != want {
		s.t.Errorf("%s gives %q, want %q", query, got, want)
	}
}

func took(f func()) time.Duration {
	began := time.Now()
	f()
	return time.Since(began)
}

func TestTwoReplicasNeverLeaseOneNumber(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, b *shop) {
		var numbers []string
		for i := range 20 {
			numbers = append(numbers, fmt.Sprintf(`"+141555502%02d"`, i))
		}
		a.expect("POST pools/anonymous", `{"numbers":[`+strings.Join(numbers, ",")+`]}`, 200, `"free":22`)

		// Each item is asked for through both at once.
		replies := make([][2]testenv.Reply, 30)
		var sellers sync.WaitGroup
		for i := range replies {
			for j, s := range []*shop{a, b} {
				sellers.Go(func() {
					replies[i][j] = s.do(fmt.Sprintf("PUT items/%d/anonymous", i), `{"user":"1","until":"2001-01-01T00:00:00Z"}`)
				})
			}
		}
		sellers.Wait()
		leased := map[string]int{}
		for _, pair := range replies {
			if pair[0].Status != pair[1].Status || pair[0].Body != pair[1].Body {
				t.Errorf("one item has two answers: %v", pair)
			} else if pair[0].Status != 409 {
				phone, _, _ := strings.Cut(pair[0].Expect(t, 200).Body, "display")
				leased[phone]++
			}
		}
		for phone, times := range leased {
			if times != 1 || len(leased) != 22 {
				t.Errorf("of %d numbers, %s was leased %d times", len(leased), phone, times)
			}
		}
		b.expect("GET pools/anonymous", "", 200, `"free":0,"leased":22`)
	})
}

func TestAChangeHasReachedEveryReplicaWhenItIsAcknowledged(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, b *shop) {
		b.expectShown("+12025550101 no_phone", "a/1/cars", "a/1/cars/work")
		if d := took(func() { expectChangesToShow(t, a, b) }); d > time.Second/2 {
			t.Errorf("ten writes took %v", d)
		}
		if stats := b.shared.LogStats(); stats.Resets > 0 {
			t.Errorf("the cache was dropped: %+v", stats)
		}
	})
}

func TestAWriteOutlastsAStalledReplica(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, b *shop) {
		a.leaseItem("b", "2", time.Hour).Expect(t, 200)
		listings := []string{"a/1/cars", "b/2/cars", "c/3/cars", "d/9/cars"}
		b.expectShown("+12025550101 +14155550101 +12025550103 no_phone", listings...)
		mend := b.cutOff()

		// The first try is committed, and its reply is yet to come. So the second finds nothing to do.
		var first sync.WaitGroup
		first.Go(func() { a.expect("PUT users/1/tracking", "{}", 200) })
		synctest.Wait()
		a.expectSQL(`select seller from evenkeel.phones_numbers where until = 'infinity'`, "1")
		b.expectShown("+12025550101", "a/1/cars")
		a.expect("PUT users/1/tracking", "{}", 200)
		b.expectShown("unavailable +14155550101 unavailable unavailable", listings...)
		b.expect("GET users/3", "", 503)
		first.Wait()

		time.Sleep(2 * time.Second)
		if d := took(func() { a.expect("PUT users/3/tracking", "{}", 200) }); d > time.Second/10 {
			t.Errorf("the stalled replica is still waited for: %v", d)
		}
		if d := took(func() { b.expect("PUT users/2/tracking", "{}", 503) }); d > time.Second/2 {
			t.Errorf("a write that cannot be made took %v", d)
		}

		mend()
		b.expectShown("+13125550101 +14155550101 +13125550102 no_phone", listings...)
		a.expectSQL(`select count(*) from evenkeel.phones_replicas where not evicted`, "2")
		b.stop()
		a.expectSQL(`select count(*) from evenkeel.phones_replicas`, "1")
	})
}

func TestATransactionThatCommitsLateIsNotSkipped(t *testing.T) {
	t.Parallel()
	a := shopAt(t, testenv.Database(t), "")
	a.start()
	b := a.stock(2).replica()
	testenv.SQL(t, a.url, `
		create function dawdle() returns trigger language plpgsql as 'begin perform pg_sleep(0.7); return null; end';
		create constraint trigger late after insert on evenkeel.phones_changes deferrable initially deferred
		for each row when ('1' = any (new.tracked)) execute function dawdle()`)
	b.eventuallyShown("+12025550101 +12025550102", "a/1/c", "b/2/c")

	var late sync.WaitGroup
	late.Go(func() { a.do("PUT users/1/tracking", "{}") })
	testenv.Eventually(t, "the first write to reach its commit", func() bool {
		return testenv.SQL(t, a.url, `
			select exists (select from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database())
				or exists (select from evenkeel.phones_numbers where seller = '1')`) == "t"
	})
	testenv.Eventually(t, "the second write", func() bool { return b.do("PUT users/2/tracking", "{}").Status == 200 })
	if shown := b.shown("v", "a/1/c", "b/2/c"); strings.Contains(shown, realDigits) {
		t.Errorf("after both, a replica shows %s", shown)
	}
	late.Wait()
	b.eventuallyShown("+13125550101 +13125550102", "a/1/c", "b/2/c")
	if stats := b.shared.LogStats(); stats.Resets > 0 {
		t.Errorf("the log had a gap: %+v", stats)
	}
}

func (s *shop) eventuallyShown(want string, listings ...string) {
	s.t.Helper()
	testenv.Eventually(s.t, fmt.Sprint(listings, " to show ", want), func() bool { return s.shown("v", listings...) == want })
}

func TestAnothersLongTransactionStallsNothing(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, b *shop) {
		conn, err := pgx.Connect(t.Context(), a.url)
		if err == nil {
			defer conn.Close(t.Context())
			_, err = conn.Exec(t.Context(), `begin isolation level repeatable read; create table report as select * from evenkeel.phones_changes`)
		}
		if err != nil {
			t.Fatal(err)
		}
		if d := took(func() { expectChangesToShow(t, a, b) }); d > time.Second/2 {
			t.Errorf("ten writes took %v", d)
		}
	})
}

func TestAReplicaWithTheWrongKeyIsRefused(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, _ *shop) {
		expectError(t, shopAt(t, a.url, "").tryStart(), "that is the wrong key file")
		nowhere := shopAt(t, "", "store: postgres")
		expectError(t, nowhere.tryStart(), "no database is named")
	})
}

func TestTimeIsTheDatabases(t *testing.T) {
	withReplicas(t, "", func(t *testing.T, a, _ *shop) {
		s := a.replica(func(s *Service) { s.wall = nil }) // whose machine is in the year 2000
		a.stop()
		if err := s.shared.AcceptClock(); err != nil { // the store has been idle since then
			t.Fatal(err)
		}
		s.leaseItem("a", "1", time.Hour).Expect(t, 400, "after the present")
		s.expect("PUT users/1/tracking", "{}", 200)
		s.expectSQL(`select since between now() - interval '5 minutes' and now() + interval '1 second' from evenkeel.phones_numbers where seller = '1'`, "t")

		// The database's clock is set back, which is to say that the log is ahead of it.
		testenv.SQL(t, s.url, `update evenkeel.phones_changes set at = at + interval '6 minutes'`)
		s.expect("PUT users/2/tracking", "{}", 200)
		s.expectSQL(`select max(since) >= min(since) + interval '6 minutes' from evenkeel.phones_numbers where seller <> ''`, "t")
	})
}

func TestAnyReplicaTakesTicketsAndWebhooks(t *testing.T) {
	const ticketSecret = "a-secret-that-has-32-characters."
	const site, call = "https://shop.example/api", "From=%2B12025550177&To=%2B13125550101"
	withReplicas(t, twilioSettings+"\ntickets: {secret: "+ticketSecret+"}", func(t *testing.T, a, b *shop) {
		a.expect("PUT users/1/tracking", "{}", 200)
		_, action, _ := strings.Cut(b.webhook(site, "voice", call).Expect(t, 200, "+12025550101").Body, "/twilio/")
		action, _, _ = strings.Cut(action, `"`)
		ticket, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
			"viewer": "v", "item": "a", "user": "1", "category": "cars", "exp": time.Now().Add(time.Minute).Unix(),
		}).SignedString([]byte(ticketSecret))
		for _, s := range []*shop{a, b} {
			s.webhook(site, action, call+"&CallSid=CA1&DialCallStatus=completed&DialCallDuration=40").Expect(t, 200)
			s.expect("POST ticket", `{"ticket":"`+ticket+`"}`, 200, "+13125550101")
		}
		b.expect("GET users/1/calls", "", 200, `"calls":1,"answered":1`)
	})
}

func TestAQuotaCountsAcrossReplicas(t *testing.T) {
	withReplicas(t, "viewer_quota: 4", func(t *testing.T, a, b *shop) {
		a.stock(6)
		a.expectShown("+12025550101 +12025550102 no_phone", "a/1/c", "b/2/c", "z/9/c")
		b.expectShown("+12025550101", "a/1/c")
		time.Sleep(2 * time.Second)
		b.expectShown("+12025550103 +12025550104 quota +12025550102", "c/3/c", "d/4/c", "e/5/c", "b/2/c")
		time.Sleep(2 * time.Second)
		a.expectShown("quota +12025550104", "f/6/c", "d/4/c")
		if got := a.shown("another", "f/6/c"); got != "+12025550106" {
			t.Errorf("another viewer is shown %s", got)
		}
	})
}
