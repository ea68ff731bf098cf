package graphql

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"golang.org/x/net/http/httpguts"

	"github.com/evenkeel-go/evenkeel/internal/config"
	"github.com/evenkeel-go/evenkeel/internal/gateway/auth"
	"github.com/evenkeel-go/evenkeel/internal/gateway/routing"
)

// A source is a field's @http.
type source struct {
	route, method string
	written       string // its path, as the schema has it
	path          template
	pattern       string // see Call.Pattern
	query         []parameter
	headers       []parameter
	body          *shape // or nil
	pick          trail
	batch         *batching // or nil

	writes     bool // it is a mutation's, and so is never shared
	usesParent bool // outside its batch's key and item
}

// A parameter is one of a query, or a header.
type parameter struct {
	name     string
	template template
	repeats  bool // for each item of a list, which are otherwise joined by commas
}

// batching says how the parents of one field share a call.
type batching struct {
	key   template
	item  *shape // or nil, for the key itself
	match trail  // in each row; nil if the reply is an object by key
	max   int

	id  string   // the same for fields that can share a call
	bit batchSet // of its endpoint
}

// A batchSet has a bit for each batch endpoint. Past 64 they share bits, which
// can only make a batch wait for a call that has nothing to add to it.
type batchSet uint64

const defaultBatchMax = 100

// A sourceReader reads the directive of one field.
type sourceReader struct {
	*schemaReader
	field *ast.FieldDefinition
	roots map[root]bool // that have been referred to
}

func (sr *schemaReader) readSource(object *ast.Definition, f *ast.FieldDefinition, d *ast.Directive) *source {
	r := sourceReader{sr, f, map[root]bool{}}
	s := &source{route: r.text(argument(d, "route")), written: r.text(argument(d, "path")), pick: trailOf(r.text(argument(d, "pick"))), writes: object == r.Mutation}
	if s.method = http.MethodGet; argument(d, "body") != nil || s.writes {
		s.method = http.MethodPost
	}
	s.method = cmp.Or(strings.ToUpper(r.text(argument(d, "method"))), s.method)
	r.checkRoute(s, d.Position)
	r.readTarget(s, d)
	r.readHeaders(s, argument(d, "headers"))
	if body := argument(d, "body"); body != nil {
		if s.body = new(r.shape(body)); s.method == http.MethodGet {
			r.failf(d.Position, "a GET has no body")
		}
	}
	s.usesParent = r.roots[fromParent]
	if batch := argument(d, "batch"); (batch != nil) != r.roots[fromBatch] {
		r.failf(d.Position, "batch and the placeholder {batch} go together: one says what each parent adds, and the other where")
	} else if batch != nil {
		r.readBatch(s, batch)
	}
	if r.roots[fromParent] && (object == r.Query || s.writes) {
		r.failf(d.Position, "%s.%s has no parent", object.Name, f.Name)
	}
	return s
}

var methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}

func (r sourceReader) checkRoute(s *source, p *ast.Position) {
	switch route, ok := r.Routes[s.route]; {
	case !ok:
		r.failf(p, "%v", config.Unknown("route", s.route, slices.Sorted(maps.Keys(r.Routes))))
	case !slices.Contains(methods, s.method):
		r.failf(p, "%v", config.Unknown("method", s.method, methods))
	case len(route.Methods) > 0 && !slices.Contains(route.Methods, s.method):
		r.failf(p, "the route %s does not take %s", s.route, s.method)
	}
}

func (r sourceReader) readTarget(s *source, d *ast.Directive) {
	path, query, _ := strings.Cut(s.written, "?")
	s.path = r.template(path, d.Position)
	plain := strings.Join(s.path.literals, "-")
	if len(s.path.placeholders) > 0 {
		s.pattern = plain
	}
	if !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || routing.CheckPath(plain) != nil || strings.ContainsAny(plain+query, " \t\n#") {
		r.failf(d.Position, `the path %q must be the whole one on the back end, from its "/", with no host, space, "#" or ".."`, s.written)
	}
	for pair := range strings.FieldsFuncSeq(query, func(c rune) bool { return c == '&' }) {
		name, text, _ := strings.Cut(pair, "=")
		if s.query = append(s.query, parameter{name: name, template: r.template(text, d.Position)}); strings.Contains(name, "{") {
			r.failf(d.Position, "a parameter's name cannot be a placeholder")
		}
	}
	for _, member := range r.members(argument(d, "query")) {
		if kind := member.Value.Kind; kind == ast.ListValue || kind == ast.ObjectValue {
			r.failf(member.Position, "the parameter %s must be a single value", member.Name)
		}
		p := parameter{member.Name, r.template(member.Value.Raw, member.Position), true}
		for i, literal := range p.template.literals {
			p.template.literals[i] = url.QueryEscape(literal)
		}
		s.query = append(s.query, p)
	}
}

func (r sourceReader) readHeaders(s *source, list *ast.Value) {
	if list == nil {
		return
	}
	lines := list.Children
	if list.Kind != ast.ListValue {
		lines = ast.ChildValueList{{Value: list}}
	}
	for _, line := range lines {
		name, text, ok := strings.Cut(r.text(line.Value), ":")
		if name = http.CanonicalHeaderKey(name); !ok || !httpguts.ValidHeaderFieldName(name) {
			r.failf(list.Position, `a header is written "Name: value", but found %v`, line.Value)
		} else if name == "Host" || strings.HasPrefix(name, auth.HeaderPrefix) || strings.HasPrefix(name, "X-Forwarded-") {
			r.failf(list.Position, "the header %s is the gateway's own; see the route's auth, claims and request_headers", name)
		}
		s.headers = append(s.headers, parameter{name: name, template: r.template(strings.TrimSpace(text), list.Position)})
	}
}

func (r sourceReader) readBatch(s *source, v *ast.Value) {
	b := &batching{max: defaultBatchMax}
	s.batch, r.roots[fromBatch] = b, false
	for _, member := range r.members(v) {
		switch member.Name {
		case "key":
			b.key = r.template(r.text(member.Value), member.Position)
		case "item":
			b.item = new(r.shape(member.Value))
		case "match":
			b.match = trailOf(r.text(member.Value))
		case "max":
			if b.max, _ = strconv.Atoi(member.Value.Raw); b.max < 1 {
				r.failf(member.Position, "max must be a whole number, from 1")
			}
		default:
			r.failf(member.Position, "%v", config.Unknown("key", member.Name, []string{"key", "item", "match", "max"}))
		}
	}
	if len(b.key.placeholders) == 0 || r.roots[fromBatch] || s.writes {
		r.failf(v.Position, `a batch is for a field that reads, and needs a key such as "{parent.seller_id}"`)
	}
	endpoint := s.route + " " + s.method + " " + s.written
	if _, ok := r.batches[endpoint]; !ok {
		r.batches[endpoint] = len(r.batches)
	}
	b.id, b.bit = fmt.Sprintf("%s %#v %q %d", endpoint, b.match, s.pick, b.max), 1<<(r.batches[endpoint]%64)
}

func (r sourceReader) members(v *ast.Value) ast.ChildValueList {
	if v == nil {
		return nil
	}
	if v.Kind != ast.ObjectValue {
		r.failf(v.Position, "expected {name: value}, but found %v", v)
		return nil
	}
	return v.Children
}

func (r sourceReader) shape(v *ast.Value) shape {
	s := shape{kind: v.Kind, raw: v.Raw}
	if v.Kind == ast.StringValue || v.Kind == ast.BlockValue || v.Kind == ast.EnumValue {
		s.kind, s.template = ast.StringValue, r.template(v.Raw, v.Position)
	}
	for _, child := range v.Children {
		s.items = append(s.items, r.shape(child.Value))
		s.items[len(s.items)-1].name = child.Name
	}
	return s
}

func (r sourceReader) template(text string, p *ast.Position) template {
	t, err := parseTemplate(text)
	if err != nil {
		r.failf(p, "%v", err)
	}
	for _, ref := range slices.Concat(t.placeholders...) {
		if r.roots[ref.root] = true; ref.root == fromIdentity && !r.HasAuth {
			r.failf(p, "{identity.%s} needs auth on the GraphQL route", ref.trail[0])
		} else if ref.root == fromArgs {
			r.checkArgument(ref.trail, p)
		}
	}
	return t
}

// checkArgument follows a trail for as long as the schema says what is there.
func (r sourceReader) checkArgument(t trail, p *ast.Position) {
	types := map[string]*ast.Type{}
	for _, a := range r.field.Arguments {
		types[a.Name] = a.Type
	}
	for _, name := range t {
		found := types[name]
		if found == nil {
			r.failf(p, "%v", config.Unknown("argument", name, slices.Sorted(maps.Keys(types))))
			return
		}
		input := r.Types[found.NamedType]
		if input == nil || input.Kind != ast.InputObject {
			return
		}
		clear(types)
		for _, f := range input.Fields {
			types[f.Name] = f.Type
		}
	}
}
