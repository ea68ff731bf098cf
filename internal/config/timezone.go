package config

import (
	"fmt"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone database
)

// A Timezone is an IANA time zone. The zero value is UTC.
type Timezone struct {
	location *time.Location
}

// Location is never nil.
func (z Timezone) Location() *time.Location {
	if z.location == nil {
		return time.UTC
	}
	return z.location
}

func (z Timezone) String() string { return z.Location().String() }

// UnmarshalText takes a name such as Europe/Tallinn. It refuses "Local", which
// would give one file a different meaning on each machine.
func (z *Timezone) UnmarshalText(text []byte) error {
	location, err := time.LoadLocation(string(text))
	if err != nil || location == time.Local {
		return fmt.Errorf("unknown time zone %q; use an IANA name such as Europe/Tallinn or UTC", text)
	}
	z.location = location
	return nil
}
