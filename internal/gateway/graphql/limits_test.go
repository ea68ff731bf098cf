package graphql

import (
	"fmt"
	"strings"
	"testing"
)

const loopSchema = `
type Query { node(filter: Filter, any: JSON): Node @http(route: "shop", path: "/node") }
scalar JSON
input Filter { not: Filter }
interface Node { id: ID next: Node }
type A implements Node {
  id: ID
  next: Node
  friends: [A] @http(route: "shop", path: "/friends")
  each: ID @http(route: "shop", path: "/each/{parent.id}")
}
type B implements Node { id: ID next: Node }
type C implements Node { id: ID next: Node }`

func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "+", fmt.Sprint(i+1)).Replace(format))
	}
	return b.String()
}

func nested(n int, open, middle string) string {
	return strings.Repeat(open, n) + middle + strings.Repeat("}", n)
}

func loopRig(t testing.TB) *rig {
	return newRig(t, loopSchema, map[string]string{
		"GET /node":    `{"__typename":"A"}`,
		"GET /friends": "[" + repeat(299, `{"id":#},`) + `{"id":299}]`,
	})
}

func TestAQueryPastALimitMakesNoCall(t *testing.T) {
	r := loopRig(t)
	for query, part := range map[string]string{
		"{ node { " + nested(19, "next {", "id") + "} }":         "over 20 fields deep",
		"{ node { " + repeat(101, "a#: id ") + "} }":             "over 100 aliases",
		"{ node { " + repeat(2000, "id ") + "} }":                "over 2000 fields",
		"{ node { id " + repeat(8000, "@a ") + "} }":             "token limit",
		nested(5000, "{a", ""):                                   "nesting depth",
		"{ node { ...F } } fragment F on Node { next { ...F } }": "within itself",
		"{ node { id } } fragment F on Node { id }":              "never used",
		"{ node { " + nested(51, "... {", "id") + "} }":          "over 50 deep",
		"{ node { id } ... @defer { __typename } }":              "Unknown directive",
		"subscription { node { id } }":                           "subscription",

		"{ node { ...F0 } }" + repeat(40, "fragment F# on Node { ...F+ ...F+ }") + "fragment F40 on Node { id }": "over 2000 fields",
	} {
		if reply := r.ask(query).Expect(t, 200, part); strings.Contains(reply.Body, `"data"`) {
			t.Errorf("%.100s has data", query)
		}
	}
	r.ask(`query($f: Filter) { node(filter: $f) { id } }`, `{"f":`+nested(64, `{"not":`, "{}")+`}`).Expect(t, 200, "over 64 deep")
	r.ask(`query($f: JSON) { node(any: [`+repeat(2000, "$f ")+`]) { id } }`, `{"f":"`+strings.Repeat("x", 500_000)+`"}`).Expect(t, 200, "over 1048576 bytes")
	r.ask(strings.Repeat(" ", maxRequestBytes)).Expect(t, 413)
	r.expectCalls()
}

func TestInterfacesDoNotMultiplyAPlan(t *testing.T) {
	loopRig(t).expect(`{"node":{"next":null}}`, "{ node { "+nested(18, "next {", "id")+"} }")
}

func TestListsThatMultiplyAreStopped(t *testing.T) {
	r := loopRig(t)
	r.expect(`null LIMIT_EXCEEDED`, `{ node { ... on A { friends { each } } } }`)
	r.expectCalls("GET /friends", "GET /node")
	r.expect(`null LIMIT_EXCEEDED`, "{ node { ... on A { "+nested(8, "friends {", "id")+"} } }")
	r.expectCalls("GET /friends", "GET /node")

	r.replies["GET /node"] = `"` + strings.Repeat("x", maxReceivedBytes) + `"`
	r.expect(`{"node":null} ["node"]LIMIT_EXCEEDED`, `{ node { id } }`)
}

func TestTheShelfKeepsWhatIsInUse(t *testing.T) {
	var s shelf
	for i := range 100 {
		s.put(hash{byte(i)}, &document{weight: shelfBytes / 10})
		if s.get(hash{0}) == nil || len(s.fresh)+len(s.old) > 10 {
			t.Fatalf("after %d, it has %d and %d", i, len(s.fresh), len(s.old))
		}
	}
}

func FuzzQuery(f *testing.F) {
	f.Add(`query($f: Filter = {not: {}}, $b: Boolean!) { node(filter: $f, any: [{a: $b}]) { ... on A @skip(if: $b) { friends { id } } } }`, `{"b":false}`)
	f.Add(`{ __schema { types { name fields(includeDeprecated: true) { type { ofType { name } } } } } __type(name: "A") { kind } }`, `null`)
	r := loopRig(f)
	f.Fuzz(func(t *testing.T, query, variables string) {
		r.t, r.calls = t, nil
		if reply := r.ask(query, variables); !strings.Contains(reply.Body, `"data"`) && !strings.Contains(reply.Body, `"errors"`) {
			t.Errorf("got %s", reply.Body)
		}
	})
}
