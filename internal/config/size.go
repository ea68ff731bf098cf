package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Size is a number of bytes, written with its unit.
type Size int64

var sizeUnits = map[string]float64{
	"b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

// UnmarshalText takes text such as 64MiB or 1.5 GB.
func (s *Size) UnmarshalText(text []byte) error {
	unit := strings.TrimLeft(string(text), "0123456789.")
	n, err := strconv.ParseFloat(string(text[:len(text)-len(unit)]), 64)
	if err == nil && unit == "" && n >= 1<<20 {
		return fmt.Errorf("%s needs a unit, such as %[1]sB or %[2]dMiB", text, int64(n)>>20)
	} else if err == nil && unit == "" {
		return fmt.Errorf("%s needs a unit, such as %[1]sMiB", text)
	}
	scale, known := sizeUnits[strings.ToLower(strings.TrimSpace(unit))]
	if err != nil || !known || n*scale >= math.MaxInt64 {
		return fmt.Errorf("expected a size such as 64MiB or 10GiB, but found %q", text)
	}
	*s = Size(n * scale)
	return nil
}
