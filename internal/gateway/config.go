package gateway

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/gateway/auth"
)

// Config is the gateway section of the settings, as docs/gateway.md describes it.
type Config struct {
	Listen         config.Address   `yaml:"listen"`
	TLS            []config.KeyPair `yaml:"tls"`
	TrustedProxies access.Proxies   `yaml:"trusted_proxies"`
	JWT            *auth.JWTConfig  `yaml:"jwt"`
	CORS           CORS             `yaml:"cors"`
	Compress       bool             `yaml:"compress"`
	AccessLog      bool             `yaml:"access_log"`
	CacheSize      config.Size      `yaml:"cache_size"`
	Limits         Limits           `yaml:"limits"`
	Routes         []Route          `yaml:"routes"`
}

// Limits bound what clients can take. One that is zero has its default.
type Limits struct {
	Connections          uint32          `yaml:"connections"`
	ConnectionsPerClient uint32          `yaml:"connections_per_client"`
	HeaderSize           config.Size     `yaml:"header_size"`
	BodySize             config.Size     `yaml:"body_size"`
	HeaderTimeout        config.Duration `yaml:"header_timeout"`
	IdleTimeout          config.Duration `yaml:"idle_timeout"`
	StallTimeout         config.Duration `yaml:"stall_timeout"`
}

const (
	leastCacheSize = 8 << 20 // in which the largest entry fits
	mostHeaderSize = 1 << 20
)

func (c Config) withDefaults() Config {
	c.Listen = cmp.Or(c.Listen, "127.0.0.1:8000")
	c.CacheSize = cmp.Or(c.CacheSize, 256<<20)
	l := &c.Limits
	l.Connections = cmp.Or(l.Connections, 10_000)
	l.ConnectionsPerClient = cmp.Or(l.ConnectionsPerClient, 1_000)
	l.HeaderSize = cmp.Or(l.HeaderSize, 32<<10)
	l.BodySize = cmp.Or(l.BodySize, 1<<30)
	l.HeaderTimeout = cmp.Or(l.HeaderTimeout, config.Duration(10*time.Second))
	l.IdleTimeout = cmp.Or(l.IdleTimeout, config.Duration(75*time.Second))
	l.StallTimeout = cmp.Or(l.StallTimeout, config.Duration(30*time.Second))
	return c
}

// Validate checks the settings against each other.
func (c Config) Validate() error {
	var errs []error
	if len(c.Routes) == 0 {
		errs = append(errs, errors.New(`there is no route; add one, as in routes: [{path: /, to: ["http://127.0.0.1:8080"]}]`))
	}
	if 0 < c.CacheSize && c.CacheSize < leastCacheSize {
		errs = append(errs, errors.New("cache_size must be at least 8MiB"))
	}
	if size := c.Limits.HeaderSize; 0 < size && size < 1<<10 || size > mostHeaderSize {
		errs = append(errs, errors.New("limits.header_size must be from 1KiB to 1MiB"))
	}
	names := make(map[string]bool)
	for _, r := range c.Routes {
		if r.Name != "" && names[r.Name] {
			errs = append(errs, fmt.Errorf("two routes are named %q; give each its own name", r.Name))
		}
		names[r.Name] = true
		if r.Auth.kind == byJWT && c.JWT == nil {
			errs = append(errs, fmt.Errorf(`the route %s has auth: jwt, but there is no key; add jwt: {secret: "${JWT_SECRET}"} beside routes, or give public_key or jwks there`, r.label()))
		}
	}
	return errors.Join(errs...)
}

// fixed is the settings that a running gateway cannot change.
func (c Config) fixed() map[string]any {
	return map[string]any{
		"listen": c.Listen, "whether tls is on": len(c.TLS) > 0, "cache_size": c.CacheSize, "limits.header_size": c.Limits.HeaderSize,
		"limits.header_timeout": c.Limits.HeaderTimeout, "limits.idle_timeout": c.Limits.IdleTimeout,
	}
}
