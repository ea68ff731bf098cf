package access

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

// CORS is the setting that says which sites' pages may call the services.
type CORS struct {
	Origins []Origin `yaml:"origins"`
}

// An Origin is a site as browsers name it, such as https://shop.example, or "*"
// for every site.
type Origin string

const anyOrigin = "*"

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// UnmarshalText spells the origin as a browser does, so that bytes can be compared.
func (o *Origin) UnmarshalText(text []byte) error {
	if string(text) == anyOrigin {
		*o = anyOrigin
		return nil
	}
	typed := strings.TrimSuffix(strings.ToLower(string(text)), "/")
	u, err := url.Parse(typed)
	switch {
	case err != nil || u.Hostname() == "" || strings.HasSuffix(typed, ":") || typed != u.Scheme+"://"+u.Host:
		return fmt.Errorf(`expected an origin such as https://shop.example, with no path, or "*", but found %q`, text)
	case strings.Contains(u.Host, "*"):
		return fmt.Errorf("%q: patterns are not supported; list each origin", text)
	case strings.ContainsFunc(u.Host, func(r rune) bool { return r > unicode.MaxASCII }):
		return fmt.Errorf("%q: browsers send this name in its xn-- form; write that", text)
	}
	*o = Origin(strings.TrimSuffix(typed, defaultPorts[u.Scheme]))
	return nil
}
