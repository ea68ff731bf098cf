//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestPromisedRoutes(t *testing.T) {
	const powerless = "a-token-that-has-no-scope"
	config := strings.Replace(phonesConfig(t), "tokens: [", "tokens: [{name: none, secret: "+powerless+"}, ", 1)
	server := testenv.Serve(t, config+testenv.AnyService(t)+"collector: {}\nflight: {}\n")
	doc, err := openapi3.NewLoader().LoadFromData([]byte(testenv.Get(t, server.URL+"/openapi.json").Body))
	if err != nil {
		t.Fatal(err)
	}

	var facts []string
	placeholder, lacked := regexp.MustCompile(`\{\w+\}`), regexp.MustCompile(`lacks the scope \\"(.*?)\\"`)
	for path, item := range doc.Paths.Map() {
		for method, operation := range item.Operations() {
			route, access := method+" "+path, "needs no token"
			reply := testenv.Do(t, method, server.URL+placeholder.ReplaceAllString(path, "1"), "", "Authorization: Bearer "+powerless)
			if scope := lacked.FindStringSubmatch(reply.Body); scope != nil {
				access = "needs the scope " + scope[1]
			}
			for _, fact := range append(factsOfOperation(operation, item.Parameters), access) {
				facts = append(facts, route+" "+fact)
			}
		}
	}
	for name, schema := range doc.Components.Schemas {
		facts = append(facts, factsOfSchema("schema "+name, &openapi3.SchemaRef{Value: schema.Value}, false)...)
	}
	for _, route := range []string{"GET /", "GET /healthz", "GET /readyz", "GET /metrics", "POST /reload", "GET /debug/pprof/", "GET /debug/flight"} {
		method, path, _ := strings.Cut(route, " ")
		if testenv.Do(t, method, server.AdminURL+path, "").Status == http.StatusOK {
			facts = append(facts, "admin "+route)
		}
	}
	testenv.Promise(t, "../api/routes.txt", facts)
}

// factsOfOperation puts all that a request must have on one line, so that to require more is a break.
func factsOfOperation(operation *openapi3.Operation, shared openapi3.Parameters) (facts []string) {
	var required []string
	for _, ref := range slices.Concat(shared, operation.Parameters) {
		if p := ref.Value; p.In != openapi3.ParameterInPath {
			facts = append(facts, factsOfSchema(p.In+" "+p.Name, p.Schema, true)...)
			if p.Required {
				required = append(required, p.Name)
			}
		}
	}
	if body := operation.RequestBody; body != nil {
		for kind, media := range body.Value.Content {
			facts = append(facts, factsOfSchema("takes "+kind+" $", media.Schema, true)...)
		}
	}
	for status, reply := range operation.Responses.Map() {
		if !strings.HasPrefix(status, "2") {
			continue
		}
		facts = append(facts, "gives "+status)
		for kind, media := range reply.Value.Content {
			facts = append(facts, factsOfSchema("gives "+status+" "+kind+" $", media.Schema, false)...)
		}
	}
	slices.Sort(required)
	return append(facts, fmt.Sprint("requires ", required))
}

// factsOfSchema leaves a reply's named schemas to be listed once, by themselves.
func factsOfSchema(at string, ref *openapi3.SchemaRef, inRequest bool) (facts []string) {
	switch {
	case ref == nil:
		return []string{at}
	case ref.Ref != "" && !inRequest:
		return []string{at + ": " + strings.TrimPrefix(ref.Ref, "#/components/schemas/")}
	}
	s := ref.Value
	others := slices.Concat(s.OneOf, s.AnyOf, s.AllOf)
	for _, other := range others {
		facts = append(facts, factsOfSchema(at, other, inRequest)...)
	}
	for name, property := range s.Properties {
		facts = append(facts, factsOfSchema(at+"."+name, property, inRequest)...)
	}
	if s.Items != nil {
		facts = append(facts, factsOfSchema(at+"[]", s.Items, inRequest)...)
	}
	for _, choice := range s.Enum {
		facts = append(facts, fmt.Sprint(at, " may be ", choice))
	}
	if inRequest && len(s.Properties) > 0 {
		facts = append(facts, fmt.Sprint(at, " requires ", slices.Sorted(slices.Values(s.Required))))
	}
	if len(facts) == 0 {
		return []string{strings.TrimSuffix(at+": "+strings.Join(s.Type.Slice(), " or "), ": ")}
	}
	return facts
}
