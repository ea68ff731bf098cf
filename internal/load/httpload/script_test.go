package httpload

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/evenkeel-go/evenkeel/internal/load/tape"
)

func scriptOf(t *testing.T, options Options) *script {
	t.Helper()
	base, err := ParseURL("http://127.0.0.1")
	if err != nil {
		t.Fatal(err)
	}
	s, err := newScript(base, &options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestJoin(t *testing.T) {
	for _, tt := range [][3]string{
		{"", "/a?b", "/a?b"}, {"/api/", "/a", "/api/a"}, {"/api", "/api/a", "/api/a"}, {"/api", "/api?a", "/api?a"},
		{"/api", "/apiary", "/api/apiary"}, {"?key=1", "/a", "/a?key=1"}, {"/?key=1", "/a?b", "/a?b&key=1"},
	} {
		if base, _ := ParseURL("http://127.0.0.1" + tt[0]); base.join(tt[1]) != tt[2] {
			t.Errorf("%q and %q make %q, want %q", tt[0], tt[1], base.join(tt[1]), tt[2])
		}
	}
}

func TestURLs(t *testing.T) {
	for text, want := range map[string]string{
		"http://ann:SECRET@[::1]:81/items/5?key=SECRET#SECRET":  "http://[::1]:81/items/5?…",
		"HTTPS://a.example/hooks/T0SECRET1234567890;sid=SECRET": "https://a.example/hooks/{id}",

		"a.example/SECRET": "", "ftp://a.example": "", "http://": "", "http://a.example:0": "", "http://a.example:/": "", "http://u:SECRET@a.example:99999": "", "http://a/\r\nSECRET": "",
	} {
		u, err := ParseURL(text)
		if (err == nil) != (want != "") || err == nil && u.redacted() != want || strings.Contains(fmt.Sprint(err), "SECRET") {
			t.Errorf("%q: got %v, %v", text, u, err)
		}
	}
}

func TestRoutes(t *testing.T) {
	var requests []tape.Request
	for i := range 200 {
		word := string([]rune{'a' + rune(i/26), 'a' + rune(i%26)})
		requests = append(requests, paths(fmt.Sprint("/v1/items/", i, "?key=SECRET"), "/sellers/"+word+"/phone", "/sellers/top", "/u/0190b5a2-7c3e-4d7a-9f00-5e1c2b3a4d5f")...)
	}
	s := scriptOf(t, Options{Tape: append(requests, tape.Request{Target: "/x", Tag: "my\x1btag"})})
	if want := []string{"GET /sellers/top", "GET /sellers/{id}/phone", "GET /u/{id}", "GET /v1/items/{id}", "my tag"}; !slices.Equal(s.routes, want) || s.routeOf(801) != 3 {
		t.Errorf("got %q, want %q", s.routes, want)
	}
	if s.distinct != 403 {
		t.Errorf("got %d distinct requests", s.distinct)
	}
	for i := range requests {
		requests[i].Tag = fmt.Sprint("tag ", i)
	}
	if s := scriptOf(t, Options{Tape: requests}); len(s.routes) != maxRoutes || s.routes[s.routeOf(799)] != "other" {
		t.Errorf("got %d routes", len(s.routes))
	}
}

func TestPlaceholders(t *testing.T) {
	const uuid = `[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}`
	for _, tt := range []struct {
		text, want string
		variants   int
	}{
		{"/{{ random 7 5 }}-{{random -1 0}}", `/[567]-(-1|0)`, 6},
		{"/{{{seq}}}", `/\{42\}`, endless},
		{"/{{uuid}}", "/" + uuid, endless},
		{"/{{name}}{{random}}{{", `/\{\{name\}\}\{\{random\}\}\{\{`, 1},
	} {
		got, variants := appendFilled(nil, tt.text, 42), scriptOf(t, Options{Tape: paths(tt.text)}).distinct
		if !regexp.MustCompile("^"+tt.want+"$").Match(got) || variants != tt.variants {
			t.Errorf("%s: got %s, one of %d", tt.text, got, variants)
		}
	}
}

// Whatever a tape lets through unescaped must be filled in.
func FuzzPlaceholders(f *testing.F) {
	f.Add("/a b/{{ random 1  9 }}{{{seq}}")
	f.Add("/{{" + strings.Repeat(" ", 100) + "seq}}")
	f.Fuzz(func(t *testing.T, text string) {
		if target, err := tape.ParseTarget(text); err == nil && bytes.ContainsAny(appendFilled(nil, target, 1), " \r\n") {
			t.Errorf("%q would break the request line", target)
		}
	})
}

func TestFinderAgreesWithContains(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, pieces := rapid.StringMatching(`[ab]{1,6}`).Draw(t, "text"), rapid.SliceOf(rapid.StringMatching(`[ab]{0,7}`)).Draw(t, "pieces")
		var f finder
		for _, piece := range pieces {
			f.search([]byte(piece), []byte(text))
		}
		if f.found != strings.Contains(strings.Join(pieces, ""), text) || len(f.tail) >= len(text) {
			t.Fatalf("got %+v", f)
		}
	})
}

func TestStatuses(t *testing.T) {
	var s Statuses
	if err := s.UnmarshalText([]byte("2XX, 404,500-502")); err != nil || !s[299] || s[300] || !s[404] || !s[502] || s[503] {
		t.Errorf("got %v, or the wrong set", err)
	}
	for _, text := range []string{"", "ok", "20", "1000", "300-200", "200,"} {
		if s.UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
