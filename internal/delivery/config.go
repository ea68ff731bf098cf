package delivery

import (
	"errors"
	"fmt"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// Config is the delivery section of the settings.
type Config struct {
	Store        config.Store    `yaml:"store"`
	Tariffs      config.Path     `yaml:"tariffs"`
	KeepVersions *int            `yaml:"keep_versions"`
	Timezone     config.Timezone `yaml:"timezone"`
	DefaultSize  Size            `yaml:"default_size_cm"`
}

// The default and the limits of KeepVersions.
const (
	defaultKept = 10
	leastKept   = 2
	mostKept    = 1000
)

// Validate checks the settings that stand directly in the section.
func (c Config) Validate() error {
	if c.Tariffs == "" && c.Store == config.Embedded {
		return errors.New("the book is not named; add `tariffs:` with its folder or workbook")
	}
	if kept := c.versionsKept(); kept < leastKept || kept > mostKept {
		return fmt.Errorf("keep_versions must be from %d to %d", leastKept, mostKept)
	}
	return nil
}

func (c Config) versionsKept() int {
	if c.KeepVersions == nil {
		return defaultKept
	}
	return *c.KeepVersions
}

// A Size is a parcel's sides in centimetres, such as 30x20x10. The zero Size is
// that one.
type Size struct{ sides tariff.Size }

// UnmarshalText reads LxWxH.
func (s *Size) UnmarshalText(text []byte) (err error) {
	if s.sides, err = parseSize(text, tariff.Centimetre); err != nil {
		return fmt.Errorf("%q %w", text, err)
	}
	return nil
}

func (s Size) orDefault() tariff.Size {
	if s == (Size{}) {
		return tariff.NewSize(30*tariff.Centimetre, 20*tariff.Centimetre, 10*tariff.Centimetre)
	}
	return s.sides
}
