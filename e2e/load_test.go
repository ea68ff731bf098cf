package e2e

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/pprof"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// loadJSON is what scripts are promised.
type loadJSON struct {
	Requests    int                       `json:"requests"`
	OK          int                       `json:"ok"`
	Rate        float64                   `json:"rate"`
	Latency     map[string]float64        `json:"latency_ms"`
	Status      map[string]int            `json:"status"`
	Errors      map[string]int            `json:"errors"`
	Warnings    []map[string]string       `json:"warnings"`
	Interrupted bool                      `json:"interrupted"`
	Capacity    struct{ Rate float64 }    `json:"capacity"`
	Changes     []struct{ Figure string } `json:"changes"`
}

func (r loadJSON) warns(kind string) bool {
	return slices.ContainsFunc(r.Warnings, func(w map[string]string) bool { return w["kind"] == kind && w["message"] != "" })
}

func loadTarget(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func loadResult(t *testing.T, p *testenv.Process, status int) (r loadJSON) {
	t.Helper()
	if got := p.Wait(t); got != status {
		t.Fatalf("exit status %d, want %d", got, status)
	}
	if err := json.Unmarshal([]byte(p.Stdout.String()), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func runLoad(t *testing.T, status int, args ...string) loadJSON {
	t.Helper()
	return loadResult(t, testenv.Start(t, append([]string{"load", "--json"}, args...)...), status)
}

func TestLoadFromATape(t *testing.T) {
	t.Parallel()
	var arrived atomic.Int64
	elsewhere := loadTarget(t, func(http.ResponseWriter, *http.Request) { t.Error("a request went to the tape's host") })
	url := loadTarget(t, func(w http.ResponseWriter, r *http.Request) {
		arrived.Add(1)
		switch body, _ := io.ReadAll(r.Body); {
		case r.Header.Get("X-Key") != "SECRET, too" || r.URL.Query().Get("key") != "SECRET":
			w.WriteHeader(http.StatusUnauthorized)
		case string(body) == "an order":
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			http.Redirect(w, r, elsewhere, http.StatusFound)
		}
	})
	dir := testenv.Folder(t, map[string]string{
		"targets": fmt.Sprintf("GET %s/items/1?token=SECRET\nCookie: SECRET\n\nPOST %[1]s/orders\n@order\n", elsewhere), "order": "an order",
	})
	saved, page := filepath.Join(dir, "run.json"), filepath.Join(dir, "run.html")
	r := runLoad(t, 1, strings.Replace(url, "://", "://ann:SECRET@", 1)+"?key=SECRET", "--rate", "100", "--duration", "600ms", "-H", "X-Key: SECRET, too",
		"--tape", filepath.Join(dir, "targets"), "--slo", "errors<1%", "--save", saved, "--report", page)
	if r.Requests != 60 || arrived.Load() != 60 || r.OK != 30 || r.Status["302"] != 30 || r.Errors["status_503"] != 30 || r.Rate == 0 {
		t.Errorf("%d arrived, and got %+v", arrived.Load(), r)
	}
	if len(r.Latency) != 5 || r.Latency["p999"] == 0 || !r.warns("small-tape") || !r.warns("few-samples") {
		t.Errorf("got %+v", r)
	}
	for _, name := range []string{saved, page} {
		if text, err := os.ReadFile(name); err != nil || strings.Contains(string(text), "SECRET") || !strings.Contains(string(text), "GET /items/{id}") {
			t.Errorf("%s: %v\n%s", name, err, text)
		}
	}
	if merged := runLoad(t, 0, "merge", saved, saved); merged.Requests != 120 || merged.Latency["max"] != r.Latency["max"] {
		t.Errorf("merged to %+v", merged)
	}
	if compared := runLoad(t, 0, "compare", saved, saved, "--fail-if-worse"); len(compared.Changes) != 6 {
		t.Errorf("compared as %+v", compared)
	}
}

func TestLoadWithAPrivateCA(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto, r.Method) }))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	ca := filepath.Join(t.TempDir(), "ca.pem")
	testenv.WriteFile(t, ca, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	if r := runLoad(t, 0, server.URL, "-c", "2", "-n", "9", "--ca", ca, "--http2", "-X", "put", "--expect-body", "HTTP/2.0PUT", "--expect-status", "200"); r.OK != 9 {
		t.Errorf("got %+v", r)
	}
}

func TestLoadSearches(t *testing.T) {
	t.Parallel()
	url := loadTarget(t, func(http.ResponseWriter, *http.Request) {})
	if r := runLoad(t, 0, url, "--find-capacity", "--slo", "p99<9s", "--duration", "500ms", "--start-rate", "5", "--max-rate", "10"); r.Capacity.Rate != 10 {
		t.Errorf("got %+v", r)
	}
}

// It lasts until the target has been profiled, and Ctrl-C ends it.
func TestLoadReportAfterCtrlC(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no signal to send")
	}
	t.Parallel()
	var profiles atomic.Int64
	url := loadTarget(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/debug/pprof/profile" {
			profiles.Add(1)
			pprof.Profile(w, r)
		} else if r.URL.Path != "/" {
			pprof.Index(w, r)
		}
	})
	page := filepath.Join(t.TempDir(), "run.html")
	p := testenv.Start(t, "load", url, "--json", "--rate", "200", "--duration", "3m", "--pprof", url, "--report", page)
	testenv.Eventually(t, "two CPU profiles", func() bool { return profiles.Load() > 2 })
	p.Signal(t, os.Interrupt)
	if r := loadResult(t, p, 0); !r.Interrupted || r.OK == 0 || r.Requests >= 200*180 {
		t.Errorf("got %+v", r)
	}

	browser := testenv.Chromium(t)
	if err := chromedp.Do(browser, chromedp.EmulateViewport(360, 800), chromedp.Navigate("file://"+page)); err != nil {
		t.Fatal(err)
	}
	got, err := chromedp.Run(browser, chromedp.Evaluate[string](`[
		...[...document.querySelectorAll("figure")].filter(f => f.querySelector("path").getAttribute("d")).map(f => f.querySelector("h3").textContent),
		"fetched " + performance.getEntriesByType("resource").length,
		"fits " + (document.documentElement.scrollWidth <= innerWidth),
	].join("; ")`))
	const want = "Latency; Rate; Errors; Target's GC cycles; Target's heap; Target's CPU, of one core; Latency by percentile; fetched 0; fits true"
	if err != nil || got != want {
		t.Errorf("got %q, %v", got, err)
	}
}
