package delivery

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/evenkeel-go/evenkeel/internal/delivery/tariff"
)

// The errors here complete a sentence that starts with the name and the value.
var (
	errBox       = errors.New("is not a box; give W,S,E,N in degrees, such as 24.6,59.3,24.9,59.5")
	errUpsideBox = errors.New("has its south edge north of its north edge; give W,S,E,N")
	errSize      = errors.New("is not a size; give three sides above 0 and up to 100 m, such as 30x20x10")
	errWeight    = errors.New("is no weight; give one above 0")
	errValue     = errors.New("is negative")
	errInstant   = errors.New("is not an RFC 3339 time; write it like 2027-01-31T12:00:00Z")
	errFilter    = fmt.Errorf("is over %d bytes long", maxFilterBytes)
)

func parseFloat(text []byte, least, most float64) (float64, error) {
	f, err := tariff.ParseFloat(string(text))
	if err == nil && (f < least || f > most) {
		return 0, fmt.Errorf("is out of range; give a number from %g to %g", least, most)
	}
	return f, err
}

func parseLat(text []byte) (float64, error) { return parseFloat(text, -90, 90) }
func parseLon(text []byte) (float64, error) { return parseFloat(text, -180, 180) }

func parseRadius(text []byte) (metres float64, err error) {
	km, err := parseFloat(text, 0, maxRadiusKM)
	return km * 1000, err
}

// parseZoom takes the fractions that maps report while they move.
func parseZoom(text []byte) (int, error) {
	level, err := parseFloat(text, 0, 30)
	return min(int(level), tariff.MaxZoom), err
}

func parseWhole(text []byte, least, most int) (int, error) {
	n, err := strconv.Atoi(string(text))
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("is not a whole number from %d to %d", least, most)
	}
	return n, nil
}

// parseChoice reports whether text is the second of two words.
func parseChoice(text []byte, first, second string) (bool, error) {
	isSecond := bytes.EqualFold(text, []byte(second))
	if !isSecond && !bytes.EqualFold(text, []byte(first)) {
		return false, fmt.Errorf("is neither %s nor %s", first, second)
	}
	return isSecond, nil
}

func parseBox(text []byte) (tariff.Box, error) {
	var edges [4]float64
	for i := range edges {
		part, rest, more := bytes.Cut(text, []byte{','})
		edge, err := tariff.ParseFloat(string(bytes.TrimSpace(part)))
		if err != nil || more != (i < len(edges)-1) {
			return tariff.Box{}, errBox
		}
		if limit := [...]float64{180, 90}[i%2]; edge < -limit || edge > limit {
			return tariff.Box{}, fmt.Errorf("is out of range; give W,S,E,N with %c from %g to %g", "WSEN"[i], -limit, limit)
		}
		edges[i], text = edge, rest
	}
	if edges[1] > edges[3] {
		return tariff.Box{}, errUpsideBox
	}
	return tariff.Box{West: edges[0], South: edges[1], East: edges[2], North: edges[3]}, nil
}

func parseWeight(text []byte, unit tariff.Weight) (tariff.Weight, error) {
	w, err := tariff.ParseWeight(string(text), unit)
	if err == nil && w == 0 {
		return 0, errWeight
	}
	return w, err
}

func parseSize(text []byte, unit tariff.Length) (tariff.Size, error) {
	var sides [3]tariff.Length
	for i := range sides {
		part, rest, more := cutTimes(text)
		side, err := tariff.ParseLength(string(bytes.TrimSpace(part)), unit)
		if err != nil || side == 0 || side > tariff.MaxSide || more != (i < len(sides)-1) {
			return tariff.Size{}, errSize
		}
		sides[i], text = side, rest
	}
	return tariff.NewSize(sides[0], sides[1], sides[2]), nil
}

// cutTimes cuts at the first of the signs that people put between sides. One
// is the Cyrillic letter that looks like x.
func cutTimes(text []byte) (before, after []byte, found bool) {
	for i, r := range string(text) {
		switch r {
		case 'x', 'X', '*':
			return text[:i], text[i+1:], true
		case '×', '\u0445':
			return text[:i], text[i+2:], true
		}
	}
	return text, nil, false
}

func parseValue(text []byte, c tariff.Currency) (tariff.Money, error) {
	m, err := c.Parse(string(text))
	if m < 0 {
		return 0, errValue
	}
	return m, err
}

// parseInstant applies the offset itself: package time would allocate a zone
// for it, and a "+" that was not escaped in a URL arrives as a space.
func parseInstant(text []byte) (tariff.Instant, error) {
	var buf [64]byte
	if len(text) > len(buf) {
		return 0, errInstant
	}
	text = append(buf[:0], text...)
	for i, c := range text {
		if c == 't' || c == 'z' {
			text[i] -= 'a' - 'A'
		}
	}
	var offset int64
	if n := len(text) - len("+00:00"); n > 0 && bytes.ContainsAny(text[n:n+1], "+- ") {
		clock, err := time.Parse("15:04", string(text[n+1:]))
		if err != nil {
			return 0, errInstant
		}
		if offset = int64(clock.Hour()*3600 + clock.Minute()*60); text[n] == '-' {
			offset = -offset
		}
		text = append(text[:n], 'Z')
	}
	t, err := time.Parse(time.RFC3339, string(text))
	if err != nil {
		return 0, errInstant
	}
	return tariff.Instant(t.Unix() - offset), nil
}

func addToFilter(f *tariff.Filter, text []byte) error {
	if len(*f) > 0 {
		*f = append(*f, ',')
	}
	*f = append(*f, text[:min(len(text), maxFilterBytes+1)]...)
	return checkFilter(*f)
}

func checkFilter(f tariff.Filter) error {
	if len(f) > maxFilterBytes {
		return errFilter
	}
	return nil
}
