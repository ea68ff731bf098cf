//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

// markup would make an element, if any page took it for more than text.
const markup = `<img src=x id=made>`

// A console is a tab on a server's admin listener, as wide as a phone.
type console struct {
	*testenv.Tab
	t *testing.T
}

func openConsole(t *testing.T, adminURL string) console {
	c := console{testenv.OpenTab(t, adminURL), t}
	c.Do(chromedp.EmulateViewport(360, 800))
	return c
}

// visit opens a page, and is [console.shows] there.
func (c console) visit(page string, texts ...string) {
	c.t.Helper()
	c.Eval(fmt.Sprintf("(document.querySelector('main').replaceChildren(), location.hash = %q, dispatchEvent(new Event('hashchange')))", "/"+page))
	c.shows(texts...)
}

// shows waits for each text, and then checks that the page fits, names every control, and has kept text as text.
func (c console) shows(texts ...string) {
	c.t.Helper()
	for _, text := range texts {
		c.Await("main", text)
	}
	c.ExpectToFit()
	const wrong = `[...document.querySelectorAll("#made, input, select, textarea, button, a")]
		.filter(e => e.id == "made" || !(e.labels?.length || e.textContent || e.ariaLabel)).map(e => e.outerHTML)`
	if elements := c.Eval(wrong); elements != "" {
		c.t.Errorf("these are markup, or have no name: %s", elements)
	}
}

func (c console) count(selector string) string {
	return c.Eval(fmt.Sprintf("document.querySelectorAll(%q).length", selector))
}

func (c console) retype(selector, keys string) {
	c.t.Helper()
	c.Press(selector, "")
	c.Eval(fmt.Sprintf("document.querySelector(%q).select()", selector))
	c.Press(selector, keys)
}

func TestConsoleWithNothingInItAndThenNoServer(t *testing.T) {
	server := testenv.Serve(t, phonesConfig(t)+testenv.AnyService(t)+"collector: {}\nflight: {}\n"+
		`gateway: {listen: "127.0.0.1:0", routes: [{path: /, to: ["`+closedURL()+`"]}]}`)
	c := openConsole(t, server.AdminURL)
	c.shows("Goroutines", "collector")
	c.visit("delivery", "1 of 1 point in view")
	c.visit("phones", "The pool is empty", "The anonymous pool")
	c.visit("phones/seller?user=1", "This seller has no lease")
	c.visit("phones/audit", "No number was asked for")
	c.visit("phones/calls", "There was no call")
	c.visit("events", "There is no sink", "No event has arrived")
	c.visit("gateway", "no request on a cached route")
	c.visit("recordings", "Nothing has been saved yet")
	if text := c.Eval("document.body.innerText"); strings.Contains(text, "NaN") || strings.Contains(text, "undefined") {
		t.Error(text)
	}

	c.visit("overview", "Goroutines")
	server.Signal(t, syscall.SIGKILL)
	c.shows("The server does not answer", "Goroutines")
	c.visit("events", "The server does not answer", "Trying again")
}

// closedURL is of a server that has just stopped.
func closedURL() string {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	return server.URL
}

func TestConsoleSaysHowToTurnAServiceOn(t *testing.T) {
	c := openConsole(t, testenv.Serve(t, testenv.AnyService(t)).AdminURL)
	for page, section := range map[string]string{"phones": "phones: {key_file", "events": "collector: {}", "gateway": "gateway: {routes", "recordings": "flight: {}"} {
		c.visit(page, "This is off", section)
	}
	c.visit("no/such/page", "Goroutines")
	c.Press(`nav a[href="#/api"]`, "\r")
	c.shows("/v1/delivery/quotes")
	if focused := c.Eval("document.activeElement.tagName"); focused != "MAIN" {
		t.Errorf("after a link, the focus is on %s", focused)
	}
}

func TestConsoleAsksForATokenOffLoopback(t *testing.T) {
	server := testenv.Serve(t, testenv.AnyService(t)+`listen: 127.0.0.1:0
admin: {listen: ":0"}
tokens: [{name: operator, secret: operator-secret-0123, scopes: [admin]}, {name: support, secret: support-secret-0123, scopes: ["delivery:manage"]}]`)
	address, _ := url.Parse(server.AdminURL)
	c := openConsole(t, "http://127.0.0.1:"+address.Port()+"/#/delivery")
	c.shows("Sign in")
	c.Press("input", "support-secret-0123\r")
	c.Await("[role=alert]", "admin")
	c.Press("input", "operator-secret-0123\r")
	c.shows("1 of 1 point in view")
	c.Press("#about button", "\r")
	c.shows("Sign in")
	if kept := c.Eval("sessionStorage.length + localStorage.length + document.cookie"); kept != "0" {
		t.Errorf("after signing out, it keeps %s", kept)
	}
}

func TestAnotherSiteCanNeitherReadNorDriveTheConsole(t *testing.T) {
	server := testenv.Serve(t, testenv.AnyService(t)+"flight: {}\n")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><p>elsewhere") }))
	defer site.Close()
	browser := testenv.Chromium(t)
	if err := chromedp.Do(browser, chromedp.Navigate(site.URL)); err != nil {
		t.Fatal(err)
	}
	attempts := fmt.Sprintf(`Promise.allSettled([fetch("%[1]s/console/api/session"), fetch("%[1]s/debug/flight", {method: "POST", mode: "no-cors"})])
		.then(all => all.map(one => one.status).join())`, server.AdminURL)
	if got, err := chromedp.Run(browser, chromedp.Evaluate[string](attempts, chromedp.EvalAwaitPromise)); got != "rejected,fulfilled" {
		t.Errorf("the read and the write were %s: %v", got, err)
	}
	testenv.Get(t, server.AdminURL+"/debug/flight").Expect(t, 200, `"recordings":[]`)
	if policy := testenv.Get(t, server.AdminURL).Header.Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") {
		t.Errorf("the policy is %s", policy)
	}
}

func TestConsoleOverviewAndGateway(t *testing.T) {
	backEnd := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/failing" {
			w.WriteHeader(http.StatusInternalServerError)
		}
		fmt.Fprintf(w, `{"title":%q}`, markup)
	}))
	defer backEnd.Close()
	schema := testenv.Folder(t, map[string]string{"shop.graphql": "type Query { item: Item @http(route: \"shop\", path: \"/item\") }\ntype Item { title: String }"})
	routes := fmt.Sprintf("{path: /graphql, name: graphql, graphql: %q}, {path: /, name: shop, to: [%[2]q], cache: 1m}, {path: /failing, name: failing, to: [%[2]q]}, {path: /gone, to: [%q], health: {path: /, interval: 100ms}}", schema, backEnd.URL, closedURL())
	for i := range 300 {
		routes += fmt.Sprintf(", {path: /r%d/%s, to: [%q]}", i, strings.Repeat("long", 30), backEnd.URL)
	}
	server := testenv.Serve(t, `gateway: {listen: "127.0.0.1:0", routes: [`+routes+"]}")
	c := openConsole(t, server.AdminURL)
	c.shows("Goroutines")
	for range 10 {
		for _, path := range []string{"/item", "/failing", "/gone"} {
			testenv.Get(t, server.GatewayURL+path)
		}
	}
	c.shows("failing", "A back end is down")
	testenv.Eventually(t, "errors to be marked", func() bool { return c.count("td .bad") != "0" })
	c.Press(`a[href$="route=shop"]`, "\r")
	c.shows("Traffic charts show only gateway shop")
	c.Await(".chart-legend", "shop")

	c.visit("gateway", "1 of 2", "90%", "9 hit", "/r299/")
	c.retype("#query", "{ item { title } }")
	c.Press("#run", "\r")
	c.Await("#result", "id=made")
	c.retype("#query", "{ nothing }")
	c.Press("#run", "\r")
	c.Await("#result", "errors")
	c.Press("#variables", "{")
	c.Press("#run", "\r")
	c.shows("The variables are not JSON")
}

func TestConsoleRecordingsAndReference(t *testing.T) {
	server := testenv.Serve(t, phonesConfig(t)+testenv.AnyService(t)+"collector: {}\nflight: {}\n")
	testenv.Do(t, "POST", server.AdminURL+"/debug/flight?note="+url.QueryEscape(markup), "").Expect(t, 201)
	c := openConsole(t, server.AdminURL)
	c.visit("recordings", markup, "trace.out")
	c.shows("What could not be examined")
	c.Press("#save", "\r")
	c.Await("[role=alert]", "ask again")
	id := c.Eval(`fetch("/debug/flight").then(r => r.json()).then(r => r.recordings.at(-1).id)`)
	testenv.Get(t, server.AdminURL+"/console/api/recordings/"+id+"/report").Expect(t, 200, "Flame graphs")
	testenv.Get(t, server.AdminURL+"/console/api/recordings/..%2F..").Expect(t, 404, "no such recording")

	c.visit("api", "/v1/phones/reveal")
	c.Eval(`document.querySelectorAll("details").forEach(d => d.open = true)`)
	c.shows("price_minor", "Needs the scope phones:manage", "from_lat")
	c.Press("input", "cheapest")
	if n := c.count(".operation:not([hidden])"); n != "1" {
		t.Errorf("%s routes match", n)
	}
}
