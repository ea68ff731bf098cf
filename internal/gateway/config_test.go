package gateway

import (
	"strings"
	"testing"
)

func TestFaultsSayWhatToMend(t *testing.T) {
	const to = `to: ["http://127.0.0.1:9001"]`
	route := func(settings string) string { return "routes: [{path: /, " + to + ", " + settings + "}]" }
	for settings, want := range map[string]string{
		"routes: []":                                                   "there is no route",
		"routes: [{" + to + "}]":                                       "needs a path",
		"routes: [{path: api, " + to + "}]":                            "starts with a slash",
		"routes: [{path: /a/*, " + to + "}]":                           "has no patterns",
		"routes: [{path: /a/../b, " + to + "}]":                        "cannot have",
		"routes: [{path: /}]":                                          "needs back ends",
		"routes: [{path: /, to: [localhost:9001]}]":                    "expected a URL",
		"routes: [{path: /, to: ['http://a/api']}]":                    "write http://a",
		"routes: [{path: /, to: ['http://u:pw@a']}]":                   "cannot hold a password",
		"routes: [&r {path: /, " + to + "}, *r]":                       "two routes take every method of /",
		"routes: [&r {name: a, path: /, " + to + "}, *r]":              `two routes are named "a"`,
		"cache_size: 1MiB\n" + route(""):                               "at least 8MiB",
		"tls: [{cert: a, key: b}]\n" + route(""):                       "cannot read",
		"jwt: {secret: short}\n" + route(""):                           "could be guessed",
		"jwt: {issuer: a}\n" + route(""):                               "exactly one of",
		"jwt: {public_key: gateway.yaml}\n" + route(""):                "is not PEM",
		"jwt: {jwks: 'https://a/', algorithms: [HS256]}\n" + route(""): "does not fit",
		route("auth: jwt"):                                             "there is no key",
		route("auth: jwts"):                                            `did you mean "jwt"`,
		route("auth: null"):                                            "expected token, jwt",
		route("auth: token, scopes: [phones:revel]"):                   `did you mean "phones:reveal"`,
		route("scopes: [a]"):                                           "need auth",
		route("auth: jwt, claims: [subject]"):                          "is taken",
		route("internal: true"):                                        "needs a name",
		route("host: 'shop.example:80'"):                               "no scheme or port",
		route("rate: 20"):                                              "such as 20/s",
		route("rate: 20/s, rate_by: token"):                            "needs auth",
		route("stale: 1m"):                                             "needs cache",
		route("timeout: 0s"):                                           "would fail every request",
		route("shed: of"):                                              "did you mean",
		route("health: {interval: 1s}"):                                "such as /healthz",
		route(`request_headers: {set: {A: "1\nB: 2"}}`):                "line break",
		route("request_headers: {set: {Content-Length: 1}}"):           "writes it itself",
		route("cors: {origins: ['*'], credentials: true}"):             "list each origin",
	} {
		if err := newRig(t).reload("%s", settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v\nwant %s", settings, err, want)
		}
	}
}
