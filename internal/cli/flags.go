package cli

import (
	"fmt"

	"github.com/evenkeel-go/evenkeel/internal/load"
)

// configFlag is that of every command that works on a server's config.
type configFlag struct {
	Config string `short:"c" default:"evenkeel.yaml" placeholder:"FILE" help:"The config file (${default})."`
}

// inFlag says which flag an error is of.
func inFlag(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("--%s: %w", name, err)
}

// A rate is so many a second, written as for "load".
type rate float64

func (r *rate) UnmarshalText(text []byte) error {
	perSecond, err := load.ParseRate(string(text))
	*r = rate(perSecond)
	return err
}
