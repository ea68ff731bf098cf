package access

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/evenkeel-go/evenkeel/internal/config"
)

func TestAdmit(t *testing.T) {
	var guard Guard
	if _, problem := guard.Admit([]byte("Bearer a"), AdminScope); problem != errBadToken {
		t.Errorf("the zero Guard: got %v", problem)
	}
	guard.Set(Tokens{
		{"shop", config.NewSecret("shop-secret"), []Scope{"phones:reveal"}},
		{"ops", config.NewSecret("ops-secret"), []Scope{AdminScope}},
	}, CORS{})

	for header, want := range map[string]*Problem{
		"Bearer shop-secret":  nil,
		"bearer  shop-secret": nil,
		"":                    errNoToken,
		"Bearer ":             errNoToken,
		"shop-secret":         errNoToken,
		"Basic shop-secret":   errNoToken,
		"Bearer shop-secre":   errBadToken,
		"Bearer SHOP-SECRET":  errBadToken,
		"Bearer ops-secret":   {Status: 403, Detail: `token "ops" lacks the scope "phones:reveal"`},
	} {
		token, problem := guard.Admit([]byte(header), "phones:reveal")
		if diff := cmp.Diff(want, problem); diff != "" || (token == nil) == (problem == nil) {
			t.Errorf("%q: %s", header, diff)
		}
	}
}

func TestTokenFaults(t *testing.T) {
	for yaml, want := range map[string]string{
		"[{name: a, secret: 1}, {name: a, secret: 01}]": "<nil>",
		"[{secret: s}]":                                "line 1: a token needs a name",
		"[{name: a, secret: }]":                        `line 1: the secret of "a" is empty`,
		`[{name: a, secret: "s\n"}]`:                   `line 1: the secret of "a" has a line break, or a space at one end, which a header cannot carry`,
		"[{name: a, secret: s}, {name: b, secret: s}]": `"a" and "b" have the same secret; give each its own`,
		"[{name: a, secret: s, scopes: [Admin]}]":      `line 1: scopes: unknown scope "Admin"; did you mean "admin"?`,
	} {
		if got := fmt.Sprint(config.Decode([]byte(yaml), new(Tokens))); got != want {
			t.Errorf("%s:\n got %s\nwant %s", yaml, got, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	got := Tokens{
		{"fine", config.NewSecret("0123456789abcdef"), []Scope{AdminScope}},
		{"weak", config.NewSecret("0123456789abcde"), nil},
	}.Warnings()
	want := []string{
		`the secret of token "weak" is under 16 characters, and could be guessed`,
		`token "weak" has no scopes, so it opens nothing`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

var origins = map[string]Origin{
	"*":                         "*",
	"HTTPS://Shop.Example:443/": "https://shop.example",
	"http://[::1]:8080":         "http://[::1]:8080",
	"capacitor://localhost":     "capacitor://localhost",
	"shop.example":              "",
	"null":                      "",
	"https://shop.example/map":  "",
	"https://me@shop.example":   "",
	"https://*.shop.example":    "",
	"https://münchen.example":   "",
}

func TestOrigin(t *testing.T) {
	for text, want := range origins {
		var got Origin
		if err := got.UnmarshalText([]byte(text)); got != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func FuzzOrigin(f *testing.F) {
	for text := range origins {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var once, twice Origin
		if once.UnmarshalText([]byte(text)) != nil {
			return
		}
		if err := twice.UnmarshalText([]byte(once)); twice != once {
			t.Errorf("%q became %q, and then %q, %v", text, once, twice, err)
		}
	})
}

func TestProblemReply(t *testing.T) {
	problem := BadField("limit", "must be at most %d", 5000)
	problem.RetryAfter = 1500 * time.Millisecond
	w := httptest.NewRecorder()
	problem.Write(w)

	const want = `{"type":"about:blank","title":"Bad Request","status":400,"detail":"limit must be at most 5000","field":"limit"}` + "\n"
	if w.Code != 400 || w.Body.String() != want {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
	if diff := cmp.Diff(http.Header{"Content-Type": {"application/problem+json"}, "Retry-After": {"2"}}, w.Header()); diff != "" {
		t.Error(diff)
	}
}
