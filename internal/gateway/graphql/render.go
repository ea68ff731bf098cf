package graphql

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"golang.org/x/net/http/httpguts"

	"github.com/evenkeel-go/evenkeel/internal/gateway/message"
	"github.com/evenkeel-go/evenkeel/internal/gateway/routing"
)

// A scope is what the placeholders of one call stand for. Whatever they hold is
// escaped for its place, and so stays a value. It keeps its first fault.
type scope struct {
	client              *Client
	args, parent, batch *value

	fault *fault
	// pointless is set if the call would lack what says which thing it asks for.
	pointless bool
}

func (s *scope) fail(f *fault) {
	if s.fault == nil {
		s.fault = f
	}
}

var errNoIdentity = faultf(codeNoIdentity, "this field needs to know who you are; sign in")

// lookUp never lets an identity be left out, which could ask for everyone's data.
func (s *scope) lookUp(p placeholder) (v *value) {
	for _, ref := range p {
		if v = s.follow(ref); !v.isNull() {
			return v
		}
	}
	if p[len(p)-1].root == fromIdentity {
		s.fail(errNoIdentity)
	}
	return v
}

func (s *scope) follow(ref reference) *value {
	switch id := s.client.Identity; {
	case ref.root == fromArgs:
		return s.args.at(ref.trail)
	case ref.root == fromParent:
		return s.parent.at(ref.trail)
	case ref.root == fromBatch:
		return s.batch
	case ref.root == fromClient:
		return stringValue(s.client.Address)
	case ref.root == fromHeader && s.client.Header.Has(ref.trail[0]):
		return stringValue(s.client.Header.Joined(ref.trail[0]))
	case ref.root != fromIdentity || id == nil:
	case ref.trail[0] == "sub" && id.Subject != "":
		return stringValue(id.Subject)
	case id.Claim(ref.trail[0]) != "":
		text, _ := json.Marshal(id.Claims[ref.trail[0]]) // it came from JSON
		return split(string(text))
	}
	return nil
}

// text fills a template. A list's items are joined by commas. It reports false if
// a placeholder is null.
func (s *scope) text(t *template, escape func(string) string) (text string, whole bool) {
	if len(t.placeholders) == 0 {
		return t.literals[0], true
	}
	var b strings.Builder
	whole = true
	for i, p := range t.placeholders {
		v := s.lookUp(p)
		whole = whole && !v.isNull()
		b.Grow(len(t.literals[i]) + len(v.json()))
		b.WriteString(t.literals[i])
		for j, item := range v.each() {
			if j > 0 {
				b.WriteByte(',')
			}
			b.WriteString(escape(item.String()))
		}
	}
	b.WriteString(t.literals[len(t.placeholders)])
	return b.String(), whole
}

func asItIs(text string) string { return text }

// escapeInURL leaves only what means the same in every part of one.
func escapeInURL(text string) string {
	for i := range len(text) {
		if c := text[i]; c-'0' > 9 && c|0x20-'a' > 'z'-'a' && c != '-' {
			return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
		}
	}
	return text
}

// value keeps the type of a placeholder that stands alone.
func (s *scope) value(t *template) *value {
	if p := t.only(); p != nil {
		return s.lookUp(p)
	}
	if text, whole := s.text(t, asItIs); whole {
		return stringValue(text)
	}
	return nil
}

// appendJSON leaves out a member whose placeholder is missing. Anywhere else, that is null.
func (s *scope) appendJSON(dst []byte, sh *shape) (_ []byte, present bool) {
	switch sh.kind {
	case ast.StringValue:
		if v := s.value(&sh.template); v != nil {
			return append(dst, v.text...), true
		}
		return append(dst, "null"...), false
	case ast.ListValue:
		dst = append(dst, '[')
		for i := range sh.items {
			dst, _ = s.appendJSON(appendComma(dst), &sh.items[i])
		}
		return append(dst, ']'), true
	case ast.ObjectValue:
		dst = append(dst, '{')
		for i := range sh.items {
			if longer, present := s.appendJSON(appendName(dst, sh.items[i].name), &sh.items[i]); present {
				dst = longer
			}
		}
		return append(dst, '}'), true
	}
	return append(dst, sh.raw...), true
}

var (
	errBadSegment = faultf(codeBadInput, `a value in a path cannot be empty, or have "." or ".." as a part`)
	errBadHeader  = faultf(codeBadInput, "a value in a header cannot have a control character")
)

func (s *scope) call(from *source) Call {
	c := Call{Route: from.route, Method: from.method, Target: s.path(from) + s.query(from), Pattern: from.pattern}
	for i := range from.headers {
		if text, whole := s.text(&from.headers[i].template, asItIs); !httpguts.ValidHeaderFieldValue(text) {
			s.fail(errBadHeader)
		} else if whole {
			c.Header.Add(from.headers[i].name, text)
		}
	}
	usual := message.Header{{Name: "Accept", Value: "application/json"}, {Name: "Content-Type", Value: "application/json"}}
	if from.body != nil {
		c.Body, _ = s.appendJSON(nil, from.body)
	} else {
		usual = usual[:1]
	}
	for _, f := range usual {
		if !c.Header.Has(f.Name) {
			c.Header = append(c.Header, f)
		}
	}
	return c
}

func (s *scope) path(from *source) string {
	path, whole := s.text(&from.path, func(text string) string {
		if text == "" { // /users/{id} would be all of them
			s.fail(errBadSegment)
		}
		return escapeInURL(text)
	})
	for _, p := range from.path.placeholders {
		whole = whole && (len(s.lookUp(p).each()) > 0 || p[0].root == fromBatch)
	}
	if s.pointless = s.pointless || !whole; whole && routing.CheckPath(path) != nil {
		s.fail(errBadSegment)
	}
	return path
}

// query leaves out a parameter that is null. Without one of the parent's, the call
// would ask for other things than that parent's.
func (s *scope) query(from *source) (query string) {
	var pairs []string
	for i := range from.query {
		p := &from.query[i]
		for _, holder := range p.template.placeholders {
			s.pointless = s.pointless || holder[len(holder)-1].root == fromParent && len(s.lookUp(holder).each()) == 0
		}
		if only := p.template.only(); only != nil && p.repeats {
			for _, item := range s.lookUp(only).each() {
				pairs = append(pairs, p.name+"="+escapeInURL(item.String()))
			}
		} else if text, whole := s.text(&p.template, escapeInURL); whole {
			pairs = append(pairs, p.name+"="+text)
		}
	}
	if len(pairs) == 0 {
		return ""
	}
	return "?" + strings.Join(pairs, "&")
}
