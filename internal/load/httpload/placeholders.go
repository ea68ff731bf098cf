package httpload

import (
	"encoding/binary"
	"encoding/hex"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/evenkeel-go/evenkeel/internal/load/tape"
)

// endless stands for more variants than any cache holds.
const endless = 1_000_000_000

func varies(text string) bool {
	return strings.Contains(text, "{{") && tape.Placeholder.MatchString(text)
}

// A placeholder is {{seq}}, {{uuid}} or {{random low high}}.
type placeholder struct {
	name      string
	low, high int64
}

// cutPlaceholder returns the text around the first one. With none, all of it is before.
func cutPlaceholder(text string) (before string, p placeholder, after string) {
	const longest = 80
	for from := 0; ; from++ {
		i := strings.Index(text[from:], "{{")
		if i < 0 {
			return text, placeholder{}, ""
		}
		from += i
		if inner, _, closed := strings.Cut(text[from+2:min(from+longest, len(text))], "}}"); closed {
			if p, ok := parsePlaceholder(strings.Trim(inner, " ")); ok {
				return text[:from], p, text[from+len(inner)+len("{{}}"):]
			}
		}
	}
}

func parsePlaceholder(inner string) (placeholder, bool) {
	bounds, random := strings.CutPrefix(inner, "random ")
	if !random {
		return placeholder{name: inner}, inner == "seq" || inner == "uuid"
	}
	first, second, _ := strings.Cut(strings.TrimLeft(bounds, " "), " ")
	a, errA := strconv.ParseInt(first, 10, 62)
	b, errB := strconv.ParseInt(strings.TrimLeft(second, " "), 10, 62)
	return placeholder{"random", min(a, b), max(a, b)}, errA == nil && errB == nil
}

func appendFilled(filled []byte, text string, seq int64) []byte {
	for text != "" {
		before, p, after := cutPlaceholder(text)
		filled, text = append(filled, before...), after
		switch p.name {
		case "seq":
			filled = strconv.AppendInt(filled, seq, 10)
		case "uuid":
			filled = appendUUID(filled)
		case "random":
			filled = strconv.AppendInt(filled, p.low+rand.Int64N(p.high-p.low+1), 10)
		}
	}
	return filled
}

func appendUUID(text []byte) []byte {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], rand.Uint64()&^0xf000|0x4000) // version 4
	binary.BigEndian.PutUint64(id[8:], rand.Uint64()>>2|1<<63)      // variant 1
	for _, group := range [...][]byte{id[:4], id[4:6], id[6:8], id[8:10]} {
		text = append(hex.AppendEncode(text, group), '-')
	}
	return hex.AppendEncode(text, id[10:])
}

// variants returns how many texts one can become.
func variants(text string) int64 {
	n := int64(1)
	for text != "" {
		var p placeholder
		if _, p, text = cutPlaceholder(text); p.name == "seq" || p.name == "uuid" {
			return endless
		}
		n = min(n*min(p.high-p.low+1, endless), endless)
	}
	return n
}
