package graphql

import (
	"maps"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
)

// An introspection is the schema as values, which refer to each other. Queries then
// read it as they read a back end's reply.
type introspection struct {
	*schema
	types map[string]*value
}

// typeMembers is how many a type's value has.
const typeMembers = 10

func (s *schema) introspect() {
	in := &introspection{s, map[string]*value{}}
	s.introspection = in
	names := in.typesInUse()
	for _, name := range names { // each is filled in once all can be referred to
		in.types[name] = &value{text: "{", items: make([]value, typeMembers)}
	}
	for _, name := range names {
		copy(in.types[name].items, in.describe(s.Types[name]).items)
	}
	root := object(
		"description", optional(s.Description), "types", listOf(names, in.named),
		"queryType", in.root(s.Query), "mutationType", in.root(s.Mutation),
		"directives", listOf(slices.Sorted(maps.Keys(s.Directives)), in.directive))

	s.origins[s.Query.Fields.ForName("__schema")].builtin = func(_, _ *value) *value { return root }
	s.origins[s.Query.Fields.ForName("__type")].builtin = func(_, args *value) *value { return in.types[args.member("name").String()] }
	for _, name := range []string{"__Type", "__Field", "__Directive"} {
		for _, f := range s.Types[name].Fields {
			if f.Arguments.ForName("includeDeprecated") != nil {
				s.origins[f].builtin = func(parent, args *value) *value { return current(parent.member(f.Name), args) }
			}
		}
	}
}

// current leaves what is deprecated out of a list, unless it is asked for.
func current(list, args *value) *value {
	if list.isNull() || args.member("includeDeprecated").starts('t') {
		return list
	}
	return &value{text: "[", items: slices.DeleteFunc(slices.Clone(list.items), func(v value) bool { return v.member("isDeprecated").starts('t') })}
}

// typesInUse leaves out the built-in scalars that nothing has, as the specification asks.
func (in *introspection) typesInUse() []string {
	used := map[string]bool{}
	useAll := func(arguments ast.ArgumentDefinitionList) {
		for _, a := range arguments {
			used[a.Type.Name()] = true
		}
	}
	for name, d := range in.Types {
		used[name] = used[name] || !d.BuiltIn || d.Kind != ast.Scalar
		for _, f := range d.Fields {
			used[f.Type.Name()] = true
			useAll(f.Arguments)
		}
	}
	for _, d := range in.Directives {
		useAll(d.Arguments)
	}
	maps.DeleteFunc(used, func(name string, isUsed bool) bool { return !isUsed || in.Types[name] == nil })
	return slices.Sorted(maps.Keys(used))
}

func (in *introspection) named(name string) *value { return in.types[name] }

func (in *introspection) root(d *ast.Definition) *value {
	if d == nil {
		return nil
	}
	return in.types[d.Name]
}

func (in *introspection) describe(d *ast.Definition) *value {
	var fields, interfaces, possible, values, inputs, isOneOf *value
	switch d.Kind {
	case ast.Object, ast.Interface:
		own := slices.DeleteFunc(slices.Clone(d.Fields), func(f *ast.FieldDefinition) bool { return f.Name == "__schema" || f.Name == "__type" })
		fields, interfaces = listOf(own, in.field), listOf(d.Interfaces, in.named)
	case ast.Enum:
		values = listOf(d.EnumValues, func(v *ast.EnumValueDefinition) *value { return member(v.Name, v.Description, v.Directives) })
	case ast.InputObject:
		isOneOf = boolean(d.Directives.ForName("oneOf") != nil)
		inputs = listOf(d.Fields, func(f *ast.FieldDefinition) *value {
			return in.argument(&ast.ArgumentDefinition{Name: f.Name, Description: f.Description, DefaultValue: f.DefaultValue, Type: f.Type, Directives: f.Directives})
		})
	}
	if d.IsAbstractType() {
		possible = listOf(in.objectsOf(d), in.root)
	}
	var url *value
	if by := d.Directives.ForName("specifiedBy"); by != nil {
		url = literal(argument(by, "url"), nil)
	}
	return object("kind", stringValue(string(d.Kind)), "name", stringValue(d.Name), "description", optional(d.Description), "specifiedByURL", url,
		"fields", fields, "interfaces", interfaces, "possibleTypes", possible, "enumValues", values, "inputFields", inputs, "isOneOf", isOneOf)
}

func (in *introspection) typeOf(t *ast.Type) *value {
	v := in.types[t.NamedType]
	if t.Elem != nil {
		v = object("kind", stringValue("LIST"), "ofType", in.typeOf(t.Elem))
	}
	if t.NonNull {
		v = object("kind", stringValue("NON_NULL"), "ofType", v)
	}
	return v
}

func (in *introspection) field(f *ast.FieldDefinition) *value {
	return member(f.Name, f.Description, f.Directives, "args", listOf(f.Arguments, in.argument), "type", in.typeOf(f.Type))
}

func (in *introspection) argument(a *ast.ArgumentDefinition) *value {
	var fallback *value
	if a.DefaultValue != nil {
		fallback = stringValue(a.DefaultValue.String())
	}
	return member(a.Name, a.Description, a.Directives, "type", in.typeOf(a.Type), "defaultValue", fallback)
}

func (in *introspection) directive(name string) *value {
	d := in.Directives[name]
	return member(name, d.Description, d.Directives, "isRepeatable", boolean(d.IsRepeatable), "args", listOf(d.Arguments, in.argument),
		"locations", listOf(d.Locations, func(l ast.DirectiveLocation) *value { return stringValue(string(l)) }))
}

// member describes anything that has a name, and may be deprecated.
func member(name, description string, list ast.DirectiveList, more ...any) *value {
	var reason *value
	if d := list.ForName("deprecated"); d != nil {
		if reason = stringValue("No longer supported"); argument(d, "reason") != nil {
			reason = literal(argument(d, "reason"), nil)
		}
	}
	return object(append(more, "name", stringValue(name), "description", optional(description), "isDeprecated", boolean(reason != nil), "deprecationReason", reason)...)
}

// object takes names and values by turns.
func object(pairs ...any) *value {
	o := &value{text: "{"}
	for pair := range slices.Chunk(pairs, 2) {
		item := value{text: "null"}
		if v := pair[1].(*value); v != nil {
			item = *v
		}
		item.name = pair[0].(string)
		o.items = append(o.items, item)
	}
	return o
}

func listOf[T any](things []T, describe func(T) *value) *value {
	list := &value{text: "["}
	for _, thing := range things {
		list.items = append(list.items, *describe(thing))
	}
	return list
}

func boolean(b bool) *value { return &value{text: strconv.FormatBool(b)} }

func optional(text string) *value {
	if text == "" {
		return nil
	}
	return stringValue(text)
}
