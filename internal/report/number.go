package report

import (
	"math"
	"strconv"
	"strings"
)

// Number spells a figure for reading: three significant digits below 100, and
// whole above that, with its thousands set apart.
func Number(v float64) string {
	switch size := math.Abs(v); {
	case math.IsNaN(v) || math.IsInf(v, 0):
		return "–"
	case size < 100:
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64)
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	text := strconv.FormatFloat(v, 'f', 0, 64)
	first := strings.IndexAny(text, "123456789")
	for i := len(text) - 3; i > first; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// Size spells a number of bytes, such as "1.5 MiB".
func Size(bytes float64) string {
	for _, unit := range []string{"B", "KiB", "MiB", "GiB"} {
		if bytes < 999.5 {
			return Number(bytes) + " " + unit
		}
		bytes /= 1024
	}
	return Number(bytes) + " TiB"
}
