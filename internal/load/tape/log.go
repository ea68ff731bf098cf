package tape

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// logTime matches the time that comes before the request in the common and combined formats.
var logTime = regexp.MustCompile(`\[\d[^\]]*\d:\d\d:\d\d[^\]]*\][^"]*"`)

// parseLog reads a line of nginx's or Apache's access log.
func (r *reader) parseLog(line string) error {
	_, rest, _ := strings.Cut(line, "[")
	_, rest, _ = strings.Cut(rest, "]")
	_, rest, _ = strings.Cut(rest, `"`)
	logged, closed := unquoteLogged(rest)
	if !closed {
		return errors.New(`expected a line of an access log, with [its time] and then "GET /path HTTP/1.1"`)
	}
	return r.addLogged(logged)
}

// addLogged skips what a server logs of clients that sent no request, or junk.
func (r *reader) addLogged(requestLine string) error {
	method, target, _ := strings.Cut(requestLine, " ")
	if i := strings.LastIndex(target, " HTTP/"); i >= 0 {
		target = target[:i]
	}
	method, methodErr := ParseMethod(method)
	target, targetErr := ParseTarget(escape(target))
	if methodErr == nil && targetErr == nil {
		return r.add(Request{Method: strings.Clone(method), Target: strings.Clone(target)}) // not the whole line
	}
	r.Skipped++
	return nil
}

// unquoteLogged reads up to a closing quote. nginx writes an odd byte as \x22, and Apache a quote as \".
func unquoteLogged(text string) (plain string, closed bool) {
	var out []byte
	for {
		i := strings.IndexAny(text, `"\`)
		if i < 0 || text[i:] == `\` {
			return "", false
		}
		if out = append(out, text[:i]...); text[i] == '"' {
			return string(out), true
		}
		c, _, rest, err := strconv.UnquoteChar(text[i:], '"')
		if err != nil || c > 0xff {
			c, rest = '\\', text[i+1:]
		}
		out, text = append(out, byte(c)), rest
	}
}
