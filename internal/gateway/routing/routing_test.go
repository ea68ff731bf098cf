package routing

import (
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func tableOf(tb testing.TB, rules ...Rule[string]) *Table[string] {
	tb.Helper()
	table, err := NewTable(rules)
	if err != nil {
		tb.Fatal(err)
	}
	return table
}

func TestFind(t *testing.T) {
	shared := []string{"a"}
	table := tableOf(t,
		Rule[string]{Path: "/", Route: "root", Backends: shared},
		Rule[string]{Path: "/api", Route: "api"},
		Rule[string]{Path: "/api", Methods: []string{"POST"}, Route: "write", Guarded: true},
		Rule[string]{Path: "/api/v2/", Methods: []string{"GET"}, Route: "v2"},
		Rule[string]{Path: "/admin/", Route: "admin", Guarded: true, Backends: shared},
		Rule[string]{Path: "/account/", Route: "account", Guarded: true, Backends: []string{"b"}},
		Rule[string]{Path: "/café/", Route: "café"},
		Rule[string]{Host: "*.shop.example", Path: "/", Route: "any shop"},
		Rule[string]{Host: "m.shop.example", Path: "/m/", Route: "mobile"},
		Rule[string]{Host: "::1", Path: "/", Route: "local"},
	)
	ambiguous, climbs := ErrAmbiguous.Error(), ErrClimbs.Error()
	for request, want := range map[string]string{
		"GET a /x": "root", "GET a /api": "api", "GET a /api/x": "api", "GET a /api;v=1": "api", "GET a /apix": "root", "GET a /API/x": "root",
		"POST a /api/x": "write", "post a /api/x": "write", "HEAD a /api/v2/x": "v2", "PUT a /api/v2/x": "api", "GET a /caf%C3%A9/": "café",
		"GET M.Shop.Example.:8000 /m/": "mobile", "GET m.shop.example /api": "any shop", "GET shop.example /": "root", "GET [::1]:80 /": "local",
		"GET a /%61dmin/": "admin", "GET a /admin/a%2Fb;c": "admin", "GET a /account": "root", "GET a /a..b/.c": "root",
		"GET a /admin": ambiguous, "GET a /Admin/": ambiguous, "GET a //admin/": ambiguous, "GET a /admin;x/": ambiguous, "GET a /admin%2fx": ambiguous,
		`GET a /admin\x`: ambiguous, "GET a /;a%2Fb/admin/": ambiguous, "GET a /%2561dmin/": ambiguous, "POST a /API/x": ambiguous,
		"GET a /x/../y": climbs, "GET a /x/.": climbs, "GET a /x/%2E%2e/y": climbs, "GET a /x/..;/y": climbs, "GET a /x%2f..%5cy": climbs,
		"GET a /%252e%252e/": climbs, "GET a /x%00": climbs,
	} {
		words := strings.Fields(request)
		got, err := table.Find(words[1], words[2], words[0])
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: %q, want %q", request, got, want)
		}
	}
	if n := testing.AllocsPerRun(100, func() { _, _ = table.Find("a:80", "/api/v2/listings/7.json", "GET") }); n != 0 {
		t.Errorf("a plain path takes %v allocations", n)
	}
}

var parameters = regexp.MustCompile(`;[^/]*`)

// checkGuard reads a path as each kind of server would, by the plainest means.
func checkGuard(table *Table[string], sent string) error {
	route, err := table.Find("a", sent, "GET")
	if err != nil || route == "guarded" {
		return nil //nolint:nilerr // a refusal is safe
	}
	decode := func(p string) string {
		if decoded, err := url.PathUnescape(p); err == nil {
			return decoded
		}
		return p
	}
	cut := func(p string) string { return parameters.ReplaceAllString(p, "") }
	for _, read := range []string{sent, decode(sent), cut(sent), decode(cut(sent)), cut(decode(sent)), decode(decode(sent))} {
		for _, read := range []string{read, strings.ReplaceAll(read, `\`, "/")} {
			if strings.HasPrefix(path.Clean(strings.ToLower(read))+"/", "/a/b/") {
				return errors.New(sent + " went to " + route + ", but can be read as " + read)
			}
		}
	}
	return nil
}

func guardedTable(tb testing.TB) *Table[string] {
	to := []string{"one"}
	return tableOf(tb, Rule[string]{Path: "/", Route: "root", Backends: to}, Rule[string]{Path: "/a/", Route: "open", Backends: to},
		Rule[string]{Path: "/a/b/", Route: "guarded", Guarded: true, Backends: to})
}

func TestNoReadingSlipsPastAGuard(t *testing.T) {
	table := guardedTable(t)
	parts := strings.Fields(`/ / a b /a /b /a/ A B . .. ; ;x \ %2F %5C %2e %61 %62 %3B %252F %2562 %253B`)
	rapid.Check(t, func(t *rapid.T) {
		for _, sent := range rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 7), 200, 200).Draw(t, "paths") {
			if err := checkGuard(table, "/"+strings.Join(sent, "")); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func FuzzFind(f *testing.F) {
	table := guardedTable(f)
	for _, seed := range []string{"a/b/", "a/%2e%2e/a;x/b", `A\B`, "%61/x", `%3B\a/a/b`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, rest string) {
		sent := "/" + rest
		if err := checkGuard(table, sent); err != nil {
			t.Fatal(err)
		}
		if route, _ := table.Find("a", sent, "GET"); route == "open" {
			if stripped := Prefix("/a/").Strip(sent); stripped[0] != '/' || sent != "/a"+stripped && sent != "/%61"+stripped {
				t.Fatalf("%s is stripped to %s", sent, stripped)
			}
		}
	})
}
