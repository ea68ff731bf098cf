//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// A press publishes copies of the example book, by the commands that a user runs.
type press struct {
	book
	settings, configFile string
}

func newPress(t *testing.T, url string) press {
	p := press{book{dir: t.TempDir()}, fmt.Sprintf("postgres: {url: %q}\ndelivery: {store: postgres}\n", url), filepath.Join(t.TempDir(), "evenkeel.yaml")}
	if err := os.CopyFS(p.dir, os.DirFS("../internal/starter/tariffs")); err != nil {
		t.Fatal(err)
	}
	testenv.WriteFile(t, p.configFile, p.settings)
	return p
}

// run wants that exit status, and each part in what the command prints.
func (p press) run(t *testing.T, command string, status int, parts ...string) string {
	t.Helper()
	cmd := exec.Command(testenv.Binary(t), strings.Fields(command)...)
	var out bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Dir(p.configFile), &out, &out
	for i, arg := range cmd.Args {
		if arg == "BOOK" {
			cmd.Args[i] = p.dir
		}
	}
	_ = cmd.Run()
	for _, part := range append(parts, "") {
		if cmd.ProcessState.ExitCode() != status || !strings.Contains(out.String(), part) {
			t.Fatalf("%s: %v, and printed %s\nwant status %d, and %q", command, cmd.ProcessState, &out, status, part)
		}
	}
	return out.String()
}

func (p press) replica(t *testing.T, dataDir string) *testenv.Server {
	return testenv.Serve(t, fmt.Sprintf("%sdata_dir: %q", p.settings, dataDir))
}

func awaitQuote(t *testing.T, part string, replicas ...*testenv.Server) {
	t.Helper()
	for _, r := range replicas {
		testenv.Eventually(t, "a quote with "+part, func() bool { return strings.Contains(testenv.Get(t, r.URL+quotes).Body, part) })
	}
}

func TestPublishVersionsAndRollback(t *testing.T) {
	t.Parallel()
	p := newPress(t, testenv.Database(t))
	p.run(t, "config check evenkeel.yaml", 0, "no book is published")
	p.run(t, "delivery versions --json", 0, `{"versions":[]}`)
	p.run(t, "delivery rollback", 1, "no book is published")
	a, b := p.replica(t, t.TempDir()), p.replica(t, t.TempDir())
	testenv.Get(t, a.AdminURL+"/readyz").Expect(t, 503, "delivery publish")
	describedAPI(t, a.URL).try("GET "+quotes, "", 503)

	var first struct {
		Version int
		Book    string
	}
	if err := json.Unmarshal([]byte(p.run(t, "delivery publish BOOK --config evenkeel.yaml --json", 0)), &first); err != nil || first.Version != 1 {
		t.Fatalf("got %+v, %v", first, err)
	}
	awaitQuote(t, first.Book, a, b)
	testenv.Get(t, a.AdminURL+"/readyz").Expect(t, 200)
	p.run(t, "config check evenkeel.yaml", 0, "version 1, book "+first.Book)

	p.edit(t, "rates.csv", "3.29", "free")
	p.run(t, "delivery publish BOOK", 1, "rates.csv line 2: ", "1 fault")
	p.run(t, "delivery publish BOOK --json", 1, `{"ok":false,`)
	p.edit(t, "rates.csv", "free", "3.19")
	p.edit(t, "fees.csv", "kite,standard,oversize,4.00,,,,100\n", "")
	p.run(t, "delivery publish BOOK", 1, "fees from 3 to 2", "--force")
	p.run(t, "delivery publish BOOK --force", 0, "Published version 2")
	awaitQuote(t, `"price_minor":339`, a, b)
	testenv.Get(t, a.AdminURL+"/metrics").Expect(t, 200, "evenkeel_delivery_book_version 2")

	p.run(t, "delivery rollback --json", 0, `"version":1`, `"was_live":2`)
	awaitQuote(t, `"price_minor":349`, a, b)
	p.run(t, "delivery versions", 0, "1  live   "+first.Book)
	p.run(t, "delivery rollback", 1, "no version was live before version 1")
	p.run(t, "delivery rollback 3", 1, "those kept are 1, 2")
	p.run(t, "delivery rollback 2", 0, "the live one is version 2")
	awaitQuote(t, `"price_minor":339`, a, b)
}

func TestAReplicaRestartsWithoutPostgres(t *testing.T) {
	t.Parallel()
	cluster := testenv.Postgres(t)
	bouncer := cluster.Bouncer(t, "server_login_retry=0")
	p, dir := newPress(t, bouncer.URL), t.TempDir()
	p.run(t, "delivery publish BOOK", 0)
	r, price := p.replica(t, dir), 349
	awaitQuote(t, `"price_minor":349`, r)

	for _, fault := range []struct{ begin, end func() error }{
		{cluster.Freeze, cluster.Thaw},
		{func() error { cluster.Stop(); return nil }, cluster.Start},
	} {
		if err := fault.begin(); err != nil {
			t.Fatal(err)
		}
		last := fmt.Sprint(`"price_minor":`, price)
		testenv.Get(t, r.URL+quotes).Expect(t, 200, last)
		r.Signal(t, os.Kill)
		r.Wait(t)
		r = p.replica(t, dir)
		testenv.Get(t, r.URL+quotes).Expect(t, 200, last)
		testenv.Get(t, r.AdminURL+"/readyz").Expect(t, 200)
		testenv.Get(t, r.AdminURL+"/metrics").Expect(t, 200, `evenkeel_delivery_store_failed{cause="database"} 1`)

		if err := fault.end(); err != nil {
			t.Fatal(err)
		}
		r.Log.Await(t, "following the published tariff book")
		p.edit(t, "rates.csv", fmt.Sprint("3.", price-320), fmt.Sprint("3.", price-321))
		p.run(t, "delivery publish BOOK", 0)
		price--
		awaitQuote(t, fmt.Sprint(`"price_minor":`, price), r)
	}
}
