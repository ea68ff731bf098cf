package graphql

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/gateway/auth"
)

const shopSchema = `
type Query {
  listing(id: ID!): Listing @http(route: "shop", path: "/listings/{args.id}")
  search(text: String, tags: [String!]): [Listing] @http(route: "shop", path: "/search?q={args.text}", query: {tag: "{args.tags}"}, pick: "page.items")
  me: User @http(route: "shop", path: "/me", query: {id: "{identity.sub}"}, headers: ["X-Language: {header.accept-language}"])
  echo(text: String!): String @http(route: "shop", path: "/echo", headers: "X-Text: {args.text}", body: {say: "{{{args.text}}}", who: "{identity.sub|client.address}"})
}
type Mutation {
  add(input: Draft!): Listing @http(route: "shop", path: "/listings", body: "{args.input}")
  rename(id: ID!, title: String): Listing! @http(route: "shop", method: "patch", path: "/listings/{args.id}", body: {title: "{args.title}"})
  remove(id: ID!): Boolean @http(route: "shop", method: DELETE, path: "/listings/{args.id}")
}
input Draft { title: String! tags: [ID!] price: Int = 1 }
type Listing {
  id: ID!
  title: String!
  town: String @from(path: "place.town")
  margin: Int @requires(scope: "staff")
  owner: User @http(route: "shop", path: "/users/{parent.seller_id}")
  seller: User @http(route: "shop", path: "/users?ids={batch}", batch: {key: "{parent.seller_id}", match: "id", max: 3})
  watchers: [User!] @http(route: "shop", path: "/users?ids={batch}", batch: {key: "{parent.watcher_ids}", match: "id", max: 3})
  delivery(kg: Int): Int @http(route: "shop", path: "/delivery", body: {items: "{batch}"}, batch: {key: "{parent.id}", item: {id: "{parent.id}", kg: "{args.kg}"}})
}
type User {
  name: String!
  reviews: [Review!]! @http(route: "shop", path: "/reviews", query: {of: "{batch}"}, pick: "rows", batch: {key: "{parent.id}", match: "about.id"})
}
type Review { stars: Int }`

func shopRig(t testing.TB) *rig {
	return newRig(t, shopSchema, map[string]string{
		"GET /listings/1": `{"id":1,"title":"Bike \u00e9","seller_id":7,"watcher_ids":[8,null,9,7],"place":{"town":"Tartu"},"margin":5}`,
		"GET /listings/2": `slow {"id":"2","title":"Sofa","seller_id":"8"}`,
		"GET /listings/3": `500 {"error":"db at 10.0.0.5 is down"}`,
		"GET /listings/4": `<html>10.0.0.5`,
		"GET /listings/5": `{"id":5,"title":null}`,
		"GET /search":     `{"page":{"items":[{"id":1,"seller_id":7},{"id":2,"seller_id":8},{"id":3,"seller_id":7},{"id":4},{"id":5,"seller_id":9}]}}`,

		"GET /users/7":           `{"id":7,"name":"Seven"}`,
		"GET /users/8":           `slow {"id":8,"name":"Eight"}`,
		"GET /users?ids=7,8":     `[{"id":"8","name":"Eight"},{"id":7,"name":"Seven"}]`,
		"GET /users?ids=7,8,9":   `[{"id":"8","name":"Eight"},{"id":7,"name":"Seven"},{"id":1,"name":"One"},5]`,
		"GET /users?ids=7":       `{"error":"not a list"}`,
		"GET /reviews?of=7&of=8": `{"rows":[{"about":{"id":7},"stars":5},{"about":{"id":7},"stars":4}]}`,
		"POST /listings " + `{"title":"Lamp","tags":["5"],"price":1}`: `slow {"id":9,"seller_id":7}`,
		"DELETE /listings/9": ``,

		`POST /delivery {"items":[{"id":1,"kg":1}]}`: `{"1":100}`,
		`POST /delivery {"items":[{"id":1,"kg":2}]}`: `{"1":200}`,
	})
}

func TestFieldsComeFromTheirBackEnds(t *testing.T) {
	r := shopRig(t)
	r.expect(`{"listing":{"__typename":"Listing","id":"1","name":"Bike \u00e9","town":"Tartu","owner":{"name":"Seven"}},"again":{"id":"1"},"none":null}`,
		`{ listing(id: 1) { __typename id name: title town owner { name } } again: listing(id: "1") { id } none: listing(id: 6) { id } }`)
	r.expectCalls("GET /listings/1", "GET /listings/6", "GET /users/7")
}

func TestAFailedBackEndNullsOnlyItsField(t *testing.T) {
	r := shopRig(t)
	const query = `{ a: listing(id: 3) { id } b: listing(id: 4) { id } c: listing(id: 5) { id title } d: listing(id: 1) { id seller { name } } }`
	r.expect(`{"a":null,"b":null,"c":null,"d":{"id":"1","seller":null}} ["a"]BACKEND_FAILED ["b"]BACKEND_REPLY_INVALID `+
		`["c","title"]BACKEND_REPLY_INVALID ["d","seller"]BACKEND_REPLY_INVALID`, query)
	if body := r.ask(query).Expect(t, 200, `"locations":[{"line":1,"column":3}]`, `"status":500`).Body; strings.Contains(body, "10.0.0.5") {
		t.Errorf("a back end's error reaches the client: %s", body)
	}
}

func TestAListCostsOneCallForEachField(t *testing.T) {
	r := shopRig(t)
	const seven = `{"seller":{"name":"Seven","reviews":[{"stars":5},{"stars":4}]}}`
	r.expect(`{"search":[`+seven+`,{"seller":{"name":"Eight","reviews":[]}},`+seven+`,{"seller":null},{"seller":null}]}`,
		`{ search { seller { name reviews { stars } } } }`)
	r.expectCalls("GET /reviews?of=7&of=8", "GET /search", "GET /users?ids=7,8,9")

	r.expect(`{"listing":{"seller":{"name":"Seven"},"watchers":[{"name":"Eight"},{"name":"Seven"}],"light":100,"heavy":200,"same":100}}`,
		`{ listing(id: 1) { seller { name } watchers { name } light: delivery(kg: 1) heavy: delivery(kg: 2) same: delivery(kg: 1) } }`)
	r.expectCalls("GET /listings/1", "GET /users?ids=7,8,9", `POST /delivery {"items":[{"id":1,"kg":1}]}`, `POST /delivery {"items":[{"id":1,"kg":2}]}`)

	r.replies["GET /search"] = `{"page":{"items":[{"seller_id":1},{"seller_id":2},{"seller_id":3},{"seller_id":"4,5"}]}}`
	r.ask(`{ search { seller { name } } }`)
	r.expectCalls("GET /search", "GET /users?ids=1,2,3", "GET /users?ids=4%2C5")
}

func TestCallsGoSideBySideAndABatchWaitsForItsKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := shopRig(t), time.Now()
		r.replies["GET /listings/6"] = `slow {"id":6}`
		r.expect(`{"a":{"seller":{"name":"Seven"}},"b":{"seller":{"name":"Eight"}},"c":{"id":"6"}}`,
			`{ a: listing(id: 1) { seller { name } } b: listing(id: 2) { seller { name } } c: listing(id: 6) { id } }`)
		r.expectCalls("GET /listings/1", "GET /listings/2", "GET /listings/6", "GET /users?ids=7,8")
		if time.Since(start) != time.Second {
			t.Errorf("it took %v", time.Since(start))
		}

		r.Timeout = time.Second / 2
		r.expect(`{"a":{"id":"1"},"b":null} ["b"]TIMEOUT`, `{ a: listing(id: 1) { id } b: listing(id: 2) { id } }`)
	})
}

func TestMutationsRunInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := shopRig(t)
		r.expect(`{"add":{"owner":{"name":"Seven"}},"a":true,"b":true}`,
			`mutation($d: Draft!) { add(input: $d) { owner { name } } a: remove(id: 9) b: remove(id: 9) }`, `{"d":{"tags":5,"title":"Lamp"}}`)
		if got := fmt.Sprint(r.calls); got != `[POST /listings {"title":"Lamp","tags":["5"],"price":1} GET /users/7 DELETE /listings/9 DELETE /listings/9]` {
			t.Errorf("the calls were %s", got)
		}
		r.calls = nil

		for variables, body := range map[string]string{`{}`: `{}`, `{"t":null}`: `{"title":null}`} {
			r.expect(`null ["rename"]BACKEND_FAILED`, `mutation($t: String) { rename(id: 1, title: $t) { id } remove(id: 9) }`, variables)
			r.expectCalls("PATCH /listings/1 " + body)
		}
	})
}

func TestAnArgumentStaysAValue(t *testing.T) {
	r := shopRig(t)
	const byID = `query($id: ID!) { listing(id: $id) { id } }`
	for id, path := range map[string]string{
		`a/b?c=d#e`: "a%2Fb%3Fc%3Dd%23e", `@other.example:80`: "%40other.example%3A80", `a b\r\n;%`: "a%20b%0D%0A%3B%25", `{args.id}`: "%7Bargs.id%7D",
	} {
		r.expect(`{"listing":null}`, byID, `{"id":"`+id+`"}`)
		r.expectCalls("GET /listings/" + path)
	}
	for _, id := range []string{"", ".", "..", "../admin", `..\\admin`, "%2e%2e/admin", "..;/admin"} {
		r.expect(`{"listing":null} ["listing"]BAD_USER_INPUT`, byID, `{"id":"`+id+`"}`)
	}
	r.expect(`{"echo":null} ["echo"]BAD_USER_INPUT`, `{ echo(text: "a\r\nX-Admin: 1") }`)
	r.expectCalls()

	r.ask(`{ search(text: "a&admin=1", tags: ["b c", "d=e"]) { id } echo(text: "\",\"who\":\"") }`)
	r.expectCalls("GET /search?q=a%26admin%3D1&tag=b%20c&tag=d%3De", `POST /echo {"say":"{\",\"who\":\"}","who":"192.0.2.1"} X-Text:","who":"`)
}

func TestIdentityAndScopes(t *testing.T) {
	r := shopRig(t)
	const query = `{ me { name } listing(id: 1) { margin } }`
	r.expect(`{"me":null,"listing":{"margin":null}} ["me"]UNAUTHENTICATED ["listing","margin"]UNAUTHENTICATED`, query)
	r.expectCalls("GET /listings/1")

	r.client.Identity = &auth.Identity{Subject: "7"}
	r.client.Header.Add("Accept-Language", "et")
	r.client.Header.Add("Cookie", "secret")
	r.expect(`{"me":null,"listing":{"margin":null}} ["listing","margin"]FORBIDDEN`, query)
	r.expectCalls("GET /listings/1", "GET /me?id=7 X-Language:et")

	r.client.Identity.Scopes = []string{"staff"}
	r.expect(`{"me":null,"listing":{"margin":5}}`, query)
}

func TestExplain(t *testing.T) {
	const query = `query($id: ID!, $all: Boolean!) { listing(id: $id) { title } search(tags: "a b") @include(if: $all) { seller { reviews { stars } } } }`
	for variables, want := range map[string]string{
		``: `[{1 listing shop GET /listings/{args.id}  0} {1 search shop GET /search?q={args.text}&tag={args.tags}  0} ` +
			`{2 search.seller shop GET /users?ids={batch} search 3} {3 search.seller.reviews shop GET /reviews?of={batch} search 100}]`,
		`{"id":7,"all":false}`: `[{1 listing shop GET /listings/7  0}]`,
	} {
		if steps, err := shopRig(t).Explain(query, "", variables); err != nil || fmt.Sprint(steps) != want {
			t.Errorf("got %v, %v\nwant %s", steps, err, want)
		}
	}
}

// Whichever call is made on the run's own goroutine, a slow one holds up no other's next step.
func TestASlowCallHoldsUpNoOther(t *testing.T) {
	const slowLeaf, slowAfterQuick = `a: listing(id: 2) { id }`, `b: listing(id: 6) { owner { name } }`
	for _, query := range []string{slowLeaf + slowAfterQuick, slowAfterQuick + slowLeaf, `c: listing(id: 7) { owner { name } }` + slowAfterQuick} {
		synctest.Test(t, func(t *testing.T) {
			r, began := shopRig(t), time.Now()
			r.replies["GET /listings/6"], r.replies["GET /listings/7"] = `{"seller_id":8}`, `slow {"seller_id":7}`
			r.post(`{"query":"{`+query+`}"}`).Expect(t, 200, "Eight")
			if took := time.Since(began); took != time.Second {
				t.Errorf("%s took %v", query, took)
			}
		})
	}
}

func TestEscapingHasAPlainTwin(t *testing.T) {
	for c := range 256 {
		text := "a" + string([]byte{byte(c)})
		if got, want := escapeInURL(text), strings.ReplaceAll(url.QueryEscape(text), "+", "%20"); got != want {
			t.Errorf("%q is escaped as %q, want %q", text, got, want)
		}
	}
}
