package collector

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/collector/row"
	"github.com/evenkeel-go/evenkeel/internal/collector/sink"
	"github.com/evenkeel-go/evenkeel/internal/collector/sink/files"
	"github.com/evenkeel-go/evenkeel/internal/collector/sink/kafka"
	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/durable"
)

// SinkConfig is an item of collector.sinks, as docs/collector-sinks.md describes it.
type SinkConfig struct {
	Name            string         `yaml:"name"`
	Optional        bool           `yaml:"optional"`
	Sources         []event.Source `yaml:"sources"`
	Schema          config.Path    `yaml:"schema"`
	DeadLettersSize *config.Size   `yaml:"dead_letters_size"`

	Kafka *kafka.Config `yaml:"kafka"`
	Files *files.Config `yaml:"files"`
}

func (c *SinkConfig) name() string {
	switch {
	case c.Name != "":
		return c.Name
	case c.Kafka != nil:
		return "kafka"
	}
	return "files"
}

func (c *SinkConfig) maxDeadLetters() int64 { return sizeOr(c.DeadLettersSize, 256<<20) }

func (c *SinkConfig) takes(source event.Source) bool {
	return len(c.Sources) == 0 || slices.Contains(c.Sources, source)
}

func (c *SinkConfig) sharesFilesWith(other SinkConfig) bool {
	return c.Files != nil && other.Files != nil && c.Files.Dir == other.Files.Dir && c.Files.IsParquet() == other.Files.IsParquet()
}

// sinkName is safe as a folder's name, also where letter case is ignored.
var sinkName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// Validate checks the settings that stand directly in the item.
func (c SinkConfig) Validate() error {
	switch {
	case (c.Kafka == nil) == (c.Files == nil):
		return errors.New("a sink has either a section kafka or a section files, as in {files: {dir: ./events}}")
	case !sinkName.MatchString(c.name()):
		return fmt.Errorf("a name is up to 64 small letters, digits, hyphens and underscores, but this is %q", c.Name)
	case c.maxDeadLetters() < leastSpool:
		return errors.New("dead_letters_size is at least 16KiB")
	}
	return nil
}

func validateSinks(sinks []SinkConfig) error {
	var errs []error
	for i, s := range sinks {
		if slices.ContainsFunc(sinks[:i], func(other SinkConfig) bool { return other.name() == s.name() }) {
			errs = append(errs, fmt.Errorf("sinks: two are called %q; give each a name of its own", s.name()))
		} else if slices.ContainsFunc(sinks[:i], s.sharesFilesWith) {
			errs = append(errs, fmt.Errorf("sinks: %q would mix its files with another's; give it a dir of its own", s.name()))
		}
	}
	for source := range event.Source(event.Sources) {
		if len(sinks) > 0 && !slices.ContainsFunc(sinks, func(s SinkConfig) bool { return s.takes(source) }) {
			errs = append(errs, fmt.Errorf("sinks: none takes the source %v, whose events would be acknowledged and then lost; add it to the sources of one", source))
		}
	}
	return errors.Join(errs...)
}

// buildSinks reads the files that the settings name, and opens nothing.
func buildSinks(fsys durable.FS, configs []SinkConfig) (specs []sink.Spec, _ error) {
	var errs []error
	for _, c := range configs {
		spec, err := c.build(fsys)
		if specs = append(specs, spec); err != nil {
			errs = append(errs, fmt.Errorf("sink %s: %w", spec.Name, err))
		}
	}
	return specs, errors.Join(errs...)
}

func (c *SinkConfig) build(fsys durable.FS) (spec sink.Spec, err error) {
	spec = sink.Spec{Name: c.name(), Optional: c.Optional, MaxDeadLetterBytes: c.maxDeadLetters()}
	for source := range event.Source(event.Sources) {
		spec.Takes[source] = c.takes(source)
	}
	var schema *row.Schema
	if c.Schema != "" {
		if schema, err = row.Load(string(c.Schema)); err != nil {
			return spec, err
		}
	}
	if c.Files != nil {
		spec.Sink, err = files.New(fsys, *c.Files, schema), c.Files.CheckDir()
	} else {
		spec.Sink, err = kafka.New(*c.Kafka, spec.Takes, schema)
	}
	return spec, err
}
