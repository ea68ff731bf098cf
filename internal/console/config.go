package console

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
)

// Config is the console section of the settings, as docs/console.md describes it.
type Config struct {
	Tiles       TileURL `yaml:"tiles"`
	Attribution string  `yaml:"attribution"`
}

// Validate checks the settings against each other.
func (c Config) Validate() error {
	if c.Attribution != "" && c.Tiles == "" {
		return errors.New("attribution credits a base map, and there is none; add tiles, or remove it")
	}
	return nil
}

// A TileURL is the pattern of a base map's images, with {z}, {x} and {y} in it.
type TileURL string

// policyHost is what a Content-Security-Policy can name.
var policyHost = regexp.MustCompile(`^[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*(:\d+)?$`)

// UnmarshalText never quotes the URL, which often holds a key.
func (t *TileURL) UnmarshalText(text []byte) error {
	const example = `such as "https://tiles.example/{z}/{x}/{y}.png"`
	pattern := string(text)
	u, err := url.Parse(pattern)
	switch {
	case strings.ContainsAny(strings.NewReplacer("{z}", "", "{x}", "", "{y}", "").Replace(pattern), "{}"):
		return errors.New("only {z}, {x} and {y} are filled in; write out any other blank, such as a for {s}, and nothing for {r}")
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || !policyHost.MatchString(u.Host):
		return errors.New("expected an http or https URL with a name or an IPv4 address, and no password, " + example)
	case !strings.Contains(pattern, "{z}") || !strings.Contains(pattern, "{x}") || !strings.Contains(pattern, "{y}"):
		return errors.New("expected a URL with {z}, {x} and {y} in it, " + example)
	}
	*t = TileURL(pattern)
	return nil
}

// origin is empty if there is no base map.
func (t TileURL) origin() string {
	if u, err := url.Parse(string(t)); err == nil && u.Host != "" {
		return u.Scheme + "://" + u.Host
	}
	return ""
}
