package httpd

import (
	"net/url"
	"regexp"
	"testing"
)

func FuzzPatternMatchesAsRegexp(f *testing.F) {
	for _, path := range []string{"/a/x/b/y", "/a//b/y", "/a/x/b/y/", "a/x/b/y", ""} {
		f.Add(path)
	}
	p, twin := parsePattern("/a/{x}/b/{y}"), regexp.MustCompile(`^/a/[^/]+/b/[^/]+$`)
	f.Fuzz(func(t *testing.T, path string) {
		if got := p.matches([]byte(path)); got != twin.MatchString(path) {
			t.Errorf("%q: got %t", path, got)
		}
	})
}

func FuzzUnescapeAsNetURL(f *testing.F) {
	for _, text := range []string{"a%2Fb+c", "%41", "%4", "%zz%41"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := string(appendUnescaped([]byte("kept"), []byte(text)))
		if want, err := url.PathUnescape(text); err == nil && got != "kept"+want {
			t.Errorf("%q: got %q, want %q", text, got, "kept"+want)
		}
	})
}
