package graphql

import (
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

//go:embed directives.graphql
var directivesText string

var directives = &ast.Source{Name: "built in", Input: directivesText, BuiltIn: true}

// A schema is the types, and where each field comes from. It does not change.
type schema struct {
	*ast.Schema
	origins map[*ast.FieldDefinition]*origin
	// tags say, for each interface and union, how its values name their types.
	tags          map[*ast.Definition]*tags
	introspection *introspection // nil if it is off
}

// An origin is where a field comes from: a call, a function, or else its parent.
type origin struct {
	scopes  []string
	source  *source
	builtin func(parent, args *value) *value
	from    trail
}

type tags struct {
	at    trail
	names [][2]string // of each possible type: its own, and its tag
}

// A Route is what a schema may rely on, of one that has a name.
type Route struct {
	Methods []string // or none, for all
}

// A schemaReader lists every fault that it finds.
type schemaReader struct {
	*schema
	Setting
	batches map[string]int // each batch endpoint's number
	errs    fileFaults
}

func readSchema(sources []*ast.Source, s Setting) (*schema, error) {
	parsed, err := gqlparser.LoadSchema(append([]*ast.Source{directives}, sources...)...)
	if err != nil {
		return nil, placed(err)
	}
	r := &schemaReader{Setting: s, batches: map[string]int{}, schema: &schema{
		Schema: parsed, origins: map[*ast.FieldDefinition]*origin{}, tags: map[*ast.Definition]*tags{},
	}}
	if parsed.Query == nil {
		return nil, fmt.Errorf("%s has no type Query", sources[0].Name)
	}
	if parsed.Subscription != nil {
		r.failf(parsed.Subscription.Position, "subscriptions are not served; give their back end a route of its own")
	}
	r.hideOwn()
	for _, name := range slices.Sorted(maps.Keys(parsed.Types)) {
		r.readType(parsed.Types[name])
	}
	if s.introspects() {
		r.introspect()
	}
	return r.schema, r.errs.orNil()
}

// placed words an error of the parser as ours are.
func placed(err error) error {
	if e, ok := errors.AsType[*gqlerror.Error](err); ok && len(e.Locations) > 0 {
		return fmt.Errorf("%v line %d: %s", e.Extensions["file"], e.Locations[0].Line, e.Message)
	}
	return err
}

func (r *schemaReader) failf(p *ast.Position, format string, args ...any) {
	r.errs = append(r.errs, fmt.Sprintf("%s line %d: %s", p.Src.Name, p.Line, fmt.Sprintf(format, args...)))
}

// hideOwn takes out what clients have no use for, and @defer, which is not served.
func (r *schemaReader) hideOwn() {
	maps.DeleteFunc(r.Types, func(_ string, d *ast.Definition) bool { return d.Position.Src == directives })
	maps.DeleteFunc(r.Directives, func(name string, d *ast.DirectiveDefinition) bool {
		return d.Position.Src == directives || name == "defer"
	})
}

func (r *schemaReader) readType(d *ast.Definition) {
	if d.IsAbstractType() {
		r.readTags(d)
	}
	for _, f := range d.Fields {
		switch {
		case r.Types[f.Type.Name()] == nil:
			r.failf(f.Position, "the type %s is only for directives", f.Type.Name())
		case d.Kind == ast.Object:
			r.origins[f] = r.readOrigin(d, f)
		case slices.ContainsFunc(f.Directives, isOurs):
			r.failf(f.Position, "%s.%s has a directive that works only on a type's own fields; put it on each type that implements %[1]s", d.Name, f.Name)
		}
	}
}

func isOurs(d *ast.Directive) bool { return d.Definition.Position.Src == directives }

func (r *schemaReader) readTags(d *ast.Definition) {
	t := &tags{at: trail{"__typename"}}
	if from := d.Directives.ForName("typeFrom"); from != nil {
		t.at = trailOf(r.text(argument(from, "path")))
	}
	for _, object := range r.objectsOf(d) {
		names := [2]string{object.Name, object.Name}
		if is := object.Directives.ForName("typeIs"); is != nil {
			names[1] = r.text(argument(is, "value"))
		}
		t.names = append(t.names, names)
	}
	r.tags[d] = t
}

// objectsOf returns the types that a value of a composite type can have.
func (s *schema) objectsOf(d *ast.Definition) []*ast.Definition {
	if d.Kind == ast.Object {
		return []*ast.Definition{d}
	}
	return slices.DeleteFunc(slices.Clone(s.PossibleTypes[d.Name]), func(p *ast.Definition) bool { return p.Kind != ast.Object })
}

// indexOf returns which of the possible types a value has, or -1.
func (t *tags) indexOf(v *value) int {
	tag := v.at(t.at)
	if tag == nil && len(t.names) == 1 {
		return 0
	}
	name := tag.String()
	if i := slices.IndexFunc(t.names, func(n [2]string) bool { return n[1] == name || n[0] == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(t.names, func(n [2]string) bool { return strings.EqualFold(n[1], name) })
}

func (r *schemaReader) readOrigin(object *ast.Definition, f *ast.FieldDefinition) *origin {
	o := &origin{from: trail{f.Name}}
	if strings.HasPrefix(f.Name, "__") {
		return o
	}
	for _, d := range slices.Concat(object.Directives.ForNames("requires"), f.Directives.ForNames("requires")) {
		if o.scopes = append(o.scopes, r.text(argument(d, "scope"))); !r.HasAuth {
			r.failf(d.Position, "@requires needs auth on the GraphQL route")
		}
	}
	switch call, from := f.Directives.ForName("http"), f.Directives.ForName("from"); {
	case call != nil && from != nil:
		r.failf(from.Position, "a field comes from @http or from its parent; for a part of the reply, use pick")
	case call != nil:
		o.source = r.readSource(object, f, call)
	case object == r.Mutation || object == r.Query && from == nil:
		r.failf(f.Position, "%s.%s has no parent to come from; add @http", object.Name, f.Name)
	case from != nil:
		o.from = trailOf(r.text(argument(from, "path")))
	}
	return o
}

// argument returns nil for one that is not given.
func argument(d *ast.Directive, name string) *ast.Value {
	if a := d.Arguments.ForName(name); a != nil && a.Value.Kind != ast.NullValue {
		return a.Value
	}
	return nil
}

func (r *schemaReader) text(v *ast.Value) string {
	if v == nil {
		return ""
	}
	if v.Kind != ast.StringValue && v.Kind != ast.BlockValue && v.Kind != ast.EnumValue {
		r.failf(v.Position, "expected a string, but found %v", v)
	}
	return v.Raw
}
