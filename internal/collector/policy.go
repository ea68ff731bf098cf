package collector

import (
	"bytes"
	"net/http"
	"net/netip"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/collector/sink"
)

// A policy is the settings in force. A request loads one, and uses no other.
type policy struct {
	Config
	specs   []sink.Spec
	keys    map[string]bool        // write keys are in every page's source, so not secret
	origins map[access.Origin]bool // empty if any will do

	cookieName                string
	plainCookie, secureCookie string // what follows the value
}

const maxKeyBytes = 256

func newPolicy(cfg Config, specs []sink.Spec) *policy {
	p := &policy{Config: cfg, specs: specs, keys: map[string]bool{}, origins: map[access.Origin]bool{}}
	for _, key := range cfg.WriteKeys {
		p.keys[key] = true
	}
	for _, origin := range cfg.Origins {
		p.origins[origin] = true
	}
	if p.origins["*"] {
		clear(p.origins)
	}

	cookie := cfg.Snowplow.cookie()
	p.cookieName, cookie.SameSite = cookie.Name, http.SameSiteLaxMode
	_, p.plainCookie, _ = strings.Cut(cookie.String(), "=")
	cookie.SameSite, cookie.Secure = http.SameSiteNoneMode, true
	_, p.secureCookie, _ = strings.Cut(cookie.String(), "=")
	return p
}

func (p *policy) allowsOrigin(origin []byte) bool {
	return len(p.origins) == 0 || p.origins[access.Origin(origin)]
}

// allowsPage goes by the referer where there is no Origin, as for an image. A
// request with neither is not a page's.
func (p *policy) allowsPage(origin, referer []byte) bool {
	if len(p.origins) == 0 || len(origin) > 0 {
		return p.allowsOrigin(origin)
	}
	_, rest, _ := bytes.Cut(referer, []byte("://"))
	if i := bytes.IndexAny(rest, "/?#"); i >= 0 {
		referer = referer[:len(referer)-len(rest)+i]
	}
	return len(referer) == 0 || p.allowsOrigin(referer)
}

var (
	errOrigin  = &access.Problem{Status: http.StatusForbidden, Detail: "this page's origin is not in the setting collector.origins"}
	errLongKey = access.BadField("write_key", "is over %d bytes", maxKeyBytes)
	errBadKey  = &access.Problem{Status: http.StatusUnauthorized, Field: "write_key", Detail: "the write key, or Snowplow's aid, is not in the setting collector.write_keys"}
	errNoKey   = &access.Problem{Status: http.StatusUnauthorized, Field: "write_key", Detail: "this needs a write key; send it as write_key in the query, in the header X-Write-Key, or as Snowplow's aid"}
)

func (p *policy) checkKey(key []byte) error {
	switch {
	case len(key) > maxKeyBytes:
		return errLongKey
	case len(p.keys) == 0 || p.keys[string(key)]:
		return nil
	case len(key) == 0:
		return errNoKey
	}
	return errBadKey
}

// kept returns as much of a client's address as is to be stored.
func (p *policy) kept(client netip.Addr) netip.Addr {
	switch p.IP {
	case ipDrop:
		return netip.Addr{}
	case ipTruncate:
		bits := 48
		if client.Is4() {
			bits = 24
		}
		return netip.PrefixFrom(client, bits).Masked().Addr()
	}
	return client
}
