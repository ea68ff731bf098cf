package app

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m,
		goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.updateServerDate.func1"),
		goleak.IgnoreAnyFunction("github.com/valyala/fasthttp.(*workerPool).Start.func2"))
}

// A rig runs a process that offers two fakes.
type rig struct {
	URLs
	t           *testing.T
	books, maps *fake
	file        string
	log         testenv.Log
	reloads     chan os.Signal
	ready       chan URLs
	stop        func()
	wait        func() error
}

func newRig(t *testing.T, config string) *rig {
	r := &rig{
		t: t, books: newFake("books"), maps: newFake("maps"), file: filepath.Join(t.TempDir(), "evenkeel.yaml"),
		reloads: make(chan os.Signal, 1), ready: make(chan URLs, 1),
	}
	testenv.WriteFile(t, r.file, config)
	return r
}

func (r *rig) offerings() []offering { return []offering{r.books.offering(), r.maps.offering()} }

func (r *rig) launch() *rig {
	ctx, stop := context.WithCancel(r.t.Context())
	done := make(chan error)
	opts := Options{ConfigFile: r.file, Log: &r.log, Reloads: r.reloads, Ready: func(urls URLs) { r.ready <- urls }}
	go func() { done <- run(ctx, opts, r.offerings()) }()
	r.stop, r.wait = stop, sync.OnceValue(func() error { return <-done })
	r.t.Cleanup(func() { _ = r.wait() })
	r.Admin = r.log.Await(r.t, "loading")["admin"].(string)
	return r
}

func start(t *testing.T, config string) *rig {
	r := newRig(t, config).launch()
	r.URLs = <-r.ready
	return r
}

func (r *rig) reload(query, config string) testenv.Reply {
	testenv.WriteFile(r.t, r.file, config)
	return testenv.Do(r.t, "POST", r.Admin+"/reload"+query, "")
}

// serving returns a config that turns fakes on. Each one's token has the admin
// scope, and a secret such as "the-secret-of-books=red".
func serving(words ...string) string {
	var config strings.Builder
	config.WriteString(testenv.FreePorts + "tokens:\n")
	for _, word := range words {
		fmt.Fprintf(&config, "- {name: %s, secret: the-secret-of-%[1]s, scopes: [admin]}\n", word)
	}
	return config.String()
}

func TestReloadSwapsEverything(t *testing.T) {
	r := start(t, serving("books=red", "maps=old"))
	r.reload("", serving("books=blue", "maps=new")+"log: {level: error}").
		Expect(t, 200, `{"services":{"books":"blue","maps":"new"},"warnings":[]}`)

	testenv.Get(t, r.Services+"/maps").Expect(t, 200, "new")
	testenv.Get(t, r.Services+"/books/private", "Authorization: Bearer the-secret-of-books=blue").Expect(t, 200, "blue")
	testenv.Get(t, r.Services+"/books/private", "Authorization: Bearer the-secret-of-books=red").Expect(t, 401)
	testenv.Get(t, r.Admin+"/metrics").Expect(t, 200, "evenkeel_books_commits 2",
		`evenkeel_http_request_duration_seconds_count{method="GET",route="/books/private"} 2`)
	if strings.Contains(r.log.String(), "reloaded") {
		t.Errorf("the new log level is not in force: %s", &r.log)
	}
}

func TestRefusedReloadSwapsNothing(t *testing.T) {
	good := serving("books=blue", "maps=new")
	for _, tt := range []struct{ config, cause, reply string }{
		{serving("books=blue", "maps=faulty"), "maps",
			`"detail":"nothing was changed: maps: the word is faulty (2 faults in all)","faults":["line 1: bad","line 2: worse"]`},
		{serving("books=faulty", "maps=shrunk"), "books", `"faults":["line 1: bad","line 2: worse","maps: the word has shrunk"]`},
		{serving("books=blue", "maps=fatal"), "maps", `"detail":"nothing was changed: maps: panic: a bug"`},
		{good + "cros: {}", "config", `evenkeel.yaml line 6: unknown key \"cros\"; did you mean \"cors\"?`},
		{serving("books=blue"), "restart", "a change to whether maps is on needs a restart"},
		{good + "data_dir: elsewhere", "restart", "a change to data_dir needs a restart"},
		{strings.ReplaceAll(good, "127.0.0.1", "localhost"), "restart", `["a change to admin.listen, listen needs a restart"]`},
	} {
		t.Run(tt.cause, func(t *testing.T) {
			r := start(t, serving("books=red", "maps=old"))
			gauge := `evenkeel_reload_failed{cause="` + tt.cause + `"} `
			r.reload("", tt.config).Expect(t, 422, tt.reply)
			r.log.Await(t, "reload refused")
			testenv.Get(t, r.Admin+"/metrics").Expect(t, 200, gauge+"1")
			testenv.Get(t, r.Admin+"/readyz").Expect(t, 200)
			testenv.Get(t, r.Services+"/books/private", "Authorization: Bearer the-secret-of-books=red").Expect(t, 200, "red")

			r.reload("", good).Expect(t, 200)
			testenv.Get(t, r.Admin+"/metrics").Expect(t, 200, gauge+"0")
		})
	}
}

func TestForceReachesServices(t *testing.T) {
	r := start(t, serving("books=red"))
	r.reload("", serving("books=shrunk")).Expect(t, 422, "has shrunk")
	r.reload("?force=true", serving("books=shrunk")).Expect(t, 200, `"books":"shrunk"`)
}

func TestReloadsTakeTurns(t *testing.T) {
	r := start(t, serving("books=red"))
	testenv.WriteFile(t, r.file, serving("books=slow"))
	r.reloads <- syscall.SIGHUP
	<-r.books.entered

	var second sync.WaitGroup
	second.Go(func() { r.reload("", serving("books=blue")).Expect(t, 200) })
	testenv.Get(t, r.Services+"/books").Expect(t, 200, "red")
	close(r.books.release)
	second.Wait()
	testenv.Get(t, r.Admin+"/metrics").Expect(t, 200, "evenkeel_books_commits 3")
	testenv.Get(t, r.Services+"/books").Expect(t, 200, "blue")
}

func TestWhileLoading(t *testing.T) {
	r := newRig(t, serving("books=slow")).launch()
	<-r.books.entered
	testenv.Get(t, r.Admin+"/healthz").Expect(t, 200)
	testenv.Get(t, r.Admin+"/metrics").Expect(t, 200, "evenkeel_loaded_timestamp_seconds 0")
	testenv.Get(t, r.Admin+"/readyz").Expect(t, 503, "still loading")
	r.reload("", serving("books=blue")).Expect(t, 503, "still loading")
	r.reloads <- syscall.SIGHUP

	close(r.books.release)
	r.URLs = <-r.ready
	r.log.Await(t, "reloaded")
	testenv.Get(t, r.Admin+"/readyz").Expect(t, 200)
	testenv.Get(t, r.Services+"/books").Expect(t, 200, "blue")
}

func TestStopWhileLoading(t *testing.T) {
	r := newRig(t, serving("books=slow")).launch()
	<-r.books.entered
	r.stop()
	if err := r.wait(); err != nil || len(r.ready) > 0 {
		t.Errorf("got %v; ready %d times", err, len(r.ready))
	}
}

func TestStopWhileReloading(t *testing.T) {
	r := start(t, serving("books=red"))
	var reload sync.WaitGroup
	defer reload.Wait()
	reload.Go(func() { r.reload("", serving("books=slow")).Expect(t, 503, "stopping") })
	<-r.books.entered
	r.stop()
	if err := r.wait(); err != nil {
		t.Error(err)
	}
}

func TestFaultAtStart(t *testing.T) {
	if err := newRig(t, serving("books=faulty")).launch().wait(); !slices.Equal(Faults(err), []string{"line 1: bad", "line 2: worse"}) {
		t.Errorf("got %v", err)
	}
}

func TestDrainTimesOut(t *testing.T) {
	r := start(t, serving("books=red")+"drain: {timeout: 1ms}")
	var request sync.WaitGroup
	defer request.Wait()
	defer close(r.books.release)
	request.Go(func() { testenv.Get(t, r.Services+"/books/slow", "Connection: close") })
	<-r.books.entered
	r.stop()
	if err := r.wait(); fmt.Sprint(err) != "requests still under way after drain.timeout (1ms) were cut off" {
		t.Errorf("got %v", err)
	}
}

func TestOpenAPI(t *testing.T) {
	for want, config := range map[string]string{
		"/maps /openapi.json":        serving("maps=new"),
		"/books /maps /openapi.json": serving("books=red", "maps=new"),
	} {
		r := start(t, config)
		doc, err := openapi3.NewLoader().LoadFromData([]byte(testenv.Get(t, r.Services+"/openapi.json").Body))
		if err != nil {
			t.Fatal(err)
		}
		if err := doc.Validate(t.Context()); err != nil {
			t.Error(err)
		}
		if got := strings.Join(slices.Sorted(slices.Values(doc.Paths.InMatchingOrder())), " "); got != want {
			t.Errorf("paths %s, want %s", got, want)
		}

		var problem any
		if err := json.Unmarshal([]byte(testenv.Get(t, r.Services+"/maps/private").Expect(t, 401).Body), &problem); err != nil {
			t.Fatal(err)
		}
		if err := doc.Components.Schemas["Problem"].Value.VisitJSON(problem); err != nil {
			t.Error(err)
		}
	}
}

func TestOpenAPIRefusesNameTwice(t *testing.T) {
	books := instance{face: newFake("books"), name: "books"}
	const want = "the OpenAPI document of books: components.parameters: books is already defined"
	if _, err := mergeOpenAPI([]instance{books, books}); fmt.Sprint(err) != want {
		t.Errorf("got %v", err)
	}
}

func TestCheck(t *testing.T) {
	r := newRig(t, "admin: {listen: ':3366'}\ntokens: [{name: books=red, secret: short, scopes: [admin]}]")
	got, err := check(t.Context(), r.file, r.offerings())
	want := Report{
		Services: map[string]any{"books": "red"},
		Warnings: []string{`the secret of token "books=red" is under 16 characters, and could be guessed`},
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil || r.books.word.Load() != nil {
		t.Errorf("error %v; committed %v; %s", err, r.books.word.Load(), diff)
	}
}

func TestCheckFaults(t *testing.T) {
	for config, want := range map[string]string{
		"":                       `no service is on; add a section such as "books: {}"`,
		"listen: 127.0.0.1:3366": "listen and admin.listen are both 127.0.0.1:3366; give each its own port",
		"drain: {timeout: 0s}":   "drain.timeout: 0s would cut off every request under way; allow some time, such as 25s",
	} {
		r := newRig(t, config)
		if _, err := check(t.Context(), r.file, r.offerings()); fmt.Sprint(err) != r.file+": "+want {
			t.Errorf("%q: got %v, want %s", config, err, want)
		}
	}
}
