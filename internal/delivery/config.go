package delivery

import (
	"errors"
	"fmt"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// Config is the delivery section of the settings.
type Config struct {
	Tariffs     config.Path     `yaml:"tariffs"`
	Timezone    config.Timezone `yaml:"timezone"`
	DefaultSize Size            `yaml:"default_size_cm"`
}

// Validate asks for the one setting that has no default.
func (c Config) Validate() error {
	if c.Tariffs == "" {
		return errors.New("the book is not named; add `tariffs:` with its folder or workbook")
	}
	return nil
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
