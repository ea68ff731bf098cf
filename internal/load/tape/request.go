package tape

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/http/httpguts"
)

// A Request is one to send. Its method, target and headers are safe to put on the wire.
type Request struct {
	Method string // empty if the tape does not say
	Target string // the path and query
	Header []Header
	Body   string
	Tag    string // the tape's own name for its route
}

// A Header is one field.
type Header struct{ Name, Value string }

// ParseHeader reads "Name: value".
func ParseHeader(text string) (Header, error) {
	name, value, found := strings.Cut(text, ":")
	if !found {
		return Header{}, errors.New("a header is written as Name: value")
	}
	return newHeader(name, value)
}

func newHeader(name, value string) (Header, error) {
	h := Header{strings.TrimSpace(name), strings.Trim(value, " \t")}
	switch {
	case !httpguts.ValidHeaderFieldName(h.Name):
		return Header{}, errors.New("a header's name is empty, or has a character that HTTP forbids")
	case !httpguts.ValidHeaderFieldValue(h.Value):
		return Header{}, fmt.Errorf("the header %.40s has a line break or another control character", h.Name)
	}
	return h, nil
}

// ParseMethod returns a method in capitals. It may be empty.
func ParseMethod(text string) (string, error) {
	switch method := strings.ToUpper(text); {
	case method == "CONNECT":
		return "", errors.New("CONNECT cannot be tested, since it opens a tunnel to another host")
	case method == "" || httpguts.ValidHeaderFieldName(method):
		return method, nil
	}
	return "", errors.New("the method is not a word such as GET or POST")
}

// ParseTarget returns the path and query of a URL or a path, escaped where they
// have to be and otherwise as they were written.
func ParseTarget(text string) (string, error) {
	if !utf8.ValidString(text) {
		return "", errors.New("the URL is not in UTF-8; save the file as UTF-8")
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == 0x7f }) {
		return "", errors.New("the URL has a control character")
	}
	text, _, _ = strings.Cut(text, "#")
	if isAbsolute(text) {
		origin, rest := SplitURL(text)
		if u, err := url.Parse(origin); err != nil || u.Host == "" {
			return "", errors.New("the URL's host is not valid")
		}
		text = "/" + strings.TrimPrefix(rest, "/")
	}
	if !strings.HasPrefix(text, "/") {
		return "", errors.New("expected a path that starts with /, or an http or https URL")
	}
	return escape(text), nil
}

// SplitURL cuts an absolute URL where its host ends.
func SplitURL(text string) (origin, rest string) {
	_, afterScheme, _ := strings.Cut(text, "://")
	if i := strings.IndexAny(afterScheme, "/?#"); i >= 0 {
		rest = afterScheme[i:]
	}
	return text[:len(text)-len(rest)], rest
}

func isAbsolute(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// Placeholder matches text that is filled in anew for each request.
var Placeholder = regexp.MustCompile(`\{\{ {0,8}(?:seq|uuid|random {1,8}-?\d{1,18} {1,8}-?\d{1,18}) {0,8}\}\}`)

// escape encodes the bytes that cannot stand in a request line, but for a placeholder's spaces.
func escape(target string) string {
	if !strings.ContainsFunc(target, func(r rune) bool { return r <= ' ' || r >= 0x7f }) {
		return target
	}
	var escaped strings.Builder
	placeholders := Placeholder.FindAllStringIndex(target, -1)
	for i := 0; i < len(target); i++ {
		switch c := target[i]; {
		case len(placeholders) > 0 && i == placeholders[0][0]:
			escaped.WriteString(target[i:placeholders[0][1]])
			i, placeholders = placeholders[0][1]-1, placeholders[1:]
		case c <= ' ' || c >= 0x7f:
			fmt.Fprintf(&escaped, "%%%02X", c)
		default:
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}
