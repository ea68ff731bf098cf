package delivery

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery/bookfile"
	"github.com/evenkeel-go/evenkeel/internal/postgres"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var onPostgres = Config{Store: config.Postgres}

func connect(t *testing.T, url string) *postgres.Pool {
	db, err := postgres.Open(postgres.Options{URL: url})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	return db
}

// A running service has a client, and a log to look in.
type running struct {
	*client
	log testenv.Log
}

// start runs a service as the process does, after any change to it.
func start(t *testing.T, dir string, db *postgres.Pool, cfg Config, changes ...func(*Service)) *running {
	r := new(running)
	s := New(dir, db, slog.New(slog.NewJSONHandler(&r.log, nil)))
	for _, change := range changes {
		change(s)
	}
	r.client = clientOf(t, s, cfg)
	if err := s.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Stop() })
	return r
}

// bookWith copies the example, with another price for its first rate.
func bookWith(t *testing.T, price string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(exampleBook)); err != nil {
		t.Fatal(err)
	}
	rates, err := os.ReadFile(filepath.Join(dir, "rates.csv"))
	if err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, filepath.Join(dir, "rates.csv"), strings.Replace(string(rates), "3.29", price, 1))
	return dir
}

// charges reports whether the service quotes from the book with that price.
func (c *client) charges(price string) bool {
	_, reply := c.do("/v1/delivery/points/kite/903/explain?"+seller+"&weight_kg=1", "")
	return strings.Contains(string(reply), `"up_to_kg":2,"price_minor":`+strings.Replace(price, ".", "", 1)+",")
}

func (c *client) mustCharge(t *testing.T, price string) {
	t.Helper()
	if !c.charges(price) {
		t.Fatalf("the price is not %s: %s", price, c.ctx.Response.Body())
	}
}

func (c *client) awaitPrice(t *testing.T, price string) {
	t.Helper()
	testenv.Eventually(t, "the price "+price, func() bool { return c.charges(price) })
}

func publishFrom(t *testing.T, p Publisher, dir string) {
	t.Helper()
	book, report, err := bookfile.Load(t.Context(), dir, bookfile.Options{Timezone: p.Config.Timezone.Location()})
	if err == nil {
		_, err = p.Publish(t.Context(), book, report, "test", true)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func wantProblem(t *testing.T, err error, status int, words string) {
	t.Helper()
	if p, ok := errors.AsType[*access.Problem](err); !ok || p.Status != status || !strings.Contains(p.Detail, words) {
		t.Fatalf("got %#v, want %d with %q", err, status, words)
	}
}
