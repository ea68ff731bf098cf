package graphql

import (
	"fmt"

	"github.com/vektah/gqlparser/v2/ast"
)

// maxInputDepth is how deep a variable's lists and objects may lie.
const maxInputDepth = 64

// A coercer checks inputs against their types, and writes them in their one proper
// form, with defaults filled in. It keeps its first problem.
type coercer struct {
	*schema
	out     []byte
	depth   int
	problem string
}

// A place names a part of an input, for a message.
type place struct {
	within *place
	name   string
	index  int
}

func (p *place) String() string {
	switch {
	case p.within == nil:
		return p.name
	case p.name == "":
		return fmt.Sprintf("%v[%d]", p.within, p.index)
	}
	return p.within.String() + "." + p.name
}

func (c *coercer) failf(at *place, format string, args ...any) {
	if c.problem == "" {
		c.problem = at.String() + " " + fmt.Sprintf(format, args...)
	}
}

func (s *schema) coerceVariables(op *ast.OperationDefinition, given *value) (*value, *fault) {
	c := coercer{schema: s, out: []byte{'{'}}
	for _, d := range op.VariableDefinitions {
		if c.member(d.Variable, given.member(d.Variable), d.Type, d.DefaultValue, &place{name: "$" + d.Variable}); c.problem != "" {
			return nil, faultf(codeBadInput, "the variable %.500s", c.problem).at(d.Position)
		}
	}
	return split(string(append(c.out, '}'))), nil
}

func (s *schema) coerceArguments(f *field, variables *value) (*value, *fault) {
	c := coercer{schema: s, out: []byte{'{'}}
	for _, d := range f.definition.Arguments {
		var given *value
		if a := f.node.Arguments.ForName(d.Name); a != nil {
			given = literal(a.Value, variables)
		}
		c.member(d.Name, given, d.Type, d.DefaultValue, &place{name: d.Name})
	}
	if c.problem != "" {
		return nil, faultf(codeBadInput, "the argument %.500s", c.problem)
	}
	return split(string(append(c.out, '}'))), nil
}

// literal returns nil for a variable that was not given. Its lists and objects have
// items, but not their text.
func literal(v *ast.Value, variables *value) *value {
	switch v.Kind {
	case ast.Variable:
		return variables.member(v.Raw)
	case ast.StringValue, ast.BlockValue, ast.EnumValue:
		return stringValue(v.Raw)
	case ast.ListValue, ast.ObjectValue:
		made := &value{text: map[ast.ValueKind]string{ast.ListValue: "[", ast.ObjectValue: "{"}[v.Kind]}
		for _, child := range v.Children {
			if item := literal(child.Value, variables); item != nil {
				made.items = append(made.items, value{child.Name, item.text, item.items})
			} else if v.Kind == ast.ListValue {
				made.items = append(made.items, value{text: "null"})
			}
		}
		return made
	}
	return &value{text: v.Raw}
}

// member writes one of an object's, unless it is missing and may be.
func (c *coercer) member(name string, v *value, t *ast.Type, fallback *ast.Value, at *place) {
	if v == nil && fallback != nil {
		v = literal(fallback, nil)
	}
	if v != nil {
		c.out = appendName(c.out, name)
		c.coerce(v, t, at)
	} else if t.NonNull {
		c.failf(at, "is required, as %v", t)
	}
}

func (c *coercer) coerce(v *value, t *ast.Type, at *place) {
	defer func() { c.depth-- }()
	switch c.depth++; {
	case c.problem != "":
	case c.depth > maxInputDepth || len(c.out) > maxRequestBytes:
		c.failf(at, "is over %d deep, or over %d bytes", maxInputDepth, maxRequestBytes)
	case v.isNull() && t.NonNull:
		c.failf(at, "cannot be null")
	case v.isNull():
		c.out = append(c.out, "null"...)
	case t.Elem != nil:
		c.out = append(c.out, '[')
		for i, item := range v.each() {
			c.out = appendComma(c.out)
			c.coerce(&item, t.Elem, &place{within: at, index: i})
		}
		c.out = append(c.out, ']')
	case c.Types[t.NamedType].Kind == ast.InputObject:
		c.object(v, c.Types[t.NamedType], at)
	default:
		c.leaf(v, c.Types[t.NamedType], at)
	}
}

func (c *coercer) object(v *value, d *ast.Definition, at *place) {
	if !v.isObject() {
		c.failf(at, "must be an object, of the type %s", d.Name)
		return
	}
	for _, item := range v.items {
		if d.Fields.ForName(item.name) == nil {
			c.failf(at, "has %.100q, which is no field of %s", item.name, d.Name)
		}
	}
	if d.Directives.ForName("oneOf") != nil && (len(v.items) != 1 || v.items[0].isNull()) {
		c.failf(at, "must have exactly one field, which is not null")
	}
	c.out = append(c.out, '{')
	for _, f := range d.Fields {
		c.member(f.Name, v.member(f.Name), f.Type, f.DefaultValue, &place{within: at, name: f.Name})
	}
	c.out = append(c.out, '}')
}

func (c *coercer) leaf(v *value, d *ast.Definition, at *place) {
	var ok bool
	switch {
	case d.Kind == ast.Enum:
		ok = v.isString() && d.EnumValues.ForName(v.String()) != nil
	case d.Name == "String":
		ok = v.isString()
	case d.Name == "Boolean":
		ok = v.isBoolean()
	case d.Name == "Int" || d.Name == "Float":
		ok = v.isNumber()
	case d.Name == "ID":
		ok = true
	default:
		c.appendWhole(v, at)
		return
	}
	if ok {
		c.out, ok = appendLeaf(c.out, v, d)
	}
	if !ok {
		c.failf(at, "is not a valid %s", d.Name)
	}
}

// appendWhole writes a value of a custom scalar, which may be a literal.
func (c *coercer) appendWhole(v *value, at *place) {
	if c.out = append(c.out, v.text...); v.text != "[" && v.text != "{" {
		return
	}
	for i := 0; i < len(v.items) && len(c.out) <= maxRequestBytes; i++ {
		if v.isList() {
			c.out = appendComma(c.out)
		} else {
			c.out = appendName(c.out, v.items[i].name)
		}
		c.appendWhole(&v.items[i], at)
	}
	if c.out = append(c.out, map[string]byte{"[": ']', "{": '}'}[v.text]); len(c.out) > maxRequestBytes {
		c.failf(at, "is over %d bytes", maxRequestBytes)
	}
}
