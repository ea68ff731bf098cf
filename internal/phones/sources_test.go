package phones

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// A company has slow services of its own: one for each kind, and a feed.
type company struct {
	url string

	mu      sync.Mutex
	numbers map[string]string // by KIND/KEY
	broken  map[string]string // by kind: the body that it answers with
	tracked []string
	asked   []string // KIND:KEY,KEY
	hold    chan struct{}
}

func newCompany(t *testing.T) *company {
	c := &company{broken: map[string]string{}, tracked: []string{"1"}, numbers: map[string]string{
		"tracking/1": "+13125550101", "anonymous/b": "(415) 555-0101",
		"real/1": "+12025550101", "real/2": "+12025550102", "real/3": "+12025550103",
	}}
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

func (c *company) settings() string {
	return strings.ReplaceAll(`sources:
  tracking: {url: URL/tracking, changes_url: URL/changes, timeout: 1m, headers: {X-Key: secret}}
  anonymous: {url: URL/anonymous, timeout: 1m, headers: {X-Key: secret}}
  real: {url: URL/real, timeout: 1m, headers: {X-Key: secret}}
`, "URL", c.url)
}

func (c *company) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if c.hold != nil && r.Method == http.MethodPost {
		<-c.hold
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	kind := r.URL.Path[1:]
	if body, ok := c.broken[kind]; ok || r.Header.Get("X-Key") != "secret" {
		_, _ = io.WriteString(w, body)
		return
	}
	if kind == "changes" {
		changes := []any{}
		for _, user := range c.tracked[len(r.FormValue("after")):] {
			changes = append(changes, map[string]any{"user": user, "enabled": true})
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"changes": changes, "cursor": strings.Repeat("x", len(c.tracked))})
		return
	}
	var request struct{ Keys []string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	c.asked = append(c.asked, kind+":"+strings.Join(request.Keys, ","))
	phones := map[string]string{}
	for _, key := range request.Keys {
		if phone, ok := c.numbers[kind+"/"+key]; ok {
			phones[key] = phone
		}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"phones": phones})
}

func (c *company) change(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

// expectAsked compares the calls since it was last called.
func (c *company) expectAsked(t *testing.T, want ...string) {
	t.Helper()
	c.change(func() {
		if slices.Sort(c.asked); !slices.Equal(c.asked, want) {
			t.Errorf("the sources were asked %q, want %q", c.asked, want)
		}
		c.asked = nil
	})
}

func TestOnlyMissesAreAskedFor(t *testing.T) {
	onBothInRealTime(t, func(t *testing.T) {
		c := newCompany(t)
		s := newShop(t, c.settings())
		s.expectShown("+13125550101 +14155550101 +12025550102", "a/1/cars", "b/2/cars", "c/2/bikes")
		c.expectAsked(t, "anonymous:b", "real:2", "tracking:1")
		s.expectShown("+13125550101 +14155550101 +12025550103", "a/1/cars", "b/2/cars", "d/3/bikes")
		c.expectAsked(t, "real:3")

		s.expect("DELETE cache/users/3", "", 204)
		s.expect("DELETE cache/items/b", "", 204)
		s.expectShown("+14155550101 +12025550103", "b/2/cars", "d/3/bikes")
		c.expectAsked(t, "anonymous:b", "real:3")

		s.expect("PUT users/1", `{"phone":"2025550143"}`, 409, "phones.sources.real")
		s.expect("PUT users/1/tracking", `{}`, 409, "phones.sources.tracking")
	})
}

func TestARealNumberFromASourceJoinsNoPool(t *testing.T) {
	onBothInRealTime(t, func(t *testing.T) {
		c := newCompany(t)
		s := newShop(t, fmt.Sprintf("sources: {real: {url: %s/real, timeout: 1m, headers: {X-Key: secret}}}", c.url))
		s.eventuallyShown("+12025550102", "b/2/cars")
		s.expect("POST pools/tracking", `{"numbers":["+13125550101","+12025550102"]}`, 409, "numbers[1] is a seller's real number")
		s.expect("POST import", `{"leases":[{"kind":"tracking","number":"+12025550102","user":"3"}]}`, 200, `"imported":0`, "a seller's real number")
		s.expect("POST pools/tracking", `{"numbers":["+13125550101"]}`, 200, `"free":1`)
	})
}

func TestLeasesThatASourceReplacesAreWarnedOf(t *testing.T) {
	onBothInRealTime(t, func(t *testing.T) {
		s := newShop(t, "").stock(1)
		s.expect("PUT users/1/tracking", "", 200)
		s.configure(newCompany(t).settings())
		if s.restart(); !strings.Contains(s.log.String(), `"source":"tracking","leases":1`) {
			t.Errorf("the log says %s", &s.log)
		}
	})
}

func TestWithNoCacheAllIsAskedFor(t *testing.T) {
	c := newCompany(t)
	s := newShop(t, c.settings()+"cache: {enabled: false}")
	for range 2 {
		s.expectShown("+12025550102", "c/2/bikes")
		c.expectAsked(t, "real:2")
	}
}

func TestAFailedSourceFailsOnlyWhatDependsOnIt(t *testing.T) {
	for kind, want := range map[string]string{
		"tracking":  "unavailable +14155550101 +12025550103 +12025550103",
		"anonymous": "+13125550101 unavailable unavailable +12025550103",
		"real":      "+13125550101 +14155550101 unavailable unavailable",
	} {
		c := newCompany(t)
		c.broken[kind] = "{}"
		s := newShop(t, c.settings())
		s.expectShown(want, "a/1/cars", "b/2/cars", "c/3/cars", "d/3/bikes")
		c.change(func() { clear(c.broken) })
		s.expectShown("+13125550101 +14155550101 +12025550103", "a/1/cars", "b/2/cars", "c/3/cars")
	}
}

func TestTheFeedIsFollowed(t *testing.T) {
	c := newCompany(t)
	s := newShop(t, c.settings())
	s.expectShown("+12025550102", "c/2/bikes")
	c.change(func() { c.tracked = append(c.tracked, "2") })
	testenv.Eventually(t, "a tracked seller with no number to fail closed", func() bool { return s.shown("v", "c/2/bikes") == "unavailable" })
}

func TestNotReadyBeforeTheFeedIsRead(t *testing.T) {
	c := newCompany(t)
	c.broken["changes"] = "{}"
	s := stoppedShop(t, c.settings())
	service := New(s.site().Dir, nil, s.logger())
	commit, _, err := service.Prepare(t.Context(), s.cfg, false)
	if err != nil {
		t.Fatal(err)
	}
	commit()
	ctx, cancel := context.WithCancel(t.Context())
	started := make(chan error)
	go func() { started <- service.Start(ctx) }()
	s.log.Await(t, "cannot read changes_url; trying each second")
	cancel()
	expectError(t, <-started, "canceled")
}

func TestAThousandMissesMakeOneCall(t *testing.T) {
	c := newCompany(t)
	c.hold = make(chan struct{})
	s := newShop(t, c.settings())
	var buyers sync.WaitGroup
	for range 1000 {
		buyers.Go(func() { s.expectShown("+12025550102", "c/2/bikes") })
	}
	testenv.Eventually(t, "all to miss", func() bool { return s.resolver.Stats().Misses == 1000 })
	close(c.hold)
	buyers.Wait()
	c.expectAsked(t, "real:2")
}

func TestARestartIsWarm(t *testing.T) {
	onBothInRealTime(t, func(t *testing.T) {
		c := newCompany(t)
		s := newShop(t, c.settings())
		listings := []string{"a/1/cars", "b/2/cars", "c/3/cars"}
		s.shown("v", listings...)
		c.expectAsked(t, "anonymous:b,c", "real:2,3", "tracking:1")
		s.expect("DELETE users/3", "", 204)

		s.stop()
		s.expectNoRealNumber()
		s.start()
		s.expectShown("+13125550101 +14155550101 +12025550103", listings...)
		c.expectAsked(t, "anonymous:c", "real:3") // an absence is not kept, nor an erased seller
		if _, err := os.Stat(snapshotPath(s.site().Dir)); err == nil {
			t.Error("the snapshot would outlive the next erasure")
		}

		s.stop()
		testenv.WriteFile(t, snapshotPath(s.site().Dir), "damaged")
		s.start()
		s.log.Await(t, "cannot restore the cache")
		s.expectShown("+13125550101", "a/1/cars")
		c.expectAsked(t, "tracking:1")
	})
}

// listen serves the shop on a socket, and returns its URL.
func (s *shop) listen() string {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		s.t.Fatal(err)
	}
	server := s.server
	go server.Serve(ln) //nolint:errcheck // requests would fail
	s.t.Cleanup(func() { _ = server.Shutdown(context.Background()) })
	return "http://" + ln.Addr().String()
}

func TestANewReplicaCopiesARunningOne(t *testing.T) {
	c := newCompany(t)
	old := newShop(t, c.settings())
	old.expectShown("+12025550102", "c/2/bikes")
	c.expectAsked(t, "real:2")

	s := stoppedShop(t, c.settings()+fmt.Sprintf("cache: {replica: {url: %q, token: manage}}", old.listen()))
	s.cfg.KeyFile = old.cfg.KeyFile
	s.start()
	s.expectShown("+12025550102", "c/2/bikes")
	c.expectAsked(t)
}
