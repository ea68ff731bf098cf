package testenv

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

// A Reply is an HTTP response, read to its end.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// client keeps no connection, so that it leaves no goroutine behind.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: patience}

// Get is [Do] for a GET.
func Get(tb testing.TB, url string, headers ...string) Reply {
	tb.Helper()
	return Do(tb, http.MethodGet, url, "", headers...)
}

// Do sends a request. Each header is written "Name: value".
func Do(tb testing.TB, method, url, body string, headers ...string) Reply {
	tb.Helper()
	req, err := http.NewRequestWithContext(tb.Context(), method, url, strings.NewReader(body))
	if err != nil {
		tb.Fatal(err)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Add(name, value)
	}
	req.Host = req.Header.Get("Host")
	resp, err := client.Do(req)
	if err != nil {
		tb.Fatal(err)
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		tb.Fatal(err)
	}
	return Reply{resp.StatusCode, resp.Header, string(text)}
}

// Expect fails the test unless the reply has that status, and each part in its body.
func (r Reply) Expect(tb testing.TB, status int, parts ...string) Reply {
	tb.Helper()
	if r.Status != status {
		tb.Errorf("status %d, want %d; body: %.2000s", r.Status, status, r.Body)
	}
	for _, part := range parts {
		if !strings.Contains(r.Body, part) {
			tb.Errorf("the body lacks %q: %.2000s", part, r.Body)
		}
	}
	return r
}
