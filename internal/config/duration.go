package config

import (
	"fmt"
	"strconv"
	"time"
)

// A Duration is a length of time, never negative, written with its unit.
type Duration time.Duration

func (d Duration) String() string { return time.Duration(d).String() }

// UnmarshalText takes text such as 300ms or 1h30m.
func (d *Duration) UnmarshalText(text []byte) error {
	if _, err := strconv.ParseFloat(string(text), 64); err == nil {
		return fmt.Errorf("%s needs a unit, such as %[1]ss or %[1]sms", text)
	}
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < 0 {
		return fmt.Errorf("expected a duration such as 300ms, 10s or 1h30m, but found %q", text)
	}
	*d = Duration(parsed)
	return nil
}
