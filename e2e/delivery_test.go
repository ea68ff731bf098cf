//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

const (
	parcel = "?from_lat=59.437&from_lon=24.745&weight_kg=1.5&at=2030-01-01T00:00:00Z"
	quotes = "/v1/delivery/quotes" + parcel + "&bbox=20,55,30,60"
)

// A book is a copy of the example, being served.
type book struct {
	*testenv.Server
	dir string
}

func serveExample(t *testing.T) book {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../internal/starter/tariffs")); err != nil {
		t.Fatal(err)
	}
	return book{testenv.Serve(t, fmt.Sprintf(`delivery: {tariffs: %q}
tokens:
  - {name: support, secret: support-secret-0123, scopes: ["delivery:manage"]}
  - {name: other, secret: another-secret-0123, scopes: [admin]}
`, dir)), dir}
}

func (b book) edit(t *testing.T, file, old, replacement string) {
	text, err := os.ReadFile(filepath.Join(b.dir, file))
	if err != nil || !strings.Contains(string(text), old) {
		t.Fatalf("%s lacks %q: %v", file, old, err)
	}
	testenv.WriteFile(t, filepath.Join(b.dir, file), strings.Replace(string(text), old, replacement, 1))
}

func (b book) reload(t *testing.T, query string) testenv.Reply {
	return testenv.Do(t, http.MethodPost, b.AdminURL+"/reload"+query, "")
}

func TestTheCommandPrintsTheReply(t *testing.T) {
	b := serveExample(t)
	got, err := exec.Command(testenv.Binary(t), "delivery", "quote", b.dir, "--json",
		"--from", "59.437,24.745", "--bbox", "20,55,30,60", "--weight-kg", "1.5", "--at", "2030-01-01T00:00:00Z").Output()
	if want := testenv.Get(t, b.URL+quotes).Expect(t, 200, `"id":"950"`).Body + "\n"; err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}

func TestRepliesAreAsOpenAPIDescribes(t *testing.T) {
	b := serveExample(t)
	api := describedAPI(t, b.URL)
	const support, clusters, point = "support-secret-0123", "/v1/delivery/clusters" + parcel + "&bbox=20,55,30,60", "/v1/delivery/points/kite/"
	for _, c := range []struct {
		status            int
		path, body, token string
	}{
		{200, "/openapi.json", "", ""},
		{200, quotes, "", ""},
		{200, quotes + "&details=true&size_cm=1x2x3&value=49.90&limit=2&radius_km=5&provider=kite&type=locker&from_country=EE", "", ""},
		{200, quotes + "&details=true&format=geojson", "", ""},
		{400, quotes + "&limit=0", "", ""},
		{200, clusters, "", ""},
		{200, clusters + "&zoom=5&format=geojson", "", ""},
		{200, "/v1/delivery/cheapest", `{"bbox":[20,55,30,60],"from_lon":24.7,"weight_kg":1,"items":[{"id":1,"from_lat":59.4},{"id":"2","from_lat":0,"size_cm":"1x1x1"}]}`, ""},
		{413, "/v1/delivery/cheapest", strings.Repeat(" ", 256<<10+1), ""},
		{200, point + "903", "", ""},
		{200, point + "903" + parcel, "", ""},
		{404, point + "1", "", ""},
		{200, point + "950/explain" + parcel, "", support},
		{200, point + "904/explain?from_lat=59.4&from_lon=24.7&weight_kg=30&type=shop", "", support},
		{401, point + "950/explain" + parcel, "", ""},
		{403, point + "950/explain" + parcel, "", "another-secret-0123"},
	} {
		method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[c.body == ""]
		api.try(method+" "+c.path, c.body, c.status, "Authorization: Bearer "+c.token)
	}
	api.expectAllTried()
}

func TestABadBookNeverReplacesAGoodOne(t *testing.T) {
	b := serveExample(t)
	good := testenv.Get(t, b.URL+quotes).Expect(t, 200).Body

	b.edit(t, "rates.csv", "4.90", `"4,900"`)
	b.reload(t, "?force=true").Expect(t, 422, "rates.csv line 7", "ambiguous")
	testenv.Get(t, b.AdminURL+"/metrics").Expect(t, 200, `evenkeel_reload_failed{cause="delivery"} 1`, `evenkeel_delivery_book_rows{table="points"} 5`)
	testenv.Get(t, b.URL+quotes).Expect(t, 200, good)

	b.edit(t, "rates.csv", `"4,900"`, "4.90")
	b.edit(t, "points.csv", `kite,950,58.25,22.49,Island,Ferry locker,"3 Ferry Street, Island",locker,EE,no,20,60,36,36,00-24`, "")
	b.reload(t, "").Expect(t, 422, "points from 5 to 4", "force=true")
	testenv.Get(t, b.URL+quotes).Expect(t, 200, good)

	b.reload(t, "?force=true").Expect(t, 200, `"points":4`)
	if got := testenv.Get(t, b.URL+quotes).Expect(t, 200).Body; strings.Contains(got, `"950"`) {
		t.Errorf("the point is still served: %s", got)
	}
}

func TestReloadsUnderLoadFailNothingAndMixNothing(t *testing.T) {
	b := serveExample(t)
	var replies sync.Map
	var answered atomic.Int64
	var stop atomic.Bool
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			client := http.Client{Transport: new(http.Transport)}
			defer client.CloseIdleConnections()
			for !stop.Load() {
				reply, err := client.Get(b.URL + quotes)
				if err != nil {
					t.Error(err)
					return
				}
				body, _ := io.ReadAll(reply.Body)
				reply.Body.Close()
				replies.Store(string(body), true)
				answered.Add(1)
			}
		})
	}

	// Each book differs from the last in its points and in its prices.
	whole := map[string]bool{}
	for i := range 5 {
		whole[testenv.Get(t, b.URL+quotes).Expect(t, 200).Body] = true
		goal := answered.Load() + 20
		testenv.Eventually(t, "replies", func() bool { return answered.Load() > goal })
		if i < 4 {
			b.edit(t, "points.csv", "\nkite,", "\nkite,0")
			b.edit(t, "fees.csv", "0.2"+fmt.Sprint(i), "0.2"+fmt.Sprint(i+1))
			b.reload(t, "").Expect(t, 200)
		}
	}
	stop.Store(true)
	clients.Wait()

	seen := 0
	for body := range replies.Range {
		if seen++; !whole[body.(string)] {
			t.Errorf("no book gives %s", body)
		}
	}
	if seen != 5 {
		t.Errorf("the clients saw %d books of 5", seen)
	}
}

func TestTheTapeSuitsItsBook(t *testing.T) {
	dir := t.TempDir()
	if out, err := exec.Command(testenv.Binary(t), "delivery", "generate", dir, "--scale", "small").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	tape, _ := os.ReadFile(filepath.Join(dir, "tape.txt"))
	paths, distinct := strings.Fields(string(tape)), map[string]bool{}
	s, points := testenv.Serve(t, fmt.Sprintf("delivery: {tariffs: %q}\n", dir)), 0
	for i, path := range paths {
		if distinct[path] = true; i%150 == 0 {
			var reply struct{ Quotes []struct{} }
			if err := json.Unmarshal([]byte(testenv.Get(t, s.URL+path).Expect(t, 200).Body), &reply); err != nil {
				t.Fatal(err)
			}
			points += len(reply.Quotes)
		}
	}
	if mean := points / 1000; len(paths) != 150_000 || len(distinct) != len(paths) || mean < 65 || mean > 85 {
		t.Errorf("%d paths, %d distinct, with a mean of %d points", len(paths), len(distinct), mean)
	}
}
