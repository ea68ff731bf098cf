package phones

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/phones/audit"
	"github.com/evenkeel-go/evenkeel/internal/phones/lookup"
	"github.com/evenkeel-go/evenkeel/internal/phones/number"
	"github.com/evenkeel-go/evenkeel/internal/phones/quota"
	"github.com/evenkeel-go/evenkeel/internal/phones/source"
)

// Config is the phones section of the settings, as docs/phones.md describes it.
type Config struct {
	Store               config.Store     `yaml:"store"`
	KeyFile             config.Path      `yaml:"key_file"`
	Region              number.Region    `yaml:"region"`
	AnonymousCategories []string         `yaml:"anonymous_categories"`
	Cooling             *config.Duration `yaml:"cooling"`
	ViewerQuota         uint32           `yaml:"viewer_quota"`
	Ledger              config.Path      `yaml:"ledger"`
	Timezone            config.Timezone  `yaml:"timezone"`
	CallsKept           config.Duration  `yaml:"calls_kept"`

	Audit   AuditConfig   `yaml:"audit"`
	Cache   CacheConfig   `yaml:"cache"`
	Tickets *TicketConfig `yaml:"tickets"`
	Twilio  *TwilioConfig `yaml:"twilio"`
	Sources struct {
		Tracking  *SourceConfig `yaml:"tracking"`
		Anonymous *SourceConfig `yaml:"anonymous"`
		Real      *SourceConfig `yaml:"real"`
	} `yaml:"sources"`
}

const day = 24 * time.Hour

func orDefault(d config.Duration, fallback time.Duration) time.Duration {
	return cmp.Or(time.Duration(d), fallback)
}

func (c *Config) cooling() time.Duration   { return c.Cooling.Or(14 * day) }
func (c *Config) callsKept() time.Duration { return orDefault(c.CallsKept, 400*day) }

// source is nil for a kind that is in the store.
func (c *Config) source(kind lookup.Kind) *SourceConfig {
	return [...]*SourceConfig{lookup.Tracking: c.Sources.Tracking, lookup.Anonymous: c.Sources.Anonymous, lookup.Real: c.Sources.Real}[kind]
}

var kinds = []lookup.Kind{lookup.Tracking, lookup.Anonymous, lookup.Real}

func (c *Config) remoteKinds() []string {
	remote := []string{}
	for _, kind := range kinds {
		if c.source(kind) != nil {
			remote = append(remote, kind.String())
		}
	}
	return remote
}

// Validate checks the settings that stand directly in the section.
func (c Config) Validate() error {
	var errs []error
	if c.KeyFile == "" {
		errs = append(errs, errors.New("the key is not named; run `evenkeel phones keygen phones.key`, and add `key_file: ./phones.key`"))
	}
	if c.ViewerQuota > quota.Max {
		errs = append(errs, fmt.Errorf("viewer_quota is at most %d; 0 turns it off", quota.Max))
	}
	for _, category := range c.AnonymousCategories {
		if !lookup.IsID([]byte(strings.TrimSpace(category))) {
			errs = append(errs, fmt.Errorf("anonymous_categories: %q %w", category, lookup.ErrBadID))
		}
	}
	for _, kind := range kinds[1:] {
		if s := c.source(kind); s != nil && s.ChangesURL != "" {
			errs = append(errs, fmt.Errorf("sources.%v has a changes_url, which only sources.tracking takes", kind))
		}
	}
	return errors.Join(errs...)
}

// fixed spells, by name, the settings that a running service cannot change.
func (c *Config) fixed() map[string]string {
	settings := map[string]string{
		"store": c.Store.String(), "key_file": string(c.KeyFile), "region": string(c.Region), "ledger": string(c.Ledger),
		"audit.max_size": fmt.Sprint(c.Audit.maxSize()), "audit.kept": fmt.Sprint(c.Audit.kept()),
		"cache": fmt.Sprint(c.Cache.entries(), c.Cache.ttl()),
	}
	for _, kind := range kinds {
		s := cmp.Or(c.source(kind), &SourceConfig{})
		settings["sources."+kind.String()] = fmt.Sprint(s.URL, " ", s.ChangesURL, " ", s.maxCalls())
	}
	return settings
}

// AuditConfig is phones.audit.
type AuditConfig struct {
	SyncBeforeReply bool            `yaml:"sync_before_reply"`
	MaxSize         config.Size     `yaml:"max_size"`
	Kept            config.Duration `yaml:"kept"`
}

func (c AuditConfig) maxSize() int64      { return int64(cmp.Or(c.MaxSize, 10<<30)) }
func (c AuditConfig) kept() time.Duration { return orDefault(c.Kept, 90*day) }

func (c AuditConfig) options(log *slog.Logger) audit.Options {
	return audit.Options{MaxBytes: c.maxSize(), Kept: c.kept(), Log: log}
}

// Validate refuses a trail too small for a few of the largest requests.
func (c AuditConfig) Validate() error {
	if c.maxSize() < 1<<20 {
		return errors.New("max_size must be at least 1MiB")
	}
	return nil
}

// CacheConfig is phones.cache.
type CacheConfig struct {
	Enabled    *bool           `yaml:"enabled"`
	MaxEntries uint32          `yaml:"max_entries"`
	TTL        config.Duration `yaml:"ttl"`
	Replica    *ReplicaConfig  `yaml:"replica"`
}

func (c CacheConfig) ttl() time.Duration {
	return max(orDefault(c.TTL, 15*time.Minute), time.Millisecond)
}

func (c CacheConfig) entries() int {
	if c.Enabled != nil && !*c.Enabled {
		return 0
	}
	return int(cmp.Or(c.MaxEntries, 5_000_000))
}

// ReplicaConfig names a running replica, whose cache a starting one copies.
type ReplicaConfig struct {
	URL   config.URL    `yaml:"url"`
	Token config.Secret `yaml:"token"`
}

// Validate asks for both settings.
func (c ReplicaConfig) Validate() error {
	if c.URL == "" || c.Token.Reveal() == "" {
		return errors.New("it needs the url of a replica's services, and a token with the scope phones:manage")
	}
	return nil
}

// TicketConfig is phones.tickets.
type TicketConfig struct {
	Secret  config.Secret   `yaml:"secret"`
	MaxLife config.Duration `yaml:"max_life"`
}

func (c TicketConfig) maxLife() time.Duration { return orDefault(c.MaxLife, time.Hour) }

// Validate refuses a short secret, which anyone who holds a ticket could work out.
func (c TicketConfig) Validate() error {
	if len(c.Secret.Reveal()) < 32 {
		return errors.New("the secret must have at least 32 characters; `openssl rand -hex 32` makes one")
	}
	return nil
}

// TwilioConfig is phones.twilio.
type TwilioConfig struct {
	PublicURL       config.URL    `yaml:"public_url"`
	AuthToken       config.Secret `yaml:"auth_token"`
	RecordingNotice string        `yaml:"recording_notice"`
}

// Validate asks for what a signature is checked with.
func (c TwilioConfig) Validate() error {
	if c.PublicURL == "" || c.AuthToken.Reveal() == "" {
		return errors.New("it needs the public_url at which Twilio reaches this service, and the account's auth_token")
	}
	return nil
}

// SourceConfig is one of phones.sources.
type SourceConfig struct {
	URL        config.URL               `yaml:"url"`
	ChangesURL config.URL               `yaml:"changes_url"`
	Headers    map[string]config.Secret `yaml:"headers"`
	Timeout    config.Duration          `yaml:"timeout"`
	MaxCalls   uint16                   `yaml:"max_calls"`
}

func (c SourceConfig) maxCalls() int { return int(cmp.Or(c.MaxCalls, 64)) }

func (c SourceConfig) settings() source.Settings {
	s := source.Settings{Headers: map[string]string{}, Timeout: orDefault(c.Timeout, 300*time.Millisecond)}
	for name, value := range c.Headers {
		s.Headers[name] = value.Reveal()
	}
	return s
}

// Validate refuses a source that could never be called.
func (c SourceConfig) Validate() error {
	if c.URL == "" {
		return errors.New("a source needs a url")
	}
	for name, value := range c.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value.Reveal()) {
			return fmt.Errorf("the header %q has a character that HTTP cannot carry, such as a line break", name)
		}
	}
	return nil
}
