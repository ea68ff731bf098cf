package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A Rate is so many in each period, written as 20/s, 100/min or 5/10m. The zero
// Rate was not given.
type Rate struct {
	Count  int
	Period time.Duration
}

var ratePeriods = map[string]time.Duration{
	"s": time.Second, "sec": time.Second, "second": time.Second,
	"m": time.Minute, "min": time.Minute, "minute": time.Minute,
	"h": time.Hour, "hour": time.Hour, "d": day, "day": day,
}

// UnmarshalText takes a count from 1 to a billion, in a period from 1ms to a year.
func (r *Rate) UnmarshalText(text []byte) error {
	number, per, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(string(text), " ", "")), "/")
	count, err := strconv.Atoi(number)
	period := Duration(ratePeriods[per])
	if err == nil && period == 0 {
		err = period.UnmarshalText([]byte(per))
	}
	if err != nil || count < 1 || count > 1e9 || period < Duration(time.Millisecond) || period > Duration(366*day) {
		return fmt.Errorf("expected a rate such as 20/s, 100/min or 5/10m, but found %q", text)
	}
	*r = Rate{count, time.Duration(period)}
	return nil
}
