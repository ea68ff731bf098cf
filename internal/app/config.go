package app

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/access"
	"github.com/evenkeel-go/evenkeel/internal/collector"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/console"
	"github.com/evenkeel-go/evenkeel/internal/delivery"
	"github.com/evenkeel-go/evenkeel/internal/gateway"
	"github.com/evenkeel-go/evenkeel/internal/phones"
)

// settings is the config file, as docs/configuration.md describes it.
type settings struct {
	Listen  config.Address `yaml:"listen"`
	DataDir config.Path    `yaml:"data_dir"`
	Admin   struct {
		Listen config.Address `yaml:"listen"`
	} `yaml:"admin"`
	Tokens access.Tokens `yaml:"tokens"`
	CORS   access.CORS   `yaml:"cors"`
	Log    struct {
		Level logLevel `yaml:"level"`
	} `yaml:"log"`
	Drain struct {
		Delay   config.Duration `yaml:"delay"`
		Timeout config.Duration `yaml:"timeout"`
	} `yaml:"drain"`
	GC       gcSettings        `yaml:"gc"`
	Flight   *flightSettings   `yaml:"flight"`
	Postgres *postgresSettings `yaml:"postgres"`
	Console  console.Config    `yaml:"console"`

	// Each service's section is a pointer here, and an entry in catalogue.
	Delivery  *delivery.Config  `yaml:"delivery"`
	Phones    *phones.Config    `yaml:"phones"`
	Collector *collector.Config `yaml:"collector"`
	Gateway   *gateway.Config   `yaml:"gateway"`
}

// catalogue is every service that the binary holds. See [offer].
var catalogue = []offering{
	offer("delivery", "delivery: {tariffs: ./tariffs}", func(s *settings) *delivery.Config { return s.Delivery }, newDelivery),
	offer("phones", phonesExample, func(s *settings) *phones.Config { return s.Phones }, newPhones),
	offer("collector", "collector: {}", func(s *settings) *collector.Config { return s.Collector },
		func(h host) *collector.Service { return collector.New(h.dir, h.log) }),
	offer("gateway", `gateway: {routes: [{path: /, to: ["http://127.0.0.1:8080"]}]}`, func(s *settings) *gateway.Config { return s.Gateway },
		func(h host) *gateway.Service { return gateway.New(h.log, h.guard) }),
}

const phonesExample = "phones: {key_file: ./phones.key, region: US}"

func loadSettings(path string, offerings []offering) (*settings, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	s := &settings{DataDir: config.Path(filepath.Join(dir, "data"))}
	s.Admin.Listen = "127.0.0.1:3366"
	s.Log.Level = logLevel(slog.LevelInfo)
	s.Drain.Timeout = config.Duration(25 * time.Second)

	if err := config.Load(path, s); err != nil {
		return nil, err
	}
	if len(offerings) > 0 && len(turnedOn(offerings, s)) == 0 {
		return nil, fmt.Errorf("%s: no service is on; add a section such as %q", path, offerings[0].example)
	}
	s.Listen = s.servicesAddress()
	return s, nil
}

// servicesAddress leaves the usual port to the back end of a gateway that stands alone.
func (s *settings) servicesAddress() config.Address {
	if s.Gateway != nil && len(turnedOn(catalogue, s)) == 1 {
		return cmp.Or(s.Listen, "127.0.0.1:0")
	}
	return cmp.Or(s.Listen, "127.0.0.1:8080")
}

func (s *settings) folderOf(service string) string { return filepath.Join(string(s.DataDir), service) }

// Validate checks the settings against each other.
func (s *settings) Validate() error {
	var errs []error
	if !s.Admin.Listen.IsLoopback() && !s.Tokens.Grant(access.AdminScope) {
		errs = append(errs, fmt.Errorf("admin.listen: other machines can reach %s, so tokens needs one with the scope %q",
			s.Admin.Listen, access.AdminScope))
	}
	if both := s.servicesAddress(); both == s.Admin.Listen && !strings.HasSuffix(string(both), ":0") {
		errs = append(errs, fmt.Errorf("listen and admin.listen are both %s; give each its own port", both))
	}
	if s.Drain.Timeout == 0 {
		errs = append(errs, errors.New("drain.timeout: 0s would cut off every request under way; allow some time, such as 25s"))
	}
	return errors.Join(errs...)
}

// fixed is the settings that a running process cannot change.
func (s *settings) fixed(offerings []offering) map[string]any {
	fixed := map[string]any{
		"listen": s.Listen, "admin.listen": s.Admin.Listen, "data_dir": s.DataDir,
		"gc": s.GC, "flight": s.flightOptions(), "postgres": s.poolOptions(),
	}
	for _, o := range offerings {
		fixed["whether "+o.name+" is on"] = o.isOn(s)
	}
	return fixed
}
