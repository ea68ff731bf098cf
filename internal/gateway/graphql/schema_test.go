package graphql

import (
	"strings"
	"testing"
)

func TestAFaultySchemaIsNamedByLine(t *testing.T) {
	field := func(directive string) string {
		return "type Query {\n  a(id: ID, in: In): Int " + directive + "\n}\ninput In { x: Int }"
	}
	call := func(arguments string) string { return field(`@http(route: "shop", ` + arguments + `)`) }
	for schema, part := range map[string]string{
		"type Query {\n a: }":   "Expected Name",
		"type Query {\n a: B }": "Undefined type B",

		field(``):                                "add @http",
		field(`@htp(route: "shop", path: "/")`):  "Undefined directive",
		field(`@http(route: "shop")`):            "path",
		field(`@http(route: "shpo", path: "/")`): `did you mean "shop"`,
		field(`@http(route: 5, path: "/")`):      "expected a string",

		field(`@http(route: "readonly", path: "/", method: "PUT")`): "does not take PUT",

		call(`path: "/", metod: "GET"`):                            "metod",
		call(`path: "/", method: "GOT"`):                           `did you mean "GET"`,
		call(`path: "http://other.example/"`):                      "no host",
		call(`path: "{args.id}/a"`):                                "no host",
		call(`path: "/a/../b"`):                                    "no host",
		call(`path: "/{args.ids}"`):                                `did you mean "id"`,
		call(`path: "/{args.in.y}"`):                               `unknown argument "y"`,
		call(`path: "/{id}"`):                                      "is none of",
		call(`path: "/{args.id"`):                                  "has no partner",
		call(`path: "/{parent.id}"`):                               "has no parent",
		call(`path: "/?{args.id}=1"`):                              "cannot be a placeholder",
		call(`path: "/", method: "GET", body: {}`):                 "has no body",
		call(`path: "/", headers: ["X-A"]`):                        "Name: value",
		call(`path: "/", headers: ["Host: {args.id}"]`):            "the gateway's own",
		call(`path: "/{batch}"`):                                   "go together",
		call(`path: "/{batch}", batch: {match: "id"}`):             "needs a key",
		call(`path: "/{batch}", batch: {key: "{args.id}", mx: 1}`): `did you mean "max"`,

		"interface I {\n a: Int @requires(scope: \"s\") }" + call(`path: "/"`): "put it on each type",
		"\ntype Subscription { a: Int }" + call(`path: "/"`):                   "not served",
	} {
		if _, err := open(t, schema, Options{}); err == nil || !strings.Contains(err.Error(), "schema.graphql line 2: ") || !strings.Contains(err.Error(), part) {
			t.Errorf("%s\ngives %v, want %q", schema, err, part)
		}
	}
}

func TestAValueNamesItsType(t *testing.T) {
	r := newRig(t, "\ufeff"+`
type Query { all: [Thing] @http(route: "shop", path: "/all") }
union Thing @typeFrom(path: "kind") = Car | Flat
type Car { fuel: Fuel }
type Flat @typeIs(value: "property") { rooms: Int }
enum Fuel { PETROL }`, map[string]string{"GET /all": `[{"kind":"car","fuel":"petrol"},{"kind":"property","rooms":2},{"kind":"boat"}]`})
	r.expect(`{"all":[{"fuel":"PETROL"},{"rooms":2},null]} ["all",2]BACKEND_REPLY_INVALID`, `{ all { ... on Car { fuel } ... on Flat { rooms } } }`)
}

func TestIntrospectionHidesTheBackEndsAndCanBeOff(t *testing.T) {
	r := shopRig(t)
	r.expect(`{"__schema":{"directives":[{"name":"deprecated"},{"name":"include"},{"name":"oneOf"},{"name":"skip"},{"name":"specifiedBy"}]},"__type":null}`,
		`{ __schema { directives { name } } __type(name: "_Batch") { name } }`)

	var err error
	if r.Endpoint, err = open(t, shopSchema, Options{Introspection: new(false)}); err != nil {
		t.Fatal(err)
	}
	r.expect(`GRAPHQL_VALIDATION_FAILED`, `{ __schema { types { name } } }`)
	r.expect(`{"__typename":"Query"}`, `{ __typename }`)
	if body := r.ask(`{ listin }`).Body; strings.Contains(body, "listing") {
		t.Errorf("a field is suggested: %s", body)
	}
}
