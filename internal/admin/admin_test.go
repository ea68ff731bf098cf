package admin

import (
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/goleak"

	"github.com/evenkeel-go/evenkeel/flight"
	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const bearer = "Authorization: Bearer ops-secret"

func start(t *testing.T, exposed bool) (url string) { return startWith(t, exposed, nil) }

func startWith(t *testing.T, exposed bool, recorder *flight.Recorder) (url string) {
	server := Server{
		Exposed: exposed,
		Guard:   new(access.Guard),
		Metrics: prometheus.DefaultGatherer,
		Log:     slog.New(slog.DiscardHandler),
		Flight:  recorder,
		Pages:   http.HandlerFunc(serveOK),
		Data:    http.HandlerFunc(serveOK),
		Unready: func() *access.Problem { return nil },
		Reload:  func(force bool) (any, *access.Problem) { return map[string]bool{"forced": force}, nil },
	}
	server.Guard.Set(access.Tokens{
		{Name: "ops", Secret: config.NewSecret("ops-secret"), Scopes: []access.Scope{access.AdminScope}},
		{Name: "shop", Secret: config.NewSecret("shop-secret")},
	}, access.CORS{})
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	served := make(chan error)
	go func() { served <- server.Serve(t.Context(), ln) }()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return "http://" + ln.Addr().String()
}

func TestRoutes(t *testing.T) {
	url := start(t, false)
	testenv.Get(t, url+"/healthz").Expect(t, 200, "ok")
	testenv.Get(t, url+"/metrics").Expect(t, 200, "go_goroutines")
	testenv.Get(t, url+"/debug/pprof/goroutine?debug=1").Expect(t, 200, "goroutine profile")
	testenv.Get(t, url+"/v1/delivery/quotes").Expect(t, 404, "this is the admin listener")
	testenv.Get(t, url+"/reload").Expect(t, 405, `"detail":"/reload takes only POST"`)
	testenv.Do(t, "POST", url+"/reload", "").Expect(t, 200, `{"forced":false}`)
	testenv.Do(t, "POST", url+"/reload?force=true", "").Expect(t, 200, `{"forced":true}`)
	testenv.Do(t, "POST", url+"/reload?force=please", "").Expect(t, 400, `"field":"force"`)
}

func TestExposedNeedsToken(t *testing.T) {
	url := start(t, true)
	for _, path := range []string{"/healthz", "/readyz", "/", "/console/main.js"} {
		testenv.Get(t, url+path, "Host: pod.example").Expect(t, 200)
	}
	for path, admitted := range map[string]int{"/metrics": 200, "/debug/pprof/": 200, "/debug/pprof/cmdline": 200, "/reload": 405, "/debug/flight": 404, "/console/api/session": 200, "/other": 404} {
		testenv.Get(t, url+path).Expect(t, 401)
		testenv.Get(t, url+path, "Authorization: Bearer shop-secret").Expect(t, 403)
		testenv.Get(t, url+path, bearer, "Host: pod.example").Expect(t, admitted)
	}
}

func TestLoopbackRefusesOtherSites(t *testing.T) {
	url := start(t, false)
	for headers, status := range map[string]int{
		"Host: localhost:9000":                            200,
		"Host: [::1]":                                     200,
		"Sec-Fetch-Site: none":                            200,
		"Sec-Fetch-Site: same-origin; Origin: " + url:     200,
		"Host: proxy.example; " + bearer:                  200,
		"Host: site.example":                              403,
		"Host: site.example; Origin: http://site.example": 403,
		"Origin: https://site.example":                    403,
		"Origin: http://127.0.0.1:1":                      403,
		"Origin: null":                                    403,
		"Sec-Fetch-Site: cross-site":                      403,
		"Sec-Fetch-Site: same-site":                       403,
	} {
		t.Run(headers, func(t *testing.T) {
			for _, path := range []string{"/metrics", "/", "/console/main.js", "/console/api/session"} {
				testenv.Get(t, url+path, strings.Split(headers, "; ")...).Expect(t, status)
			}
			testenv.Do(t, "POST", url+"/reload", "", strings.Split(headers, "; ")...).Expect(t, status)
		})
	}
}

func TestALinkOpensOnlyTheEmptyPage(t *testing.T) {
	url := start(t, false)
	const elsewhere, link = "Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"
	testenv.Get(t, url+"/", elsewhere, link).Expect(t, 200)
	testenv.Get(t, url+"/", elsewhere, "Sec-Fetch-Dest: iframe").Expect(t, 403)
	testenv.Get(t, url+"/", elsewhere, link, "Host: site.example").Expect(t, 403)
	testenv.Get(t, url+"/console/api/session", elsewhere, link).Expect(t, 403)
	testenv.Get(t, url+"/debug/pprof/profile", elsewhere, link).Expect(t, 403)
	testenv.Do(t, "POST", url+"/", "").Expect(t, 405)
}
