package phones

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/valyala/fasthttp"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/httpd"
	"github.com/evenkeel-go/evenkeel/internal/phones/keyring"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.SeedProperties(100)
	testenv.Main(m)
}

// eachStore runs a test on each store. The shops that it makes go by its name.
func eachStore(t *testing.T, test func(*testing.T)) {
	t.Run(config.Embedded.String(), test)
	t.Run(config.Postgres.String(), func(t *testing.T) {
		needServers(t)
		test(t)
	})
}

// onBoth is eachStore in a bubble. Its clock stands still while anything waits for
// PostgreSQL, so that a busy machine cannot make a replica seem to be behind.
func onBoth(t *testing.T, test func(*testing.T)) {
	t.Parallel()
	eachStore(t, func(t *testing.T) { synctest.Test(t, test) })
}

// onBothInRealTime is for a test that listens or spins, which would stop a bubble's clock.
func onBothInRealTime(t *testing.T, test func(*testing.T)) {
	t.Parallel()
	eachStore(t, test)
}

var haveServers atomic.Bool

// needServers starts PostgreSQL and pgbouncer outside any bubble.
func needServers(t *testing.T) {
	if !haveServers.Load() {
		testenv.Database(t)
		haveServers.Store(true)
	}
}

func inBubble() bool { return time.Now().Year() < 2020 }

// Real numbers in these tests are all in area 202, and leased ones in 312 and 415.
const realDigits = "20255501"

// A shop calls the service through the listener's code, without a socket.
type shop struct {
	*Service
	t      testing.TB
	cfg    Config
	folder string
	url    string // of its database, if it has one
	pool   *postgres.Pool
	log    testenv.Log
	server *httpd.Server
	token  string
}

// newShop starts a service with these settings. When the test ends, it looks for
// real numbers in the log and the files.
func newShop(t testing.TB, settings string, adjust ...func(*Service)) *shop {
	s := stoppedShop(t, settings)
	s.start(adjust...)
	return s
}

func stoppedShop(t testing.TB, settings string) *shop {
	url := ""
	if strings.Contains(t.Name(), "/postgres") {
		url = testenv.Database(t)
	}
	return shopAt(t, url, settings)
}

// shopAt returns a stopped shop whose store is in that database or, with none, embedded.
func shopAt(t testing.TB, url, settings string) *shop {
	s := &shop{t: t, folder: t.TempDir(), token: "all"}
	s.connectTo(url)
	s.configure(settings)
	if _, err := keyring.Generate(string(s.cfg.KeyFile)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.stop()
		s.expectNoRealNumber()
		s.expectNoRealNumberInTables()
		if s.pool.Close(); inBubble() {
			time.Sleep(time.Minute) // for the pool's timers
		}
	})
	return s
}

func (s *shop) connectTo(url string) {
	if s.url = url; url != "" {
		var err error
		if s.pool, err = postgres.Open(postgres.Options{URL: url, Size: 4}); err != nil {
			s.t.Fatal(err)
		}
	}
}

// sleep lets hours pass. A replica spends them stopped, since it would read its log throughout.
func (s *shop) sleep(d time.Duration) {
	if s.shared != nil {
		s.stop()
		defer s.start()
	}
	time.Sleep(d)
}

func (s *shop) configure(settings string) {
	s.cfg = Config{}
	text := fmt.Sprintf("key_file: %q\nregion: US\nanonymous_categories: [cars]\n%s", filepath.Join(s.folder, "phones.key"), settings)
	if s.url != "" {
		text = "store: postgres\n" + text
	}
	if err := config.Decode([]byte(text), &s.cfg); err != nil {
		s.t.Fatal(err)
	}
}

func (s *shop) logger() *slog.Logger { return slog.New(slog.NewJSONHandler(&s.log, nil)) }

func (s *shop) site() *Site {
	return &Site{Config: s.cfg, Dir: filepath.Join(s.folder, "data"), DB: s.pool, Log: s.logger(), Progress: func(int, int) {}}
}

func (s *shop) start(adjust ...func(*Service)) {
	s.t.Helper()
	if err := s.tryStart(adjust...); err != nil {
		s.t.Fatal(err)
	}
}

func (s *shop) tryStart(adjust ...func(*Service)) error {
	service := New(s.site().Dir, s.pool, s.logger())
	if inBubble() {
		service.wall = time.Now
	}
	for _, f := range adjust {
		f(service)
	}
	commit, _, err := service.Prepare(s.t.Context(), s.cfg, false)
	if err != nil {
		return err
	}
	commit()
	if err := service.Start(s.t.Context()); err != nil {
		return err
	}
	var guard access.Guard
	guard.Set(access.Tokens{
		{Name: "shop", Secret: config.NewSecret("all"), Scopes: []access.Scope{scopeReveal, ManageScope, scopeRoute, scopeReal}},
		{Name: "office", Secret: config.NewSecret("manage"), Scopes: []access.Scope{ManageScope}},
	}, access.CORS{})
	s.Service, s.server = service, httpd.New(service.Routes(), &guard, s.logger())
	return nil
}

func (s *shop) stop() {
	if s.Service != nil {
		if err := s.Stop(); err != nil {
			s.t.Log(err)
		}
	}
	s.Service = nil
}

func (s *shop) restart() {
	s.stop()
	s.start()
}

func (s *shop) expectNoRealNumber() {
	if strings.Contains(s.log.String(), realDigits) || strings.Contains(s.log.String(), "555-01") {
		s.t.Errorf("the log has a real number:\n%s", &s.log)
	}
	err := filepath.WalkDir(s.site().Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		// 12025550100 to 12025550199 as text, and as 64 bits in either order.
		for _, plain := range []string{realDigits, "(202) 555", "\x00\x00\x00\x02\xcc\xc7\x55", "\x55\xc7\xcc\x02\x00\x00\x00"} {
			if bytes.Contains(data, []byte(plain)) {
				s.t.Errorf("%s has a real number: %q", path, plain)
			}
		}
		return err
	})
	if err != nil && !os.IsNotExist(err) {
		s.t.Error(err)
	}
}

func (s *shop) expectNoRealNumberInTables() {
	if s.url == "" || s.server == nil {
		return
	}
	var texts []string
	for _, table := range []string{"sellers", "numbers", "calls", "changes", "audit"} {
		texts = append(texts, fmt.Sprintf("select t::text from evenkeel.phones_%s t", table))
	}
	// As digits, and in a bytea as text or as 64 bits.
	found, err := postgres.Query(context.Background(), s.pool, pgx.RowTo[string],
		`select * from (`+strings.Join(texts, " union all ")+`) rows where t ~ '120255501|3230323535353031|00000002ccc755'`)
	if len(found) > 0 || err != nil && !errors.Is(err, postgres.ErrUnavailable) {
		s.t.Errorf("the database has real numbers: %v, %v", found, err)
	}
}

// do sends a request such as "PUT users/1". Each header is written "Name: value".
func (s *shop) do(request, body string, headers ...string) testenv.Reply {
	var ctx fasthttp.RequestCtx
	s.prepare(&ctx, request, body, headers...)
	s.server.Handle(&ctx)
	return testenv.Reply{Status: ctx.Response.StatusCode(), Body: string(ctx.Response.Body())}
}

func (s *shop) prepare(ctx *fasthttp.RequestCtx, request, body string, headers ...string) {
	method, path, _ := strings.Cut(request, " ")
	ctx.Request.Header.SetMethod(method)
	ctx.Request.SetRequestURI("/v1/phones/" + path)
	ctx.Request.SetBodyString(body)
	for _, header := range append(headers, "Authorization: Bearer "+s.token) {
		name, value, _ := strings.Cut(header, ": ")
		ctx.Request.Header.Set(name, value)
	}
}

func (s *shop) expect(request, body string, status int, parts ...string) testenv.Reply {
	s.t.Helper()
	return s.do(request, body).Expect(s.t, status, parts...)
}

// stock stores sellers 1 to n, with the numbers +120255501NN, and fills both pools.
func (s *shop) stock(n int) *shop {
	s.t.Helper()
	for user := 1; user <= n; user++ {
		s.expect(fmt.Sprint("PUT users/", user), fmt.Sprintf(`{"phone":"(202) 555-01%02d"}`, user), 200)
	}
	s.expect("POST pools/tracking", `{"numbers":["+13125550101","+13125550102"]}`, 200)
	s.expect("POST pools/anonymous", `{"numbers":["+14155550101","+14155550102"]}`, 200)
	return s
}

func (s *shop) leaseItem(item, user string, d time.Duration) testenv.Reply {
	return s.do("PUT items/"+item+"/anonymous", fmt.Sprintf(`{"user":%q,"until":%q}`, user, time.Now().Add(d).Format(time.RFC3339Nano)))
}

// revealBody takes listings written ITEM/USER/CATEGORY, and perhaps /LABEL.
func revealBody(viewer string, listings ...string) string {
	var items []string
	for _, listing := range listings {
		part := strings.Split(listing, "/")
		item := fmt.Sprintf(`{"item":%q,"user":%q,"category":%q`, part[0], part[1], part[2])
		if len(part) > 3 {
			item += fmt.Sprintf(`,"label":%q`, part[3])
		}
		items = append(items, item+"}")
	}
	return fmt.Sprintf(`{"viewer":%q,"items":[%s]}`, viewer, strings.Join(items, ","))
}

// shown returns each listing's number or error, parted by spaces.
func (s *shop) shown(viewer string, listings ...string) string {
	s.t.Helper()
	var reply struct {
		Items []struct{ Phone, Error string }
	}
	if err := json.Unmarshal([]byte(s.expect("POST reveal", revealBody(viewer, listings...), 200).Body), &reply); err != nil {
		s.t.Error(err)
	}
	var shown []string
	for _, item := range reply.Items {
		shown = append(shown, item.Phone+item.Error)
	}
	return strings.Join(shown, " ")
}

func (s *shop) expectShown(want string, listings ...string) {
	s.t.Helper()
	if got := s.shown("v", listings...); got != want {
		s.t.Errorf("%v show %q, want %q", listings, got, want)
	}
}

func expectError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}
