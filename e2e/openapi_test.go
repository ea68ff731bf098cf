//go:build unix

package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func init() {
	openapi3filter.RegisterBodyDecoder("application/geo+json", openapi3filter.JSONBodyDecoder)
	openapi3filter.RegisterBodyDecoder("text/xml", openapi3filter.PlainBodyDecoder)
}

// An api holds requests and replies to a server's own description of them.
type api struct {
	t       *testing.T
	url     string
	router  routers.Router
	untried map[string]bool // by method and path
}

func describedAPI(t *testing.T, url string) *api {
	doc, err := openapi3.NewLoader().LoadFromData([]byte(testenv.Get(t, url+"/openapi.json").Body))
	if err != nil {
		t.Fatal(err)
	}
	a := &api{t: t, url: url, untried: map[string]bool{}}
	if a.router, err = legacy.NewRouter(doc); err != nil { // it validates the document
		t.Fatal(err)
	}
	for path, item := range doc.Paths.Map() {
		for method := range item.Operations() {
			a.untried[method+" "+path] = true
		}
	}
	return a
}

// try sends a request such as "GET /openapi.json". Its body is JSON, unless a header says otherwise.
func (a *api) try(request, body string, status int, headers ...string) {
	a.t.Helper()
	method, path, _ := strings.Cut(request, " ")
	reply := testenv.Do(a.t, method, a.url+path, body, headers...).Expect(a.t, status)

	sent, _ := http.NewRequestWithContext(a.t.Context(), method, path, strings.NewReader(body))
	for _, header := range append([]string{"Content-Type: application/json"}, headers...) {
		name, value, _ := strings.Cut(header, ": ")
		sent.Header.Set(name, value)
	}
	route, params, err := a.router.FindRoute(sent)
	if err != nil {
		a.t.Fatal(request, err)
	}
	delete(a.untried, method+" "+route.Path)
	options := &openapi3filter.Options{IncludeResponseStatus: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
	in := &openapi3filter.RequestValidationInput{Request: sent, PathParams: params, Route: route, Options: options}
	if err := openapi3filter.ValidateRequest(a.t.Context(), in); err != nil && status < 300 {
		a.t.Errorf("the request %s: %v", request, err)
	}
	out := &openapi3filter.ResponseValidationInput{RequestValidationInput: in, Status: reply.Status, Header: reply.Header, Options: options}
	if err := openapi3filter.ValidateResponse(a.t.Context(), out.SetBodyBytes([]byte(reply.Body))); err != nil {
		a.t.Errorf("the reply to %s: %v", request, err)
	}
}

func (a *api) expectAllTried() {
	a.t.Helper()
	delete(a.untried, "GET /openapi.json")
	for operation := range a.untried {
		a.t.Errorf("%s was not tried", operation)
	}
}
