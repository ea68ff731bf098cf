package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Duration is a length of time, never negative, written with its unit.
type Duration time.Duration

func (d Duration) String() string { return time.Duration(d).String() }

const day = 24 * time.Hour

// UnmarshalText takes text such as 300ms or 1h30m, or whole days, such as 14d.
func (d *Duration) UnmarshalText(text []byte) error {
	if _, err := strconv.ParseFloat(string(text), 64); err == nil {
		return fmt.Errorf("%s needs a unit, such as %[1]ss or %[1]sms", text)
	}
	parsed, err := time.ParseDuration(string(text))
	if number, ok := strings.CutSuffix(string(text), "d"); ok {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		parsed = time.Duration(days) * day
	}
	if err != nil || parsed < 0 {
		return fmt.Errorf("expected a duration such as 300ms, 1h30m or 14d, but found %q", text)
	}
	*d = Duration(parsed)
	return nil
}

// Or returns the duration, or fallback for a setting that was not given.
func (d *Duration) Or(fallback time.Duration) time.Duration {
	if d == nil {
		return fallback
	}
	return time.Duration(*d)
}
