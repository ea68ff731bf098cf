package collector

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/collector/spool"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/durable"
	"github.com/evenkeel-go/evenkeel/internal/journal"
)

// Config is the collector section of the settings, as docs/collector.md describes it.
type Config struct {
	WriteKeys      []string        `yaml:"write_keys"`
	Origins        []access.Origin `yaml:"origins"`
	TrustedProxies access.Proxies  `yaml:"trusted_proxies"`
	IP             string          `yaml:"ip"`
	MaxBody        config.Size     `yaml:"max_body"`

	Snowplow SnowplowConfig `yaml:"snowplow"`
	Spool    SpoolConfig    `yaml:"spool"`
	Sinks    []SinkConfig   `yaml:"sinks"`
}

const (
	ipKeep     = "keep"
	ipTruncate = "truncate"
	ipDrop     = "drop"

	// largestBody leaves room in a record of the journal for headers, and a dead letter's reason.
	largestBody = 4_000_000
)

func (c *Config) maxBody() int { return int(cmp.Or(c.MaxBody, 1<<20)) }

// Validate checks the settings that stand directly in the section, and those that bear on each other.
func (c Config) Validate() error {
	var errs []error
	if modes := []string{ipKeep, ipTruncate, ipDrop}; c.IP != "" && !slices.Contains(modes, c.IP) {
		errs = append(errs, config.Unknown("ip", c.IP, modes))
	}
	if slices.ContainsFunc(c.WriteKeys, func(key string) bool { return key == "" || len(key) > maxKeyBytes }) {
		errs = append(errs, fmt.Errorf("write_keys: a key is from 1 to %d bytes", maxKeyBytes))
	}
	if c.MaxBody > largestBody {
		errs = append(errs, errors.New("max_body is at most 4MB"))
	}
	if c.Spool.Retention > 0 && len(c.Sinks) > 0 {
		errs = append(errs, errors.New("spool.retention would delete events that a sink lacks; with sinks, leave it out: events go once all sinks have them"))
	}
	return errors.Join(append(errs, validateSinks(c.Sinks))...)
}

// SpoolConfig is the section collector.spool.
type SpoolConfig struct {
	MaxSize      *config.Size     `yaml:"max_size"`
	MinFree      *config.Size     `yaml:"min_free"`
	Retention    config.Duration  `yaml:"retention"`
	CommitWindow *config.Duration `yaml:"commit_window"`
}

// Validate checks the settings.
func (c SpoolConfig) Validate() error {
	switch o := c.options(); {
	case o.MaxBytes < leastSpool:
		return errors.New("max_size is at least 16KiB")
	case o.Window > time.Second:
		return errors.New("commit_window is at most 1s, since every reply may wait that long")
	}
	return nil
}

const leastSpool = 16 << 10

func (c *SpoolConfig) options() journal.Options {
	return journal.Options{
		MaxBytes: sizeOr(c.MaxSize, 10<<30), MinFreeBytes: sizeOr(c.MinFree, 256<<20),
		MaxAge: time.Duration(c.Retention), Window: c.CommitWindow.Or(2 * time.Millisecond),
	}
}

// open leaves less room on a small disk than on most, unless it is told how much.
func (c *SpoolConfig) open(fsys durable.FS, folder spool.Folder, log *slog.Logger) (*spool.Spool, error) {
	if err := durable.MkdirAll(fsys, folder.Spool()); err != nil {
		return nil, err
	}
	options := c.options()
	if total, err := fsys.TotalBytes(folder.Spool()); err == nil && c.MinFree == nil {
		options.MinFreeBytes = min(options.MinFreeBytes, total/10)
	}
	options.Log = log
	return spool.Open(fsys, folder.Spool(), options)
}

func sizeOr(size *config.Size, fallback int64) int64 {
	if size == nil {
		return fallback
	}
	return int64(*size)
}

// SnowplowConfig is the section collector.snowplow.
type SnowplowConfig struct {
	CookieName   string           `yaml:"cookie_name"`
	CookieDomain string           `yaml:"cookie_domain"`
	CookieMaxAge *config.Duration `yaml:"cookie_max_age"`
	Paths        []string         `yaml:"paths"`
	Anonymous    bool             `yaml:"anonymous"`
}

func (c *SnowplowConfig) cookie() http.Cookie {
	return http.Cookie{
		Name: cmp.Or(c.CookieName, "sp"), Domain: c.CookieDomain, Path: "/", HttpOnly: true,
		MaxAge: int(c.CookieMaxAge.Or(365 * 24 * time.Hour).Seconds()),
	}
}

var plainPath = regexp.MustCompile(`^(/[a-zA-Z0-9._~-]+)+/?$`)

// Validate checks the settings.
func (c SnowplowConfig) Validate() error {
	var errs []error
	if cookie := c.cookie(); cookie.Valid() != nil {
		errs = append(errs, errors.New("cookie_name is a word such as sp, and cookie_domain a name such as shop.example"))
	}
	taken := []string{"/openapi.json"}
	for _, route := range new(Service).routes(new(Config)) {
		taken = append(taken, route.Path)
	}
	for _, path := range c.Paths {
		switch {
		case !plainPath.MatchString(path):
			errs = append(errs, fmt.Errorf("paths: expected a path such as /com.shop/track, but found %q", path))
		case slices.Contains(taken, path) || strings.HasPrefix(path, "/v1/"):
			errs = append(errs, fmt.Errorf("paths: %s is served already, or is under /v1/, which is Evenkeel's own", path))
		}
		taken = append(taken, path)
	}
	return errors.Join(errs...)
}

func (c *Config) fixed() map[string]string {
	sinks := map[string]int64{}
	for _, s := range c.Sinks {
		sinks[s.name()] = s.maxDeadLetters()
	}
	return map[string]string{
		"max_body": fmt.Sprint(c.maxBody()), "spool": fmt.Sprint(c.Spool.options()), "snowplow.paths": fmt.Sprint(c.Snowplow.Paths),
		"which sinks there are, or their dead_letters_size,": fmt.Sprint(sinks),
	}
}
