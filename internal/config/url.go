package config

import (
	"errors"
	"net/url"
)

// A URL is an absolute one, of HTTP or HTTPS.
type URL string

// UnmarshalText does not repeat the text in its error, since a URL may hold a secret.
func (u *URL) UnmarshalText(text []byte) error {
	parsed, err := url.Parse(string(text))
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("expected a URL such as https://host/path")
	}
	*u = URL(text)
	return nil
}
