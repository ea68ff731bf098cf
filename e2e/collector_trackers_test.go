//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// expectNamed waits for just these events, each of whose names was sent with " ü" after it.
func (r *replica) expectNamed(want ...string) map[string]collected {
	r.t.Helper()
	var events []collected
	testenv.Eventually(r.t, fmt.Sprint(len(want), " events"), func() bool {
		return r.metric(`events_total{source="events"}`)+r.metric(`events_total{source="snowplow"}`)+r.metric(`events_total{source="segment"}`) >= float64(len(want))
	})
	events = jsonLinesOf[collected](r.t, r.events(0, "export"))
	byName, got := map[string]collected{}, []string{}
	for _, e := range events {
		name, whole := strings.CutSuffix(e.Data.Event+e.Data.Page, " ü")
		if byName[name], got = e, append(got, name); !whole || e.WriteKey != "shop" {
			r.t.Errorf("got %+v", e)
		}
		if tracker, _, _ := strings.Cut(name, " "); slices.Contains([]string{"snowplow", "segment", "rudder"}, tracker) && e.EventID == "" {
			r.t.Errorf("%s has no event_id", name)
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		r.t.Errorf("got %q, want %q", got, want)
	}
	return byName
}

func TestPythonTrackers(t *testing.T) {
	r := serveCollector(t, "write_keys: [shop]")
	testenv.Python(t, "testdata/trackers/track.py", r.URL)
	r.expectNamed("snowplow python post 0", "snowplow python post 1", "snowplow python get 0", "snowplow python get 1",
		"segment python gzip=False", "segment python gzip=True", "rudder python gzip=False", "rudder python gzip=True")
	if refused := r.metric(`http_requests_total{code="401",method="POST",route="/v1/batch"}`); refused != 2 {
		t.Errorf("two clients with a bad key were refused %v times", refused)
	}
}

func TestNodeTrackers(t *testing.T) {
	r := serveCollector(t, "write_keys: [shop]")
	testenv.Node(t, "testdata/trackers/track.cjs", r.URL)
	r.expectNamed("snowplow node post", "snowplow node get", "segment node", "rudder node")
}

func TestBrowserTrackers(t *testing.T) {
	pages := http.NewServeMux()
	pages.Handle("/modules/", http.StripPrefix("/modules/", http.FileServer(http.Dir(testenv.NodeModules(t)))))
	site := httptest.NewServer(pages)
	defer site.Close()
	r := serveCollector(t, fmt.Sprintf("write_keys: [shop], origins: [%q]", site.URL))
	pages.HandleFunc("/{$}", func(w http.ResponseWriter, req *http.Request) {
		// Whatever its defaults, no tracker can call anyone else.
		w.Header().Set("Content-Security-Policy", "default-src 'self' 'unsafe-inline' 'unsafe-eval' "+r.URL)
		http.ServeFile(w, req, "testdata/trackers/page.html")
	})

	browser := testenv.Chromium(t)
	for i, script := range []string{"plain().then(snowplow).then(segment).then(() => rudder(true))", "rudder(false)"} {
		// RudderStack's client loads once in a page.
		if err := chromedp.Do(browser, chromedp.Navigate(fmt.Sprintf("%s/?%d#%s", site.URL, i, r.URL))); err != nil {
			t.Fatal(err)
		}
		if _, err := chromedp.Run(browser, chromedp.Evaluate[bool]("Promise.resolve("+script+").then(() => true)", chromedp.EvalAwaitPromise)); err != nil {
			t.Fatal(err)
		}
		r.awaitMetric(`events_total{source="segment"}`, float64(3+i))
	}

	got := r.expectNamed("beacon form data", "beacon text", "beacon form", "beacon json", "image", "fetch gzip",
		"snowplow browser post", "snowplow browser get", "snowplow browser anonymous",
		"segment browser standard", "segment browser batching", "rudder browser beacon=true", "rudder browser beacon=false")
	post, get, anonymous := got["snowplow browser post"], got["snowplow browser get"], got["snowplow browser anonymous"]
	if post.NetworkUserID == "" || get.NetworkUserID != post.NetworkUserID || anonymous.NetworkUserID != "" || anonymous.IP != "" {
		t.Errorf("got %+v, %+v and %+v", post, get, anonymous)
	}
}
