package gateway

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestGraphQLCallsGoByTheirRoutes(t *testing.T) {
	var calls atomic.Int32
	backend := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `"%d %s%s"`, calls.Add(1), r.Header.Get("X-Identity-Subject"), r.Header.Get("X-Language"))
	})
	dead := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	g := newRig(t)
	testenv.WriteFile(t, filepath.Join(g.dir, "schema.graphql"), `type Query {
		cached: String @http(route: "pages", path: "/page", headers: ["X-Language: {header.X-Language}"])
		secret: String @http(route: "secrets", path: "/secret")
		page(name: ID!): String @http(route: "pages", path: "/{args.name}/edit")
		dead: String @http(route: "dead", path: "/")
	}
	type Mutation { change: String @http(route: "pages", method: PUT, path: "/page", body: {a: 1}) }`)
	g.start(`routes:
  - {path: /graphql, graphql: ./schema.graphql}
  - {name: pages, internal: true, to: [%q], cache: 1h}
  - {name: secrets, internal: true, to: [%[1]q], auth: token, scopes: ["phones:reveal"]}
  - {path: /admin/, to: [%[1]q], auth: token, scopes: ["phones:reveal"]}
  - {name: dead, internal: true, to: [%q]}`, backend, dead)
	ask := func(query string, headers ...string) testenv.Reply {
		return testenv.Do(t, http.MethodPost, g.url+"/graphql", `{"query":"`+query+`"}`, append(headers, "Content-Type: application/json")...)
	}

	for range 2 {
		ask("{ cached }", "X-Language: et").Expect(t, 200, `{"cached":"1 et"}`)
		ask("{ cached }", "X-Language: lv").Expect(t, 200, `{"cached":"2 lv"}`)
	}
	ask("{ secret }", "X-Identity-Subject: shop").Expect(t, 200, `{"secret":null}`, "UNAUTHENTICATED")
	ask("{ secret }", "Authorization: Bearer "+shopToken).Expect(t, 200, `{"secret":"3 shop"}`)
	ask(`{ page(name: \"admin\") }`).Expect(t, 200, "FORBIDDEN")
	ask(`{ page(name: \"other\") }`).Expect(t, 200, `{"page":"4 "}`)
	ask("mutation { change }").Expect(t, 200, `{"change":"5 "}`)
	ask("{ cached }", "X-Language: et").Expect(t, 200, `{"cached":"6 et"}`)
	ask("{ cached }", "X-Language: lv").Expect(t, 200, `{"cached":"7 lv"}`)
	ask("{ __typename "+strings.Repeat(" ", 200_000)+"}").Expect(t, 200, "Query")
	if reply := ask("{ dead }").Expect(t, 200, `"status":502`); strings.Contains(reply.Body, "127.0.0.1") {
		t.Errorf("a back end's address reaches the client: %s", reply.Body)
	}
	g.get("/secret").Expect(t, 404)

	if err := g.reload(`routes: [{path: /graphql, graphql: ./schema.graphql, cache: 1s}]`); err == nil || !strings.Contains(err.Error(), "belong on the routes") {
		t.Errorf("got %v", err)
	}
}
