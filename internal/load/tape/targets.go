package tape

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// parseTarget reads a line of URL lines, vegeta's targets or Yandex.Tank's URI
// ammo, which differ only in what they allow around a URL:
//
//	[Cookie: a=1]             ammo: a header for all that follow
//	/items?page=2 listing     ammo: a path and its tag
//	POST http://shop/orders   vegeta: a method,
//	Content-Type: text/csv    its headers,
//	@order.csv                and its body
func (r *reader) parseTarget(line string) error {
	words := fields(line)
	switch {
	case line[0] == '[':
		return r.parseSticky(line)
	case isTarget(words[0]):
		r.takesMore = false
		return r.addTarget("", words)
	case len(words) > 1 && isTarget(words[1]) && !strings.Contains(words[0], ":"):
		r.takesMore = true
		return r.addTarget(words[0], words[1:])
	case r.takesMore && line[0] == '@':
		r.takesMore = false
		return r.addBodyFile(strings.TrimSpace(line[1:]))
	case r.takesMore && strings.Contains(words[0], ":") && !strings.Contains(words[0], "://"):
		return r.addHeader(line)
	}
	return errors.New("expected a request, such as /items?page=2 or GET http://host/items")
}

func isTarget(word string) bool { return word[0] == '/' || isAbsolute(word) }

// fields splits a line at spaces, but for those within a placeholder.
func fields(line string) []string {
	if !strings.Contains(line, "{{") {
		return strings.Fields(line)
	}
	const glue = "\xff\xfe" // which no UTF-8 holds
	words := strings.Fields(Placeholder.ReplaceAllStringFunc(line, func(p string) string { return strings.ReplaceAll(p, " ", glue) }))
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], glue, " ")
	}
	return words
}

func (r *reader) addTarget(method string, words []string) error {
	request := Request{Method: method, Target: words[0], Header: r.sticky}
	switch rest := words[1:]; {
	case len(rest) == 0, len(rest) == 1 && strings.HasPrefix(rest[0], "HTTP/"):
	case r.Format == Ammo, len(rest) == 1 && method == "" && words[0][0] == '/' && r.Format != URLs:
		request.Tag = strings.Join(rest, " ")
	default:
		return errors.New("there is more after the URL; write a space in it as %20")
	}
	path, _, _ := strings.Cut(request.Target, "?")
	if _, err := url.PathUnescape(path); err != nil {
		return errors.New("the path has a % that starts no escape; write it as %25")
	}
	return r.add(request)
}

func (r *reader) addHeader(line string) error {
	last := &r.Requests[len(r.Requests)-1]
	if len(last.Header) == maxHeaders {
		return errManyHeaders
	}
	h, err := ParseHeader(line)
	last.Header = append(slices.Clip(last.Header), h)
	return err
}

func (r *reader) addBodyFile(name string) (err error) {
	if r.ReadBody == nil {
		return errors.New("a body cannot come from a file here")
	}
	if r.Requests[len(r.Requests)-1].Body, err = r.ReadBody(name); err != nil {
		return fmt.Errorf("its body: %w", err)
	}
	return nil
}

// parseSticky reads [Name: value]. Requests share the list, so it is never changed in place.
func (r *reader) parseSticky(line string) error {
	inner, closed := strings.CutSuffix(line[1:], "]")
	if !closed || !strings.Contains(inner, ":") || strings.HasPrefix(inner, "{") {
		return errors.New("expected [Name: value]; for JSON, put one object on each line, with no array around them")
	}
	h, err := ParseHeader(inner)
	r.sticky = slices.DeleteFunc(slices.Clone(r.sticky), func(old Header) bool { return strings.EqualFold(old.Name, h.Name) })
	if r.sticky = append(r.sticky, h); len(r.sticky) > maxHeaders {
		return errManyHeaders
	}
	return err
}
