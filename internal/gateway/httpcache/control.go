package httpcache

import (
	"strings"
	"time"
)

const (
	unstated time.Duration = -1
	// longest is what a larger number of seconds stands for (RFC 9111, section 1.2.2).
	longest = 1 << 31 * time.Second
)

// A control is what a Cache-Control field says to a shared cache.
type control struct {
	public, private, noStore, noCache bool
	mustRevalidate, mustUnderstand    bool

	maxAge, sharedMaxAge, staleIfError, staleWhileRevalidate time.Duration // or unstated
}

// parseControl takes the strictest reading of anything unclear: private="X" is
// private, a bad number is 0, and of two numbers the lower holds.
func parseControl(field string) control {
	c := control{maxAge: unstated, sharedMaxAge: unstated, staleIfError: unstated, staleWhileRevalidate: unstated}
	for field != "" {
		var directive string
		directive, field = cutItem(field)
		name, value, _ := strings.Cut(directive, "=")
		switch strings.ToLower(strings.TrimSpace(name)) {
		case "public":
			c.public = true
		case "private":
			c.private = true
		case "no-store":
			c.noStore = true
		case "no-cache":
			c.noCache = true
		case "must-revalidate", "proxy-revalidate":
			c.mustRevalidate = true
		case "must-understand":
			c.mustUnderstand = true
		case "max-age":
			lower(&c.maxAge, value)
		case "s-maxage":
			lower(&c.sharedMaxAge, value)
		case "stale-if-error":
			lower(&c.staleIfError, value)
		case "stale-while-revalidate":
			lower(&c.staleWhileRevalidate, value)
		}
	}
	return c
}

func lower(d *time.Duration, value string) {
	if seconds := parseSeconds(strings.Trim(value, `"`)); *d == unstated || seconds < *d {
		*d = seconds
	}
}

// cutItem cuts a list at its first comma outside quotes. A quote that is never
// closed is none, so that it cannot hide a "private" after it.
func cutItem(list string) (item, rest string) {
	quoted := false
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && quoted:
			i++
		case c == ',' && !quoted:
			return strings.TrimSpace(list[:i]), list[i+1:]
		}
	}
	if quoted {
		list, rest, _ = strings.Cut(list, ",")
		rest = strings.ReplaceAll(rest, `"`, "")
	}
	return strings.TrimSpace(list), rest
}

// parseSeconds returns 0 for anything but digits.
func parseSeconds(digits string) time.Duration {
	var seconds int64
	for _, c := range []byte(digits) {
		if c < '0' || c > '9' {
			return 0
		}
		seconds = min(seconds*10+int64(c-'0'), int64(longest/time.Second))
	}
	return time.Duration(seconds) * time.Second
}
