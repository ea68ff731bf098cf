package kafka

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/evenkeel-go/evenkeel/internal/collector/event"
	"github.com/evenkeel-go/evenkeel/internal/config"
)

// Config is a sink's section "kafka".
type Config struct {
	Brokers        []config.Address       `yaml:"brokers"`
	Topic          Topic                  `yaml:"topic"`
	Topics         map[event.Source]Topic `yaml:"topics"`
	Key            *event.Path            `yaml:"key"`
	Format         string                 `yaml:"format"`
	MaxMessageSize config.Size            `yaml:"max_message_size"`
	TLS            *TLS                   `yaml:"tls"`
	SASL           *SASL                  `yaml:"sasl"`
}

const (
	formatJSON        = "json"
	formatThrift      = "thrift"
	formatFlatBuffers = "flatbuffers"
)

// Validate checks the settings that stand directly in the section.
func (c Config) Validate() error {
	var errs []error
	if len(c.Brokers) == 0 {
		errs = append(errs, errors.New(`brokers is missing; list some, as in ["kafka-1:9092"]`))
	}
	if formats := []string{formatJSON, formatThrift, formatFlatBuffers}; c.Format != "" && !slices.Contains(formats, c.Format) {
		errs = append(errs, config.Unknown("format", c.Format, formats))
	}
	if c.MaxMessageSize != 0 && (c.MaxMessageSize < 1<<10 || c.MaxMessageSize > 64<<20) {
		errs = append(errs, errors.New("max_message_size must be from 1KiB to 64MiB"))
	}
	return errors.Join(errs...)
}

func (c *Config) topicOf(s event.Source) string { return string(cmp.Or(c.Topics[s], c.Topic)) }

// A Topic is a name that Kafka allows.
type Topic string

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// Validate checks the name.
func (t Topic) Validate() error {
	if !topicName.MatchString(string(t)) {
		return fmt.Errorf("a topic's name is up to 249 letters, digits, dots, hyphens and underscores, but this is %q", t)
	}
	return nil
}

// TLS is how to trust the brokers, and be known to them. Empty, it trusts what the system does.
type TLS struct {
	CAFile   config.Path `yaml:"ca_file"`
	CertFile config.Path `yaml:"cert_file"`
	KeyFile  config.Path `yaml:"key_file"`
}

// Validate checks the settings.
func (t TLS) Validate() error {
	if (t.CertFile == "") != (t.KeyFile == "") {
		return errors.New("cert_file and key_file go together")
	}
	return nil
}

func (t *TLS) load() (*tls.Config, error) {
	c := &tls.Config{MinVersion: tls.VersionTLS12}
	if t.CAFile != "" {
		pem, err := os.ReadFile(string(t.CAFile))
		if err != nil {
			return nil, fmt.Errorf("tls.ca_file: %w", err)
		}
		if c.RootCAs = x509.NewCertPool(); !c.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("tls.ca_file: %s holds no certificate in PEM", t.CAFile)
		}
	}
	if t.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(string(t.CertFile), string(t.KeyFile))
		if err != nil {
			return nil, fmt.Errorf("tls.cert_file and key_file: %w", err)
		}
		c.Certificates = []tls.Certificate{pair}
	}
	return c, nil
}

// SASL is how to log in.
type SASL struct {
	Mechanism string        `yaml:"mechanism"`
	Username  string        `yaml:"username"`
	Password  config.Secret `yaml:"password"`
}

// Validate checks the settings.
func (s SASL) Validate() error {
	switch {
	case s.mechanism() == nil:
		return fmt.Errorf("mechanism must be plain, scram-sha-256 or scram-sha-512, but is %q", s.Mechanism)
	case s.Username == "" || s.Password.Reveal() == "":
		return errors.New("it needs a username and a password")
	}
	return nil
}

func (s SASL) mechanism() sasl.Mechanism {
	salted := scram.Auth{User: s.Username, Pass: s.Password.Reveal()}
	switch strings.ToLower(s.Mechanism) {
	case "plain":
		return plain.Auth{User: s.Username, Pass: s.Password.Reveal()}.AsMechanism()
	case "scram-sha-256":
		return salted.AsSha256Mechanism()
	case "scram-sha-512":
		return salted.AsSha512Mechanism()
	}
	return nil
}

// options leaves the client as it comes: idempotent, and trying for ever.
func (c *Config) options() ([]kgo.Opt, error) {
	const kafkaDefault = 1_048_588 // of max.message.bytes
	var brokers []string
	for _, broker := range c.Brokers {
		brokers = append(brokers, string(broker))
	}
	options := []kgo.Opt{
		kgo.SeedBrokers(brokers...),
		kgo.ClientID("evenkeel"),
		kgo.RequiredAcks(kgo.AllISRAcks()),
		kgo.ProducerBatchMaxBytes(int32(cmp.Or(c.MaxMessageSize, kafkaDefault))),
		kgo.MaxBufferedRecords(maxEvents + event.MaxEvents), // so that Produce never waits
		kgo.UnknownTopicRetries(1),
		kgo.MetadataMinAge(stuckAfter / 4),
		kgo.DisableClientMetrics(),
	}
	if c.SASL != nil {
		options = append(options, kgo.SASL(c.SASL.mechanism()))
	}
	if c.TLS != nil {
		settings, err := c.TLS.load()
		if err != nil {
			return nil, err
		}
		options = append(options, kgo.DialTLSConfig(settings))
	}
	return options, kgo.ValidateOpts(options...)
}
