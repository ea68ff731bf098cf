package graphql

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/testenv"
)

func TestHTTP(t *testing.T) {
	const asJSON, modern = "Content-Type: application/json", "Accept: text/html, application/graphql-response+json, application/json;q=0.9"
	r := shopRig(t)
	r.serve("GET", "/?variables=%7B%22id%22:1%7D&query="+url.QueryEscape(`query($id: ID!) { listing(id: $id) { id } }`), "").Expect(t, 200, `{"id":"1"}`)
	r.post(`{"query":"query A { a: __typename } query B { b: __typename }","operationName":"B"}`).Expect(t, 200, `{"data":{"b":"Query"}}`)
	r.post(`{"query":"query A { a: __typename } query B { b: __typename }"}`).Expect(t, 200, "operationName")
	r.calls = nil

	if reply := r.serve("GET", "/?query="+url.QueryEscape(`mutation { remove(id: 9) }`), "").Expect(t, 405); reply.Header.Get("Allow") != "POST" {
		t.Errorf("got %v", reply.Header)
	}
	r.serve("POST", "/", `{"query":"mutation { remove(id: 9) }"}`, "Content-Type: text/plain").Expect(t, 415)
	r.serve("POST", "/", `{"query":"mutation { remove(id: 9) }"}`, asJSON, "Accept: text/html").Expect(t, 406)
	r.serve("PUT", "/", "").Expect(t, 405)
	r.expectCalls()

	for _, body := range []string{``, `[]`, `{}`, `{"query":5}`, `{"query":"{__typename}","variables":[]}`} {
		r.post(body).Expect(t, 400, "BAD_REQUEST")
	}
	r.post(`{"query":"{"}`).Expect(t, 200, "GRAPHQL_PARSE_FAILED")
	if reply := r.serve("POST", "/", `{"query":"{"}`, asJSON, modern).Expect(t, 400); reply.Header.Get("Content-Type") != responseType+"; charset=utf-8" {
		t.Errorf("got %v", reply.Header)
	}
}

func TestABadVariableIsNamed(t *testing.T) {
	r := shopRig(t)
	for variables, part := range map[string]string{
		`{}`:                                    "$d is required",
		`{"d":{"title":5}}`:                     "$d.title is not a valid String",
		`{"d":{"title":"","tags":[1,null]}}`:    "$d.tags[1] cannot be null",
		`{"d":{"title":"","tags":[1.5]}}`:       "$d.tags[0] is not a valid ID",
		`{"d":{"title":"","price":2147483648}}`: "$d.price is not a valid Int",
		`{"d":{"title":"","admin":true}}`:       "no field of Draft",
	} {
		r.ask(`mutation($d: Draft!) { add(input: $d) { id } }`, variables).Expect(t, 200, part)
	}
	r.expectCalls()
}

func persisted(of, query string) string {
	return fmt.Sprintf(`{"query":%q,"extensions":{"persistedQuery":{"version":1,"sha256Hash":"%x"}}}`, query, sha256.Sum256([]byte(of)))
}

func TestAutomaticPersistedQueries(t *testing.T) {
	const query = "{ __typename }"
	r := shopRig(t)
	r.post(persisted(query, "{ other: __typename }")).Expect(t, 400, "not the SHA-256")
	r.post(persisted(query, "")).Expect(t, 200, "PersistedQueryNotFound")
	r.post(persisted(query, query)).Expect(t, 200, `"Query"`)
	r.post(persisted(query, "")).Expect(t, 200, `"Query"`)
}

func TestKnownOperations(t *testing.T) {
	files := map[string]string{
		"page.graphql": "# the page\nquery Page {\n  a: __typename\n}\n",
		"apollo.json":  `{"format":"apollo-persisted-query-manifest","operations":[{"id":"b1","name":"B","body":"query B { b: __typename }"}]}`,
		"relay.json":   `{"c1":"{ c: __typename }"}`,
	}
	r := shopRig(t)
	var err error
	if r.Endpoint, err = open(t, shopSchema, Options{Known: config.Path(testenv.Folder(t, files))}); err != nil {
		t.Fatal(err)
	}
	r.expect(`{"a":"Query"}`, `query Page{a:__typename}`)
	r.post(`{"extensions":{"persistedQuery":{"sha256Hash":"b1"}}}`).Expect(t, 200, `{"b":"Query"}`)
	r.post(`{"documentId":"c1"}`).Expect(t, 200, `{"c":"Query"}`)
	r.post(persisted("{ c: __typename }", "")).Expect(t, 200, `{"c":"Query"}`)

	const other = `query Page { b: __typename }`
	r.post(persisted(other, other)).Expect(t, 200, "PERSISTED_QUERY_NOT_IN_LIST")
	r.post(persisted(other, "")).Expect(t, 200, "PersistedQueryNotFound")
	r.expect("PERSISTED_QUERY_NOT_IN_LIST", `"`)

	files["stale.graphql"] = "{\n gone }"
	if _, err = open(t, shopSchema, Options{Known: config.Path(testenv.Folder(t, files))}); err == nil || !strings.Contains(err.Error(), "stale.graphql: line 2") {
		t.Errorf("got %v", err)
	}
}
