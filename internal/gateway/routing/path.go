package routing

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ErrClimbs is the error for a path with a "." or ".." segment in any spelling.
// Servers resolve those in different ways, so no route can be said to cover it.
var ErrClimbs = errors.New(`the path has a "." or ".." segment, or a NUL; resolve it before sending`)

// A Prefix is the start of the paths that a route takes. One that does not end in
// "/" still covers only whole segments: /api takes /api/x, but not /apix.
type Prefix string

// UnmarshalText takes a prefix with or without its escapes.
func (p *Prefix) UnmarshalText(text []byte) error {
	plain := unescape(string(text), isOrdinary)
	switch {
	case !strings.HasPrefix(plain, "/"):
		return fmt.Errorf("expected a path that starts with a slash, such as /api/, but found %q", text)
	case strings.ContainsAny(plain, "*{"):
		return fmt.Errorf("%q: a path is a prefix, and has no patterns; /api/ takes all that starts so", text)
	case bytes.ContainsAny(text, "?#") || CheckPath(plain) != nil || loosen(plain) != strings.ToLower(plain):
		return fmt.Errorf(`%q: a route's path cannot have "?", "#", ";", "\", "//", "..", or an escaped slash`, text)
	}
	*p = Prefix(plain)
	return nil
}

func covers(prefix, path string) bool {
	rest, ok := strings.CutPrefix(path, prefix)
	return ok && (rest == "" || rest[0] == '/' || rest[0] == ';' || strings.HasSuffix(prefix, "/"))
}

// Strip cuts the prefix off a target that it covers, and leaves the rest as sent.
func (p Prefix) Strip(target string) string {
	for range len(strings.TrimSuffix(string(p), "/")) {
		if c, ok := escapeAt(target); ok && isOrdinary(c) {
			target = target[len("%00"):]
		} else {
			target = target[1:]
		}
	}
	if !strings.HasPrefix(target, "/") {
		return "/" + target
	}
	return target
}

// CheckPath returns [ErrClimbs] or nil.
func CheckPath(path string) error {
	if isPlain(path) {
		return nil
	}
	for _, reading := range readings(path) {
		for segment := range strings.SplitSeq(reading, "/") {
			if segment = strings.TrimRight(segment, " \t"); segment == "." || segment == ".." || strings.Contains(segment, "\x00") {
				return ErrClimbs
			}
		}
	}
	return nil
}

// isPlain reports whether every server reads the path alike. Most are so.
func isPlain(path string) bool {
	for i := range len(path) {
		switch c := path[i]; {
		case c == '%' || c == ';' || c == '\\' || c == 0 || 'A' <= c && c <= 'Z' || c >= 0x80:
			return false
		case (c == '/' || c == '.') && i > 0 && path[i-1] == '/':
			return false
		}
	}
	return true
}

// readings are what lenient servers make of a path. They decode it up to twice, and
// before or after each time may cut parameters off, or take a backslash for a slash.
func readings(path string) []string {
	decode := func(p string) string { return unescape(p, isAny) }
	all := []string{path}
	for _, step := range [...]func(string) string{
		turnSlashes, cutParameters, turnSlashes, decode, turnSlashes, cutParameters, turnSlashes, decode, turnSlashes, cutParameters, turnSlashes,
	} {
		for _, before := range all {
			if after := step(before); !slices.Contains(all, after) {
				all = append(all, after)
			}
		}
	}
	for i := range all {
		all[i] = flatten(all[i])
	}
	return all
}

func turnSlashes(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// loosen decodes every escape, takes a backslash for a slash, drops parameters and
// empty segments, and ignores letter case.
func loosen(path string) string { return flatten(cutParameters(turnSlashes(unescape(path, isAny)))) }

func flatten(path string) string {
	for strings.Contains(path, "//") {
		path = strings.ReplaceAll(path, "//", "/")
	}
	return strings.ToLower(path)
}

func cutParameters(path string) string {
	if !strings.Contains(path, ";") {
		return path
	}
	segments := strings.Split(path, "/")
	for i := range segments {
		segments[i], _, _ = strings.Cut(segments[i], ";")
	}
	return strings.Join(segments, "/")
}

// isOrdinary reports whether a byte means the same in a path, escaped or not.
func isOrdinary(c byte) bool { return c != '/' && c != '\\' && c != ';' && c != '%' }
func isAny(byte) bool        { return true }

// unescape decodes the escapes of the bytes wanted, and leaves all else.
func unescape(s string, wanted func(byte) bool) string {
	if !strings.Contains(s, "%") {
		return s
	}
	out := make([]byte, 0, len(s))
	for s != "" {
		if c, ok := escapeAt(s); ok && wanted(c) {
			out, s = append(out, c), s[len("%00"):]
		} else {
			out, s = append(out, s[0]), s[1:]
		}
	}
	return string(out)
}

func escapeAt(s string) (byte, bool) {
	if len(s) < len("%00") || s[0] != '%' {
		return 0, false
	}
	c, err := strconv.ParseUint(s[1:3], 16, 8)
	return byte(c), err == nil
}
